package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"clinectl/internal/launcher"
)

// uvOptions are those of uvx that bear on the choice of a release, beside the ones that name an index.
var uvOptions = []string{
	"--config-file", "--no-config", "--directory",
	"--no-index", "--index-strategy", "--keyring-provider",
	"--allow-insecure-host", "--native-tls", "--system-certs",
	"--python", "--no-build", "--prerelease", "--resolution",
	"--exclude-newer", "--exclude-newer-package", "--constraints", "--overrides",
}

// pythonRequest is what an installer is asked for.
type pythonRequest struct {
	specifier string // such as ">=1.2,<2"; empty for any version
	anyPython bool   // a release counts even if this machine's Python cannot run it
}

func newPythonRequest(wanted string) pythonRequest {
	switch {
	case wanted == Latest:
		return pythonRequest{anyPython: true}
	case wanted == "" || strings.ContainsAny(wanted[:1], "<>=!~"):
		return pythonRequest{specifier: wanted}
	}
	return pythonRequest{specifier: "==" + wanted}
}

// askPyPI asks the installer behind the launcher, since only that knows all of its settings.
func (q query) askPyPI(ctx context.Context, wanted string) (string, error) {
	request := newPythonRequest(wanted)
	if q.line.Program == "pipx" {
		return q.askPip(ctx, request, q.options(nil))
	}
	version, err := q.askUV(ctx, request)
	if errors.Is(err, exec.ErrNotFound) {
		// A machine that only maintains a team's file need not be able to run its servers.
		if index := q.firstUVIndex(); index != "" {
			q = q.with("PIP_INDEX_URL", index)
		}
		request.anyPython = true
		return q.askPip(ctx, request, nil)
	}
	if err != nil && !request.anyPython && strings.Contains(err.Error(), "Python") {
		request.anyPython = true // uvx would fetch a Python that can run it
		return q.askUV(ctx, request)
	}
	return version, err
}

// installedPython returns the version of a tool that was installed with uv, which uvx then runs
// without asking the index, or "".
func (q query) installedPython(ctx context.Context, wanted string) string {
	_, addsPackages := q.line.Option("--with")
	if q.line.Program == "pipx" || wanted == Latest || addsPackages || q.line.IsOn("--isolated") {
		return ""
	}
	output, _ := q.run(ctx, "", "uv", "tool", "list", "--color=never") // the index is asked next
	for line := range strings.Lines(output) {
		version, isThisTool := strings.CutPrefix(line, launcher.PythonName(q.name)+" v")
		if isThisTool {
			allowed, _ := newestPython([]string{strings.TrimSpace(version)}, newPythonRequest(wanted).specifier)
			return allowed
		}
	}
	return ""
}

// firstUVIndex returns the index that the entry or a variable tells uv to look in first, if any.
func (q query) firstUVIndex() string {
	setting := func(optionName, variable string) string {
		option, _ := q.line.Option(optionName)
		return cmp.Or(option.Value.Text, q.server.Env[variable], q.env.Get(variable))
	}
	indexes := cmp.Or(
		setting("--index", "UV_INDEX"),
		setting("--default-index", "UV_DEFAULT_INDEX"),
		setting("--index-url", "UV_INDEX_URL"),
	)
	first, _, _ := strings.Cut(indexes, " ")
	label, address, hasLabel := strings.Cut(first, "=") // an index may be written as NAME=URL
	if hasLabel && !strings.Contains(label, "/") {
		return address
	}
	return first
}

func (q query) askUV(ctx context.Context, request pythonRequest) (string, error) {
	args := []string{
		"pip", "compile", "-", "--no-header", "--no-annotate", "--color=never",
		"--no-cache", "--no-python-downloads",
		// With --no-deps uv fetches no package. One too old to know --fork-strategy would, and
		// would then run a source package's code.
		"--no-deps", "--fork-strategy=requires-python",
		// Unlike uvx, this command would read the settings of a project around the working folder.
		"--project=" + string(filepath.Separator),
	}
	_, namesPython := q.line.Option("--python")
	if request.anyPython && !namesPython {
		args = append(args, "--universal", "--python-version=3.14")
	}
	args = append(args, q.options(uvOptions)...)
	output, err := q.run(ctx, q.name+request.specifier, "uv", args...)
	if err != nil {
		return "", err
	}
	_, afterName, _ := strings.Cut(output, "==")
	words := strings.Fields(afterName)
	if len(words) == 0 {
		return "", q.noRelease(request)
	}
	return words[0], nil
}

func (q query) askPip(ctx context.Context, request pythonRequest, options []string) (string, error) {
	args := []string{"index", "versions", q.name, "--disable-pip-version-check", "--retries=0", "--no-input"}
	args = append(args, options...)
	if request.anyPython {
		args = append(args, "--ignore-requires-python")
	}
	q = q.with("PYTHONWARNINGS", "ignore")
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
	newest, err := newestPython(versions, request.specifier)
	if err == nil && newest == "" {
		return "", q.noRelease(request)
	}
	return newest, err
}

func (q query) noRelease(request pythonRequest) error {
	return fmt.Errorf("no release of %s matches %q", q.name, cmp.Or(request.specifier, Latest))
}
