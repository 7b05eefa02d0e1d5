package release

import (
	"slices"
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

func FuzzASpecifierAllowsNoMoreThanItsFirstClause(f *testing.F) {
	f.Add("1.0", ">=1", "<2")
	f.Add("2.0.post1", "~=2.0", "!=2.*")
	f.Fuzz(func(t *testing.T, version, first, second string) {
		if _, rest := split(version); !isPrerelease(rest) && satisfies(version, first+","+second) && !satisfies(version, first) {
			t.Errorf("%q passes %q with %q, but not alone", version, first, second)
		}
	})
}
