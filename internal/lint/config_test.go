package lint

import (
	"slices"
	"strings"
	"testing"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

func loadConfig(t *testing.T, text string) (Linter, error) {
	t.Helper()
	linter := newProject(t, map[string]string{ConfigFile: text})
	var err error
	linter.Config, err = LoadConfig(linter.Env, Rules())
	return linter, err
}

func TestConfigAsPeopleWriteIt(t *testing.T) {
	for _, text := range []string{"hosts: [cli]", "\ufeff# ours\r\n\r\nHosts:\r\n  - CLI\r\nrules:\r\nignore:\r\n",
		"---\nversion: 1\nhosts: cli\n", "# ours\n---\n---\nhosts: cli\n---\n"} {
		if linter, err := loadConfig(t, text); err != nil || !slices.Equal(linter.Config.Hosts, host.Set{host.CLI}) {
			t.Errorf("%q: got %v, %v", text, linter.Config.Hosts, err)
		}
	}
	for _, text := range []string{"", "# nothing yet\n", "hosts: []"} {
		if linter, err := loadConfig(t, text); err != nil || linter.Config.Hosts != nil {
			t.Errorf("%q: got %v, %v", text, linter.Config.Hosts, err)
		}
	}
}

func TestConfigErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"host: [cli]":                     `:1:1: unknown key "host"`,
		"hosts: [cli]\n---\nignore: [a]":  ":3:1: a second YAML document",
		"hosts: [vim]":                    `:1:9: unknown host "vim"`,
		"hosts: [cli]\nhosts: [legacy]":   `:2:1: "hosts" is given twice`,
		"version: 2":                      `:1:10: this clinectl does not know version "2"`,
		"rules: [file-link-loop]":         ":1:8: expected lines of key: value",
		"rules:\n  file-link-loop: maybe": `:2:19: "maybe" is not a level`,
		"ignore: ['[a']":                  `:1:10: "[a" is not a pattern`,
		"ignore:\n  - *.md":               ":2:",
	} {
		if _, err := loadConfig(t, text); err == nil || !strings.Contains(err.Error(), "clinectl.yaml"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestConfigUnderAnotherNameIsReadOrRefused(t *testing.T) {
	const text = "hosts: [cli]"
	for _, name := range []string{".cline/clinectl.yml", ".cline/Clinectl.YAML"} {
		config, err := LoadConfig(newProject(t, map[string]string{name: text}).Env, Rules())
		if err != nil || !slices.Equal(config.Hosts, host.Set{host.CLI}) {
			t.Errorf("%s: got %v, %v", name, config.Hosts, err)
		}
	}
	for want, files := range map[string]map[string]string{
		"only one can count":          {ConfigFile: text, ".cline/clinectl.yml": text},
		"is not where clinectl reads": {".clinectl.yaml": text},
	} {
		if _, err := LoadConfig(newProject(t, files).Env, Rules()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestIgnoreAndFilter(t *testing.T) {
	linter, err := loadConfig(t, "hosts: [cli]\nignore: [vendor/, /top, ./docs/*/old, '**/draft-*']")
	if err != nil {
		t.Fatal(err)
	}
	for name, ignored := range map[string]bool{
		"vendor": true, "a/vendor/b/SKILL.md": true, "vendored": false, "top/SKILL.md": true, "a/top": false,
		"docs/a/old/x": true, "docs/a/b/old": false, ".cline/skills/draft-1/SKILL.md": true, "../vendor": false,
	} {
		path := linter.Env.Abs(name)
		kept := linter.Config.Filter([]diag.Finding{{Path: path, Hosts: host.All.Names()}, {Path: path, Hosts: []string{"legacy"}}})
		if ignored != (len(kept) == 0) || !ignored && (len(kept) != 1 || !slices.Equal(kept[0].Hosts, []string{"cli"})) {
			t.Errorf("%s: kept %v", name, kept)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("version: 1\nhosts: [cli]\nrules: {file-link-loop: off}\nignore: [a/**]\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := Config{path: ConfigFile}
		if err := c.parse([]byte(text), Rules()); err != nil && !strings.HasPrefix(err.Error(), ConfigFile) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
