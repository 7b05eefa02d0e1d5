package lint

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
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
	for rule := range strings.FieldsSeq("settings-credential skill-credential file-credential project-personal-path skill-drift") {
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
			f.Hosts = host.Named(f.Hosts).Intersect(c.Hosts).Names()
			if len(f.Hosts) == 0 {
				continue
			}
		}
		f.Severity = cmp.Or(c.severities[f.Rule], f.Severity)
		if f.Severity != ruleOff && !c.Ignores(f.Path) {
			kept = append(kept, f)
		}
	}
	return kept
}
