package release

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// askPyPI asks the installer behind the launcher, since only that knows all of its settings.
// With no version, both take the newest release that this machine's Python can run.
func (q query) askPyPI(ctx context.Context) (string, error) {
	specifier, anyPython := q.wanted, q.wanted == Latest
	if anyPython {
		specifier = ""
	} else if specifier != "" && !strings.ContainsAny(specifier[:1], "<>=!~") {
		specifier = "==" + specifier
	}
	if q.line.Program == "pipx" {
		return q.askPip(ctx, specifier, anyPython, q.options(""))
	}
	version, err := q.askUV(ctx, specifier, anyPython)
	switch {
	case errors.Is(err, exec.ErrNotFound): // a machine that only maintains a team's file need not run its servers
		if index := q.firstUVIndex(); index != "" {
			q.env.Vars = append(slices.Clip(q.env.Vars), "PIP_INDEX_URL="+index)
		}
		return q.askPip(ctx, specifier, true, nil)
	case err != nil && !anyPython && strings.Contains(err.Error(), "Python"): // uvx then fetches a newer one
		return q.askUV(ctx, specifier, true)
	}
	return version, err
}

// firstUVIndex returns the index that the entry or a variable tells uv to look in first, if any.
func (q query) firstUVIndex() string {
	var named []string
	for _, source := range [][2]string{{"--index", "UV_INDEX"}, {"--default-index", "UV_DEFAULT_INDEX"}, {"--index-url", "UV_INDEX_URL"}} {
		option, _ := q.line.Option(source[0])
		named = append(named, option.Value.Text, q.server.Env[source[1]], q.env.Get(source[1]))
	}
	index, _, _ := strings.Cut(cmp.Or(named...), " ")
	if label, address, found := strings.Cut(index, "="); found && !strings.Contains(label, "/") { // NAME=URL
		return address
	}
	return index
}

// uvOptions are those of uvx that bear on the choice of a release, beside the ones that name an index.
const uvOptions = `--config-file --no-config --directory --no-index --index-strategy --keyring-provider --allow-insecure-host
	--native-tls --system-certs --python --no-build --prerelease --resolution --exclude-newer --exclude-newer-package
	--constraints --overrides`

func (q query) askUV(ctx context.Context, specifier string, anyPython bool) (string, error) {
	args := []string{
		"pip", "compile", "-", "--no-header", "--no-annotate", "--no-cache", "--no-python-downloads", "--color=never",
		// With --no-deps uv fetches no package. One too old to know --fork-strategy would, and would run a source package's code.
		"--no-deps", "--fork-strategy=requires-python",
		// Unlike uvx, this command would read the settings of a project around the working folder.
		"--project=" + string(filepath.Separator),
	}
	if _, named := q.line.Option("--python"); anyPython && !named {
		args = append(args, "--universal", "--python-version=3.14")
	}
	output, err := q.run(ctx, q.name+specifier, "uv", append(args, q.options(uvOptions)...)...)
	if err != nil {
		return "", err
	}
	_, pinned, _ := strings.Cut(output, "==")
	words := strings.Fields(pinned)
	return q.newest(words[:min(1, len(words))])
}

func (q query) askPip(ctx context.Context, specifier string, anyPython bool, options []string) (string, error) {
	args := append([]string{"index", "versions", q.name, "--disable-pip-version-check", "--retries=0", "--no-input"}, options...)
	if anyPython {
		args = append(args, "--ignore-requires-python")
	}
	q.env.Vars = append(slices.Clip(q.env.Vars), "PYTHONWARNINGS=ignore")
	output, err := q.run(ctx, "", "pip3", args...)
	if errors.Is(err, exec.ErrNotFound) {
		output, err = q.run(ctx, "", "pip", args...)
	}
	if err != nil {
		return "", err
	}
	_, list, _ := strings.Cut(output, "Available versions: ")
	list, _, _ = strings.Cut(list, "\n")
	versions := strings.Fields(strings.ReplaceAll(list, ",", " "))
	return q.newest(slices.DeleteFunc(versions, func(version string) bool { return !satisfies(version, specifier) }))
}
