// Package release finds out which versions of a server's package exist. It asks where the server's own launcher would:
// through the entry's options and variables, and the person's package configuration.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/proc"
	"clinectl/internal/redact"
	"clinectl/internal/servers/wrap"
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

// Resolve returns the exact version that a range or a tag stands for today, and for "" the newest.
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
		return "", errors.New(redact.Known(launch.Secrets).Text(err.Error()))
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

type query struct {
	env          platform.Env
	server       config.Server
	line         launcher.Line
	name, wanted string
}

// run starts a package manager with the folder and variables that the server's launcher gets.
func (q query) run(ctx context.Context, input, program string, args ...string) (string, error) {
	path, found := q.env.LookPath(program, cmp.Or(q.server.Env["PATH"], q.env.Get("PATH")), "")
	if !found {
		return "", fmt.Errorf("%s: %w", program, exec.ErrNotFound)
	}
	spec := proc.Spec{Path: path, Args: args, Env: slices.Clone(q.env.Vars), Dir: cmp.Or(q.server.Cwd, q.env.Home())}
	for name, value := range q.server.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	process, err := proc.Start(ctx, spec)
	if err != nil {
		return "", err
	}
	defer process.Stop()
	_, _ = io.WriteString(process.Stdin, input) // its exit says what went wrong
	_ = process.Stdin.Close()
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxAnswer))
	if <-process.Done(); process.Exit().Code != 0 {
		complaint, _, _ := strings.Cut(strings.TrimSpace(process.Stderr()), "\n")
		return string(output), fmt.Errorf("%s failed: %s", program, cmp.Or(complaint, process.Exit().String()))
	}
	return string(output), nil
}

const maxAnswer = 32 << 20

func (q query) askNPM(ctx context.Context) (string, error) {
	args := []string{"view", "--json", "--prefer-online", "--fetch-retries=0", "--no-update-notifier"}
	for _, option := range q.line.Options {
		if option.Role == launcher.Source || option.Name == "--userconfig" {
			args = append(args, strings.Replace(option.Name, "--config.", "--", 1)+"="+option.Value.Text)
		}
	}
	output, err := q.run(ctx, "", "npm", append(args, "--", q.name+"@"+cmp.Or(q.wanted, "latest"), "version")...)
	if summary, _, _ := strings.Cut(gjson.Get(output, "error.summary").Str, "\n"); summary != "" {
		return "", errors.New("npm says: " + summary)
	}
	var versions []string
	for _, version := range gjson.Parse(output).Array() {
		versions = append(versions, version.Str)
	}
	if err != nil {
		return "", err
	}
	return q.newest(versions)
}

func (q query) newest(versions []string) (string, error) {
	if len(versions) == 0 {
		return "", fmt.Errorf("no release of %s matches %q", q.name, cmp.Or(q.wanted, "latest"))
	}
	return slices.MaxFunc(versions, Compare), nil
}

func (q query) askEngine(ctx context.Context, image string) (string, error) {
	output, err := q.run(ctx, "", q.line.Path, "image", "inspect", "--format", "{{json .RepoDigests}}", image)
	if err != nil {
		return "", fmt.Errorf("%w; an image is pinned to the copy on this machine, so pull it first", err)
	}
	for _, reference := range gjson.Parse(output).Array() {
		if name, digest, _ := strings.Cut(reference.Str, "@"); strings.HasSuffix(name, q.name) || strings.HasSuffix(q.name, name) {
			return digest, nil
		}
	}
	return "", errors.New("the image was built here, so it has no digest that a registry knows")
}

// Compare orders versions by their numbers. Of two with the same, a pre-release comes first.
func Compare(a, b string) int {
	numbersA, restA := split(a)
	numbersB, restB := split(b)
	rank := func(rest string) int {
		switch {
		case rest == "":
			return 0
		case isPrerelease(rest):
			return -1
		}
		return 1
	}
	return cmp.Or(slices.Compare(trimZeros(numbersA), trimZeros(numbersB)), rank(restA)-rank(restB), strings.Compare(restA, restB))
}

func isPrerelease(rest string) bool {
	return rest != "" && !strings.HasPrefix(rest, ".post") && !strings.HasPrefix(rest, "+")
}

// split returns the numbers that lead a version, and what follows them.
func split(version string) (numbers []int, rest string) {
	version = strings.TrimPrefix(version, "v")
	lead := strings.TrimRight(version[:len(version)-len(strings.TrimLeft(version, "0123456789."))], ".")
	for part := range strings.SplitSeq(lead, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers, version[len(lead):]
}

func trimZeros(numbers []int) []int {
	for len(numbers) > 0 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return numbers
}
