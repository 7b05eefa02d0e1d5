// Package release finds out which version of a server's package runs, and which ones exist.
// It lets the launcher's own package manager decide, with the entry's options and variables and the
// person's configuration.
package release

import (
	"context"
	"errors"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/launcher"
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

// Running returns the exact version of a package that the server's launcher would run today.
// For an image it returns the digest of the copy on this machine.
func Running(ctx context.Context, env platform.Env, server config.Server, p launcher.Package) (string, error) {
	return lookUp(ctx, env, server, p, func(ctx context.Context, q query) (string, error) {
		switch p.Registry {
		case launcher.NPM:
			if installed := q.installedNPM(ctx, p.Version); installed != "" {
				return installed, nil
			}
			return q.askNPM(ctx, p.Version)
		case launcher.PyPI:
			if installed := q.installedPython(ctx, p.Version); installed != "" {
				return installed, nil
			}
			return q.askPyPI(ctx, p.Version)
		}
		return q.askEngine(ctx, p.Text)
	})
}

// Newest returns the version of an npm or PyPI package that the launcher would install for a range
// or a tag. For Latest, that is the newest one that the launcher would choose by itself.
func Newest(ctx context.Context, env platform.Env, server config.Server, p launcher.Package, wanted string) (string, error) {
	return lookUp(ctx, env, server, p, func(ctx context.Context, q query) (string, error) {
		if p.Registry == launcher.PyPI {
			return q.askPyPI(ctx, wanted)
		}
		if wanted == Latest { // given the tag, npm would take even a release that cannot run here
			return q.askNPM(ctx, "")
		}
		return q.askNPM(ctx, wanted)
	})
}

// rangeCharacters are all that a range or a tag needs. A path or an address needs others.
const rangeCharacters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.*^~<>=!,|+_- "

// Untrusted returns what to look up in place of a server that the person has not accepted. That is
// its launcher's bare name, so that no variable, folder or option of the entry steers the lookup.
func Untrusted(server config.Server, p launcher.Package) (config.Server, error) {
	line := server.Launch()
	namesSource := strings.Trim(p.Version, rangeCharacters) != ""
	for _, option := range line.Options {
		namesSource = namesSource || option.Role == launcher.Source
	}
	for name := range server.Env {
		namesSource = namesSource || line.VariableRole(name) == launcher.Source
	}
	if namesSource {
		return server, errors.New(
			"the entry names its own source, which is asked only once you have accepted the server")
	}
	return config.Server{Type: config.Stdio, Command: line.Program}, nil
}
