package release

import (
	"slices"
	"strings"
	"testing"
)

func TestSpecifiers(t *testing.T) {
	versions := []string{"0.9", "1.0", "1.2", "1.2.post1", "1.10", "2.0rc1", "2.0"}
	for specifier, want := range map[string]string{
		"": "2.0", ">=1,<2": "1.10", "~=1.2.0": "1.2.post1", "~=1.2": "1.10", "==1.*": "1.10", "!=2.0": "1.10",
		"==1": "1.0", "==2.0rc1": "2.0rc1",
	} {
		got, err := query{}.newest(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !satisfies(v, specifier) }))
		if got != want {
			t.Errorf("%q gives %q, %v; want %q", specifier, got, err, want)
		}
	}
}

func FuzzAnIndexPageGivesOnlyVersionsThatItNames(f *testing.F) {
	f.Add(`<a href="x">demo-1.0.tar.gz</a>`, ">=1")
	f.Add(`{"files":[{"filename":"demo-2.0-py3-none-any.whl"}]}`, "~=2")
	f.Fuzz(func(t *testing.T, page, specifier string) {
		for _, file := range filesOn([]byte(page)) {
			if version := versionOf(file, "demo"); satisfies(version, specifier) && !strings.Contains(file, version) {
				t.Errorf("%q gives %q", file, version)
			}
		}
	})
}
