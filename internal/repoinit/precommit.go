package repoinit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/scaffold"
)

const (
	reposKey = "repos"
)

// hookConfig is a .pre-commit-config.yaml.
type hookConfig struct {
	bom     string
	lines   []string // with their line ends
	newline string
	root    *yaml.Node     // nil if the file holds only comments
	values  map[string]any // what the file means
	repos   []any
}

func parseHookConfig(data []byte) (*hookConfig, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8, which pre-commit needs")
	}
	text := bom.Trim(string(data))
	c := &hookConfig{bom: string(data[:len(data)-len(text)]), lines: slices.Collect(strings.Lines(text)),
		newline: "\n", values: map[string]any{}}
	if len(c.lines) > 0 && strings.HasSuffix(c.lines[0], "\r\n") {
		c.newline = "\r\n"
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return c, nil
	} else if err != nil {
		return nil, yamlError(text, err)
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document")
	}
	root := document.Content[0]
	if isNull(root) {
		return c, nil
	}
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: pre-commit expects a mapping with the key %q", root.Line, reposKey)
	}
	if err := root.Decode(&c.values); err != nil {
		return nil, yamlError(text, err)
	}
	c.root = root
	repos, isList := c.values[reposKey].([]any)
	if !isList && c.values[reposKey] != nil {
		return nil, fmt.Errorf("%q is not a list", reposKey)
	}
	c.repos = repos
	return c, nil
}

func yamlError(text string, err error) error {
	if load, ok := errors.AsType[*yaml.LoadError](err); ok && load.Mark.Line > 0 {
		return errors.New(cmp.Or(diag.YAMLAccident(text, load.Mark.Line), fmt.Sprintf("line %d: %s", load.Mark.Line, load.Message)))
	}
	return err
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// hasHook reports whether one of clinectl's hooks is there, from whichever repository.
func (c *hookConfig) hasHook() bool {
	for _, item := range c.repos {
		repo, _ := item.(map[string]any)
		hooks, _ := repo["hooks"].([]any)
		for _, item := range hooks {
			hook, _ := item.(map[string]any)
			entry, _ := hook["entry"].(string)
			if hook["id"] == scaffold.LintHook || hook["id"] == scaffold.FixHook || runsLint(entry) {
				return true
			}
		}
	}
	return false
}
