package scaffold

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func TestLocalHooksMatchThePublishedOnes(t *testing.T) {
	type hook struct {
		ID, Entry, Files string
		Serial           bool `yaml:"require_serial"`
	}
	data, err := os.ReadFile("../.pre-commit-hooks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var published []hook
	if err := yaml.Unmarshal(data, &published); err != nil {
		t.Fatal(err)
	}
	// The pattern is Python's, and Go has no look-ahead. The real pre-commit tries it in lint_precommit.txtar.
	files := regexp.MustCompile(strings.Replace(published[0].Files, "(?!skills/)", "", 1))
	for path, want := range map[string]bool{"SKILL.md": true, ".cline/skills/m/SKILLS.md": true, ".cline/mcp.json": true,
		"docs/skill.md": false, "mcp.json": false} {
		if files.MatchString(path) != want {
			t.Errorf("the hook takes %s: want %v", path, want)
		}
	}
	for i, id := range []string{LintHook, FixHook} {
		var local struct{ Hooks []hook }
		if err := yaml.Unmarshal([]byte(HookRepo(id, Origin{})), &local); err != nil {
			t.Fatal(err)
		}
		if local.Hooks[0].ID != published[i].ID || local.Hooks[0].Entry != published[i].Entry+" --for-commit ." {
			t.Errorf("init writes %+v, but the published hook is %+v", local.Hooks[0], published[i])
		}
	}
}
