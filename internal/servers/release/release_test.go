package release

import (
	"testing"

	"clinectl/internal/launcher"
)

func TestSpecifiers(t *testing.T) {
	versions := []string{"0.9", "1.0", "1.2", "1.2.post1", "1.10", "2.0rc1", "2.0", "3.0rc1"}
	for specifier, want := range map[string]string{
		"":         "2.0",
		">=1,<2":   "1.10",
		"~=1.2.0":  "1.2.post1",
		"~=1.2":    "1.10",
		"==1.*":    "1.10",
		"!=2.0":    "1.10",
		"==1":      "1.0",
		"==2.0rc1": "2.0rc1",
		">4":       "",
	} {
		if got, err := newestPython(versions, specifier); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", specifier, got, err, want)
		}
	}
}

func TestOrderOfVersions(t *testing.T) {
	for registry, ascending := range map[launcher.Registry][]string{
		launcher.NPM:  {"0.9.0", "1.0.0-beta.9", "1.0.0-beta.10", "1.0.0-rc.1", "1.0.0", "1.10.0"},
		launcher.PyPI: {"1.0.dev3", "1.0a9", "1.0a10", "1.0rc1", "1.0", "1.0.post9", "1.0.post10", "1!0.1"},
	} {
		for i, a := range ascending {
			for j, b := range ascending {
				if IsNewer(registry, a, b) != (i > j) {
					t.Errorf("%s: %s and %s are in the wrong order", registry, a, b)
				}
			}
		}
	}
}
