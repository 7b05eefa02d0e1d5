package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"clinectl/internal/launcher"
	"clinectl/internal/mcp"
	"clinectl/internal/redact"
)

// askPyPI reads the index that the entry or a variable names. Only uv and pip know which one their settings files name.
func (q query) askPyPI(ctx context.Context) (string, error) {
	if q.wanted == "latest" {
		q.wanted = ""
	} else if q.wanted != "" && !strings.ContainsAny(q.wanted[:1], "<>=!~") {
		q.wanted = "==" + q.wanted
	}
	var versions []string
	var err error
	if index := q.namedIndex(); index != "" {
		versions, err = q.readIndex(ctx, index)
	} else if versions, err = q.askUV(ctx); errors.Is(err, exec.ErrNotFound) {
		versions, err = q.askPip(ctx)
	}
	if err != nil {
		return "", err
	}
	return q.newest(slices.DeleteFunc(versions, func(version string) bool { return !satisfies(version, q.wanted) }))
}

func (q query) namedIndex() string {
	var named []string
	for _, name := range []string{"--index", "--default-index", "--index-url"} {
		option, _ := q.line.Option(name)
		named = append(named, option.Value.Text)
	}
	variables := []string{"UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL"}
	if _, hasUV := q.env.LookPath("uv", q.env.Get("PATH"), ""); q.line.Program == "pipx" {
		variables = []string{"PIP_INDEX_URL"}
	} else if !hasUV {
		variables = append(variables, "PIP_INDEX_URL")
	}
	for _, name := range variables {
		named = append(named, cmp.Or(q.server.Env[name], q.env.Get(name)))
	}
	index, _, _ := strings.Cut(cmp.Or(named...), " ")
	if label, address, found := strings.Cut(index, "="); found && !strings.Contains(label, "/") { // uv's NAME=URL
		return address
	}
	return index
}

func (q query) askUV(ctx context.Context) ([]string, error) {
	if q.line.Program == "pipx" {
		return nil, exec.ErrNotFound
	}
	// Building a source package would run its code.
	output, err := q.run(ctx, q.name+q.wanted, "uv", "pip", "compile", "-", "--no-deps", "--no-build", "--no-header", "--no-annotate",
		"--universal", "--python-version", "3.14", "--refresh")
	_, pinned, _ := strings.Cut(output, "==")
	return strings.Fields(pinned)[:min(1, len(strings.Fields(pinned)))], err
}

func (q query) askPip(ctx context.Context) ([]string, error) {
	args := []string{"index", "versions", "--ignore-requires-python", "--disable-pip-version-check", "--retries=0", "--no-input", q.name}
	q.env.Vars = append(slices.Clip(q.env.Vars), "PYTHONWARNINGS=ignore")
	output, err := q.run(ctx, "", "pip3", args...)
	if errors.Is(err, exec.ErrNotFound) {
		output, err = q.run(ctx, "", "pip", args...)
	}
	_, list, _ := strings.Cut(output, "Available versions: ")
	list, _, _ = strings.Cut(list, "\n")
	return strings.Fields(strings.ReplaceAll(list, ",", " ")), err
}

// readIndex reads a project's page of the simple repository API, as JSON or HTML.
func (q query) readIndex(ctx context.Context, index string) (versions []string, err error) {
	address := strings.TrimSuffix(index, "/") + "/" + launcher.PythonName(q.name) + "/"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("the index %s is no URL", redact.URL(index))
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json, text/html;q=0.5")
	response, err := (&http.Client{Transport: mcp.Transport(q.env)}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s", redact.URL(address), response.Status)
	}
	for _, file := range filesOn(page) {
		if version := versionOf(file, q.name); version != "" {
			versions = append(versions, version)
		}
	}
	return versions, err
}

// filesOn returns the names of the files that have not been withdrawn.
func filesOn(page []byte) (names []string) {
	for _, file := range gjson.GetBytes(page, "files").Array() {
		if yanked := file.Get("yanked"); yanked.Type != gjson.True && yanked.Type != gjson.String {
			names = append(names, file.Get("filename").Str)
		}
	}
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		link := tokens.Token()
		yanked := slices.ContainsFunc(link.Attr, func(a html.Attribute) bool { return a.Key == "data-yanked" })
		if link.Type == html.StartTagToken && link.Data == "a" && !yanked && tokens.Next() == html.TextToken {
			names = append(names, strings.TrimSpace(string(tokens.Text())))
		}
	}
	return names
}

// versionOf reads NAME-VERSION.tar.gz and NAME-VERSION-TAGS.whl.
func versionOf(file, name string) string {
	if len(file) <= len(name) || launcher.PythonName(file[:len(name)+1]) != launcher.PythonName(name)+"-" {
		return ""
	}
	version, _, _ := strings.Cut(file[len(name)+1:], "-")
	return strings.TrimSuffix(strings.TrimSuffix(version, ".tar.gz"), ".zip")
}

// satisfies applies a specifier such as ">=1.2,<2". A pre-release counts only where it is named.
func satisfies(version, specifier string) bool {
	numbers, rest := split(version)
	if isPrerelease(rest) && !strings.Contains(specifier, version) {
		return false
	}
	for clause := range strings.FieldsSeq(strings.ReplaceAll(strings.ReplaceAll(specifier, " ", ""), ",", " ")) {
		bound := strings.TrimLeft(clause, "<>=!~")
		prefix, _ := split(bound)
		startsWith := func(prefix []int) bool {
			return slices.Equal(append(numbers, 0, 0, 0)[:min(len(prefix), len(numbers)+3)], prefix)
		}
		order := Compare(version, bound)
		equal := order == 0 || strings.HasSuffix(bound, "*") && startsWith(prefix)
		if !map[string]bool{
			"==": equal, "===": equal, "!=": !equal, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~=": order >= 0 && startsWith(prefix[:len(prefix)-1]),
		}[clause[:len(clause)-len(bound)]] {
			return false
		}
	}
	return true
}
