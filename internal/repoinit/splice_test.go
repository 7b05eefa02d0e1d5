package repoinit

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/bom"
	"clinectl/internal/testutil/seeded"
	"clinectl/scaffold"
)

const testItem = "repo: r\nhooks:\n  - id: clinectl-lint\n"

func addTestItem(text string) (string, error) {
	config, err := parseHookConfig([]byte(text))
	if err != nil {
		return "", err
	}
	data, err := config.withRepo(testItem)
	return string(data), err
}

func TestWithRepo(t *testing.T) {
	const (
		added = "  - repo: r\n    hooks:\n      - id: clinectl-lint\n"
		flow  = `{"hooks":[{"id":"clinectl-lint"}],"repo":"r"}`
	)
	for name, c := range map[string]struct{ before, after string }{
		"empty":            {"", "repos:\n" + added},
		"only comments":    {"# ours", "# ours\nrepos:\n" + added},
		"only a marker":    {"---\n", "---\nrepos:\n" + added},
		"no repos":         {"fail_fast: true\n", "fail_fast: true\nrepos:\n" + added},
		"no value":         {"repos: # none\nci: {}\n", "repos: # none\n" + added + "ci: {}\n"},
		"null":             {"repos: null # none\n", "repos: # none\n" + added},
		"empty list":       {"repos: [ ]\n", "repos:\n" + added},
		"no final newline": {"repos:\n  - repo: a", "repos:\n  - repo: a\n" + added},
		"flush dashes":     {"repos:\n- repo: a\n", "repos:\n- repo: a\n- repo: r\n  hooks:\n    - id: clinectl-lint\n"},
		"wide dashes":      {"repos:\n-   repo: a\n", "repos:\n-   repo: a\n-   repo: r\n    hooks:\n      - id: clinectl-lint\n"},
		"anchor":           {"repos: &all\n  - repo: a\n", "repos: &all\n  - repo: a\n" + added},
		"end marker":       {"repos:\n  - repo: a\n...\n", "repos:\n  - repo: a\n" + added + "...\n"},
		"a later key": {
			"repos:\n  - repo: a\n    # - id: off\n\n# about ci\nci: {}\n",
			"repos:\n  - repo: a\n    # - id: off\n" + added + "\n# about ci\nci: {}\n",
		},
		"block text": {"repos:\n  - x: |\n      a\n      # b\n", "repos:\n  - x: |\n      a\n      # b\n" + added},
		"windows": {
			bom.Mark + "repos:\r\n  - repo: a\r\n",
			bom.Mark + "repos:\r\n  - repo: a\r\n" + strings.ReplaceAll(added, "\n", "\r\n"),
		},
		"brackets": {"repos: [{repo: a}]\n", "repos: [" + flow + ", {repo: a}]\n"},
		"json":     {`{"é": [1], "repos": []}`, `{"é": [1], "repos": [` + flow + `]}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := addTestItem(c.before); err != nil || got != c.after {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}

func TestWithRepoRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"repos:\n\t- a\n":                "line 2",
		"- repo: a\n":                    "line 1: pre-commit expects a mapping",
		"repos: 3\n":                     "not a list",
		"repos: []\nrepos: []\n":         "line 2",
		"a: 1\n---\nb: 2\n":              "more than one",
		"\xff\xfer\x00":                  "not UTF-8",
		"x: &x [{repo: a}]\nrepos: *x":   errLayout.Error(),
		"repos:\n  - x: |+\n      a\n\n": errLayout.Error(),
	} {
		if _, err := addTestItem(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestHasHook(t *testing.T) {
	for text, want := range map[string]bool{
		"repos:\n" + listItem("- ", scaffold.HookRepo(scaffold.FixHook, scaffold.Origin{URL: "u", Rev: "1"})): true,
		"repos: [{hooks: [{id: mine, entry: clinectl lint --strict}]}]":                                       true,
		"repos: [{hooks: [{id: clinectl-linter}, 3]}, 4]":                                                     false,
		"repos: []\n# - id: clinectl-lint\n":                                                                  false,
	} {
		if config, err := parseHookConfig([]byte(text)); err != nil || config.hasHook() != want {
			t.Errorf("%q: want %v (%v)", text, want, err)
		}
	}
}

// An ordinary configuration always takes the hook, in one piece, and loses no byte.
func TestWithRepoOnlyInserts(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		noise := func() string { return pick("", "", "\n", "# - é\n", "  # repos:\n") }
		dash := pick("- ", "  - ", "-   ", "    -  ")
		text := pick("", "---\n") + noise() + pick("", "exclude: '^x'\n") + pick("repos:\n", "\"repos\": # all\n")
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			text += noise() + listItem(dash,
				pick("repo: a\n", "repo: b\nhooks:\n- id: c\n  args: [\n    d]\n", "repo: e\nexclude: |\n  (?x)\n  # f\n"))
		}
		text += noise() + pick("", "ci:\n  skip: [a]\n") + noise()
		text = pick("", bom.Mark) + strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))

		got, err := addTestItem(text)
		if err != nil {
			t.Fatalf("%v:\n%s", err, text)
		}
		same := 0
		for same < len(text) && text[same] == got[same] {
			same++
		}
		if !strings.HasSuffix(got, text[same:]) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func FuzzWithRepo(f *testing.F) {
	for _, seed := range []string{"", "repos: []", "repos: ~\na: 1", "repos:\r- a\r", "repos:\u2028- a\u2028b: [c]",
		"{repos: [a]}", "<<: {repos: [a]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := addTestItem(text)
		if err != nil {
			return
		}
		if config, err := parseHookConfig([]byte(got)); err != nil || !config.hasHook() {
			t.Errorf("%q became %q, without the hook (%v)", text, got, err)
		}
	})
}

func TestARefusalNamesWhatAnEditorDid(t *testing.T) {
	for text, want := range map[string]string{"repos:\n\t- repo: x\n": "a tab", "repos:\r  - repo: x\r": "carriage return"} {
		config, err := parseHookConfig([]byte(text))
		if err == nil {
			_, err = config.withRepo("repo: local\n")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
