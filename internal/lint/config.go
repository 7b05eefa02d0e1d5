package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/store"
	"clinectl/platform"
)

// ConfigFile is where a project keeps its Config, from its root.
const ConfigFile = ".cline/clinectl.yaml"

const (
	configVersion = "1"
	ruleOff       = diag.Severity("off")
)

// Config is what a team has decided about findings. The zero value changes nothing.
type Config struct {
	Hosts  host.Set // the hosts that count; nil for all
	Policy policy.Policy

	root, path string
	text       string
	severities map[string]diag.Severity // by rule
	ignore     []string                 // patterns, from root
}

// ForCommit makes an error of what must not be committed, unless the project has given that rule a level.
func (c Config) ForCommit() Config {
	levels := map[string]diag.Severity{}
	for rule := range strings.FieldsSeq("settings-credential skill-credential project-personal-path skill-drift") {
		levels[rule] = diag.SeverityError
	}
	maps.Copy(levels, c.severities)
	c.severities = levels
	return c
}

// Path returns where the project's file is or would be, and "" outside a project.
func (c Config) Path() string { return c.path }

// CountedHosts returns the hosts whose findings count.
func (c Config) CountedHosts() host.Set {
	if c.Hosts == nil {
		return host.All
	}
	return c.Hosts
}

// Ignores reports whether a file or folder, given by its absolute path, is left out.
func (c Config) Ignores(name string) bool {
	if len(c.ignore) == 0 || !isWithin(name, c.root) {
		return false
	}
	relative := strings.TrimPrefix(filepath.ToSlash(name[len(c.root):]), "/")
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, relative) }
	return relative != "" && slices.ContainsFunc(c.ignore, matches)
}

// Filter applies the Config to findings, whose paths are absolute: it drops those that are ignored, switched off or
// only about hosts that do not count, and gives the rest their severity.
func (c Config) Filter(findings []diag.Finding) []diag.Finding {
	kept := []diag.Finding{}
	for _, f := range findings {
		if c.Hosts != nil && len(f.Hosts) > 0 {
			if f.Hosts = host.Named(f.Hosts).Intersect(c.Hosts).Names(); len(f.Hosts) == 0 {
				continue
			}
		}
		if f.Severity = cmp.Or(c.severities[f.Rule], f.Severity); f.Severity != ruleOff && !c.Ignores(f.Path) {
			kept = append(kept, f)
		}
	}
	return kept
}

// LoadConfig reads the project's ConfigFile, if there is one. Rules are those that it may name.
func LoadConfig(env platform.Env, rules []diag.Rule) (Config, error) {
	root, ok := env.ProjectRoot()
	if !ok {
		return Config{}, nil
	}
	c := Config{root: root, path: env.Join(root, ConfigFile)}
	data, err := platform.ReadFile(c.path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return c, nil
	}
	if err != nil {
		return c, store.ReadError(c.path, err)
	}
	return c, c.parse(data, rules)
}

func (c *Config) parse(data []byte, rules []diag.Rule) error {
	const maxSize, keysHint = 256 << 10, "the keys are version, hosts, rules, ignore and servers"
	if len(data) > maxSize {
		return diag.Fail("%s is over the limit of %d KiB", c.path, maxSize>>10).WithHint("use patterns in place of long lists of paths")
	}
	c.text = string(data)
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		const hint = "mend the YAML; a pattern that starts with * needs quotes"
		if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
			return c.errorAt(&yaml.Node{Line: max(syntax.Mark.Line, 1), Column: max(syntax.Mark.Column, 1)}, hint, "%s", syntax.Message)
		}
		return diag.Fail("%s: %w", c.path, err).WithHint(hint)
	}
	if len(doc.Content) == 0 {
		return nil
	}
	return c.eachPair(doc.Content[0], keysHint, func(key, value *yaml.Node) error {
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
		return c.errorAt(key, suggest(key.Value, []string{"version", "hosts", "rules", "ignore", "servers"}, keysHint),
			"unknown key %q", key.Value)
	})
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
			if c.Policy.Allow = append(c.Policy.Allow, pattern); err != nil {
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
	name, known := strings.ToLower(id.Value), diag.RuleIDs(rules)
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
