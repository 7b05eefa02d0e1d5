// Package release finds out which versions of a server's package exist. It asks where the server's own launcher would:
// through the entry's options and variables, and the person's package configuration.
package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// Packages returns what a server installs by name, the one that it runs first.
func Packages(server config.Server) []launcher.Package {
	if server.Type != config.Stdio {
		return nil
	}
	return slices.DeleteFunc(server.Launch().Packages(), func(p launcher.Package) bool {
		return p.Name == "" || p.Registry == launcher.NuGet
	})
}

// Unpinned returns those of Packages that can be another release at the next start.
func Unpinned(server config.Server) []launcher.Package {
	return slices.DeleteFunc(Packages(server), launcher.Package.IsPinned)
}

// Exact returns the version of a pinned package, without the marks that may lead it.
func Exact(p launcher.Package) string {
	if p.Registry == launcher.OCI {
		return p.Version
	}
	return strings.TrimLeft(p.Version, "v= ")
}

// Set returns the server with another version of the package of this name.
func Set(server config.Server, name, version string) config.Server {
	for _, p := range slices.Backward(Packages(server)) {
		if p.Name == name {
			server.Args = launcher.Replace(server.Args, p.Word, p.At(version))
		}
	}
	return server
}

// Latest is the tag of the newest release.
const Latest = "latest"

// Resolve returns the exact version that the launcher would take today for a range, a tag or no version.
// For an image it returns the digest of the copy on this machine.
func Resolve(ctx context.Context, env platform.Env, server config.Server, p launcher.Package, wanted string) (version string, err error) {
	const patience = 45 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	launch, err := wrap.Resolve(ctx, env, wrap.Spec{Server: server})
	if err != nil {
		return "", err
	}
	q := query{env: env, server: launch.Server, line: launch.Server.Launch(), name: p.Name, wanted: wanted}
	switch p.Registry {
	case launcher.NPM:
		version, err = q.askNPM(ctx)
	case launcher.PyPI:
		version, err = q.askPyPI(ctx)
	default:
		version, err = q.askEngine(ctx, p.Text)
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("no answer came in %v", patience)
	case err != nil:
		return "", fmt.Errorf("%.500s", redact.Text(redact.Known(launch.Secrets).Text(err.Error())))
	case !launcher.Parse(p.Registry, p.At(version)).IsPinned():
		return "", fmt.Errorf("the answer %.40q is no exact version", version)
	}
	return version, nil
}

// Untrusted returns what to give Resolve for a server that the person has not accepted: its launcher's bare name, so that
// no variable, folder, path or option of the entry steers the package manager.
func Untrusted(server config.Server, p launcher.Package) (config.Server, error) {
	line := server.Launch()
	namesSource := slices.ContainsFunc(line.Options, func(option launcher.Option) bool { return option.Role == launcher.Source })
	for name := range server.Env {
		namesSource = namesSource || line.VariableRole(name) == launcher.Source
	}
	const ofRanges = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.*^~<>=!,|+_- "
	if namesSource || strings.Trim(p.Version, ofRanges) != "" {
		return server, errors.New("the entry names its own source, which is asked only once you have accepted the server")
	}
	return config.Server{Type: config.Stdio, Command: line.Program}, nil
}
