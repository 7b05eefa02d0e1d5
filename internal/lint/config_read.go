package lint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/store"
	"clinectl/platform"
)

// LoadConfig reads the project's ConfigFile, if there is one. Rules are those that it may name.
func LoadConfig(env platform.Env, rules []diag.Rule) (Config, error) {
	root, ok := env.ProjectRoot()
	if !ok {
		return Config{}, nil
	}
	c := Config{root: root, path: env.Join(root, ConfigFile)}
	found := configFilesIn(filepath.Dir(c.path))
	if len(found) == 0 {
		return c, c.refuseMisplaced()
	}
	c.path = found[0]
	if len(found) > 1 {
		return c, diag.Fail("both %s and %s exist, and only one can count", found[0], found[1]).
			WithHint("merge them into %s", ConfigFile)
	}
	data, err := platform.ReadFile(c.path)
	if err != nil {
		return c, store.ReadError(c.path, err)
	}
	return c, c.parse(data, rules)
}

// configFilesIn returns the files of a folder that are named like ConfigFile, as people spell it.
func configFilesIn(folder string) []string {
	entries, _ := os.ReadDir(folder) // most projects have no such folder
	var found []string
	for _, entry := range entries {
		name := strings.TrimPrefix(strings.ToLower(entry.Name()), ".")
		if name == "clinectl.yaml" || name == "clinectl.yml" {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	return found
}

// refuseMisplaced keeps a policy in the project's root from being ignored in silence.
func (c Config) refuseMisplaced() error {
	misplaced := configFilesIn(c.root)
	if len(misplaced) == 0 {
		return nil
	}
	return diag.Fail("%s is not where clinectl reads its settings", misplaced[0]).WithHint("move it to %s", ConfigFile)
}

const keysHint = "the keys are version, hosts, rules, ignore and servers"

func (c *Config) parse(data []byte, rules []diag.Rule) error {
	const maxSize = 256 << 10
	if len(data) > maxSize {
		return diag.Fail("%s is over the limit of %d KiB", c.path, maxSize>>10).
			WithHint("use patterns in place of long lists of paths")
	}
	c.text = string(data)
	root, err := c.onlyDocument(data)
	if err != nil || root == nil {
		return err
	}
	return c.eachPair(root, keysHint, func(key, value *yaml.Node) error {
		return c.addSetting(key, value, rules)
	})
}

// onlyDocument returns the one YAML document that has content, or nil if none has.
func (c *Config) onlyDocument(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, c.syntaxError(err)
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
			continue
		case root != nil:
			return nil, c.errorAt(document.Content[0], "remove the --- above it", "a second YAML document begins here")
		}
		root = document.Content[0]
	}
}

func (c *Config) syntaxError(err error) error {
	const hint = "correct the YAML; a pattern that starts with * needs quotes"
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return diag.Fail("%s: %w", c.path, err).WithHint(hint)
	}
	place := &yaml.Node{Line: max(syntax.Mark.Line, 1), Column: max(syntax.Mark.Column, 1)}
	return c.errorAt(place, hint, "%s", syntax.Message)
}

func (c *Config) addSetting(key, value *yaml.Node, rules []diag.Rule) error {
	switch strings.ToLower(key.Value) {
	case "version":
		if value.Value != configVersion {
			const hint = "upgrade clinectl, or write: version: " + configVersion
			return c.errorAt(value, hint, "this clinectl does not know version %q", value.Value)
		}
		return nil
	case "hosts":
		return c.eachItem(value, c.addHost)
	case "ignore":
		return c.eachItem(value, c.addPattern)
	case "servers":
		return c.eachPair(value, policyHint, c.addPolicy)
	case "rules":
		const hint = "write a line such as this below it: skill-truncated: off"
		return c.eachPair(value, hint, func(id, level *yaml.Node) error { return c.addRule(id, level, rules) })
	}
	keys := []string{"version", "hosts", "rules", "ignore", "servers"}
	return c.errorAt(key, suggest(key.Value, keys, keysHint), "unknown key %q", key.Value)
}

