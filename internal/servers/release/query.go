package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/proc"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// query asks a package manager about one package of a server.
type query struct {
	env     platform.Env
	server  config.Server // with its references resolved
	secrets redact.Known
	line    launcher.Line
	name    string
}

func newQuery(ctx context.Context, env platform.Env, server config.Server, name string) (query, error) {
	resolved, err := wrap.Resolve(ctx, env, wrap.Spec{Server: server})
	if err != nil {
		return query{}, err
	}
	return query{
		env:     env,
		server:  resolved.Server,
		secrets: resolved.Secrets,
		line:    resolved.Server.Launch(),
		name:    name,
	}, nil
}

// lookUp runs ask with a time limit, and makes sure that its answer is an exact version.
func lookUp(
	ctx context.Context, env platform.Env, server config.Server, p launcher.Package,
	ask func(context.Context, query) (string, error),
) (string, error) {
	const limit = 90 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	q, err := newQuery(ctx, env, server, p.Name)
	if err != nil {
		return "", err
	}
	version, err := ask(ctx, q)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("no answer came in %v", limit)
	case err != nil:
		return "", fmt.Errorf("%.500s", q.secrets.Text(err.Error()))
	case !launcher.Parse(p.Registry, p.At(version)).IsPinned():
		return "", fmt.Errorf("the answer %.40q is no exact version", version)
	}
	return version, nil
}

// with returns the query with one more variable for the package manager.
func (q query) with(name, value string) query {
	q.env.Vars = append(slices.Clip(q.env.Vars), name+"="+value)
	return q
}

// run starts a package manager with the folder and variables that the server's launcher gets.
func (q query) run(ctx context.Context, input, program string, args ...string) (string, error) {
	folders := cmp.Or(q.server.Env["PATH"], q.env.Get("PATH"))
	if filepath.IsAbs(q.line.Path) { // uv comes with uvx, and npm with npx
		folders = filepath.Dir(q.line.Path) + string(filepath.ListSeparator) + folders
	}
	path, found := q.env.LookPath(program, folders, "")
	if !found {
		return "", fmt.Errorf("%s: %w", program, exec.ErrNotFound)
	}
	for name, value := range q.server.Env {
		q = q.with(name, value)
	}
	folder := cmp.Or(q.server.Cwd, q.env.Home())
	process, err := proc.Start(ctx, proc.Spec{Path: path, Args: args, Env: q.env.Vars, Dir: folder})
	if err != nil {
		return "", err
	}
	defer process.Stop()
	_, _ = io.WriteString(process.Stdin, input) // its exit says what went wrong
	_ = process.Stdin.Close()
	const maxAnswer = 32 << 20
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxAnswer))
	if exit := process.Exit(); exit.Code != 0 {
		complaint := cmp.Or(withoutWarnings(process.Stderr()), exit.String())
		return string(output), fmt.Errorf("%s failed: %s", program, complaint)
	}
	return string(output), nil
}

// withoutWarnings returns a program's complaint as one line.
func withoutWarnings(stderr string) string {
	var words []string
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(strings.ToLower(line), "warning") {
			words = append(words, strings.Fields(strings.TrimPrefix(line, "error: "))...)
		}
	}
	return strings.Join(words, " ")
}

// options returns those of the launcher's options that name a registry or have one of these names.
func (q query) options(names []string) []string {
	var args []string
	for _, option := range q.line.Options {
		if option.Role == launcher.Source || slices.Contains(names, option.Name) {
			args = append(args, spell(option))
		}
	}
	return args
}

func spell(option launcher.Option) string {
	if option.Value.Text == "" {
		return option.Name
	}
	return option.Name + "=" + option.Value.Text
}
