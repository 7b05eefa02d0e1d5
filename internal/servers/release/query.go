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

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/proc"
	"clinectl/platform"
)

// query is one question to a package manager.
type query struct {
	env          platform.Env
	server       config.Server
	line         launcher.Line
	name, wanted string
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
	const maxAnswer = 32 << 20
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxAnswer))
	if exit := process.Exit(); exit.Code != 0 {
		return string(output), fmt.Errorf("%s failed: %s", program, cmp.Or(withoutWarnings(process.Stderr()), exit.String()))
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

// options returns those of the launcher's options that name a registry or are in the list, which has spaces between its words.
func (q query) options(list string) (args []string) {
	for _, option := range q.line.Options {
		if option.Role == launcher.Source || slices.Contains(strings.Fields(list), option.Name) {
			arg := option.Name
			if option.Value.Text != "" {
				arg += "=" + option.Value.Text
			}
			args = append(args, arg)
		}
	}
	return args
}

func (q query) newest(versions []string) (string, error) {
	if len(versions) == 0 {
		return "", fmt.Errorf("no release of %s matches %q", q.name, cmp.Or(q.wanted, Latest))
	}
	return slices.MaxFunc(versions, Compare), nil
}

func (q query) askNPM(ctx context.Context) (string, error) {
	args := []string{"view", "--json", "--prefer-online", "--fetch-retries=0", "--no-update-notifier"}
	for _, option := range q.options("--userconfig") {
		args = append(args, strings.Replace(option, "--config.", "--", 1)) // pnpm's spelling
	}
	output, err := q.run(ctx, "", "npm", append(args, "--", q.name+"@"+cmp.Or(q.wanted, Latest), "version", "dist-tags.latest")...)
	if summary, _, _ := strings.Cut(gjson.Get(output, "error.summary").Str, "\n"); summary != "" {
		return "", errors.New("npm says: " + summary)
	}
	if err != nil {
		return "", err
	}
	var versions []string
	for _, match := range gjson.Parse(output).Array() {
		version := cmp.Or(match.Get("version").Str, match.Str) // npm gives a lone field without its name
		// Where the tag fits the range, npx takes it over a higher version.
		if version == match.Get(`dist-tags\.latest`).Str {
			return version, nil
		}
		versions = append(versions, version)
	}
	return q.newest(versions)
}