func (c *Config) eachPair(node *yaml.Node, hint string, visit func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode && node.ShortTag() != "!!null" {
		return c.errorAt(node, hint, "expected lines of key: value")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := strings.ToLower(pair[0].Value)
		if seen[key] {
			return c.errorAt(pair[0], "keep one of the two", "%q is given twice", pair[0].Value)
		}
		seen[key] = true
		if err := visit(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

// eachItem takes a list, or one value in place of a list of one.
func (c *Config) eachItem(node *yaml.Node, visit func(item *yaml.Node) error) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode && node.ShortTag() != "!!null" {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return c.errorAt(item, "write it as [one, two]", "expected a list of plain values")
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

const policyHint = `the keys below servers are pinned and allow, as in: allow: ["npm:@acme/*"]`

func (c *Config) addPolicy(key, value *yaml.Node) error {
	switch strings.ToLower(key.Value) {
	case "pinned":
		if value.Decode(&c.Policy.Pinned) != nil {
			return c.errorAt(value, "write true or false", "%q is no value for pinned", value.Value)
		}
		return nil
	case "allow":
		c.Policy.Allow = []policy.Pattern{}
		return c.eachItem(value, func(item *yaml.Node) error {
			pattern, err := policy.ParsePattern(item.Value)
			c.Policy.Allow = append(c.Policy.Allow, pattern)
			if err != nil {
				return c.errorAt(item, policyHint, "%s", err)
			}
			return nil
		})
	}
	return c.errorAt(key, suggest(key.Value, []string{"pinned", "allow"}, policyHint), "unknown key %q", key.Value)
}

// MayHavePolicy reports whether a file that could not be read might hold a policy for servers.
func (c Config) MayHavePolicy() bool {
	text := strings.ToLower(c.text)
	return text == "" || strings.Contains(text, "server") || strings.Contains(text, "\x00")
}

func (c *Config) addHost(item *yaml.Node) error {
	hosts, err := host.Parse(strings.Split(item.Value, ","))
	if err != nil {
		return c.errorAt(item, suggest(item.Value, host.All.Names(), "write it as: hosts: [cli, extension]"), "%s", err)
	}
	c.Hosts = c.Hosts.Union(hosts)
	return nil
}

// addPattern follows .gitignore: a pattern without an inner slash matches at any depth, and a folder covers what is in it.
func (c *Config) addPattern(item *yaml.Node) error {
	written := strings.TrimSuffix(item.Value, "/")
	pattern := strings.TrimPrefix(path.Clean(written), "/")
	if !doublestar.ValidatePattern(pattern) || written == "" || written[0] == '!' || strings.Contains(written, `\`) {
		const hint = "write a path from the project's root, with forward slashes, * and **"
		return c.errorAt(item, hint, "%q is not a pattern that clinectl reads", item.Value)
	}
	if !strings.Contains(written, "/") {
		pattern = "**/" + pattern
	}
	c.ignore = append(c.ignore, pattern+"/**")
	return nil
}

func (c *Config) addRule(id, level *yaml.Node, rules []diag.Rule) error {
	name := strings.ToLower(id.Value)
	known := diag.RuleIDs(rules)
	if !slices.Contains(known, name) {
		return c.errorAt(id, suggest(name, known, "see them all with: clinectl rules"), "no rule is named %q", id.Value)
	}
	severity := diag.Severity(strings.ToLower(level.Value))
	if severity == "false" { // what a YAML 1.1 formatter makes of off
		severity = ruleOff
	}
	if !slices.Contains([]diag.Severity{ruleOff, diag.SeverityNote, diag.SeverityWarning, diag.SeverityError}, severity) {
		return c.errorAt(level, "write off, note, warning or error", "%q is not a level for a rule", level.Value)
	}
	if c.severities == nil {
		c.severities = map[string]diag.Severity{}
	}
	c.severities[name] = severity
	return nil
}

func (c *Config) errorAt(node *yaml.Node, hint, format string, args ...any) error {
	return diag.Fail("%s:%d:%d: %s", c.path, node.Line, node.Column, fmt.Sprintf(format, args...)).
		WithHint("%s", cmp.Or(diag.YAMLAccident(c.text, node.Line), hint))
}

func suggest(name string, known []string, otherwise string) string {
	if nearest, ok := diag.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return otherwise
}
