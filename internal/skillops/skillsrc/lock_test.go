package skillsrc

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var sampleLock = `{
  "version": 1,
  "skills": {
    "pdf": {
      "source": "https://example.com/skills",
      "ref": "main",
      "path": "skills/pdf",
      "commit": "` + strings.Repeat("a", 40) + `",
      "hash": "sha256:` + strings.Repeat("b", 64) + `"
    }
  }
}
`

func TestLockReadsAsPeopleSaveIt(t *testing.T) {
	want, err := parseLock("lock", []byte(sampleLock))
	if err != nil || want.Skills["pdf"].Path != "skills/pdf" {
		t.Fatal(want, err)
	}
	got, err := parseLock("lock", []byte("\ufeff\n"+strings.ReplaceAll(sampleLock, "\n", "\r\n")))
	if err != nil || !maps.Equal(got.Skills, want.Skills) {
		t.Error(got, err)
	}
}

func TestLockRefusesWhatAddWouldNotWrite(t *testing.T) {
	for _, test := range []struct{ old, replacement, want string }{
		{`"version": 1`, `"version": 2`, "has format version 2"},
		{`"pdf":`, `"../pdf":`, "one folder"},
		{sampleLock, "\n", "it is empty"},
		{`"pdf":`, `".":`, "one folder"},
		{`skills/pdf`, `../pdf`, `"path"`},
		{`https://example.com/skills`, `ext::sh -c true`, `"source"`},
		{`https://example.com/skills`, `--upload-pack=a:b`, `"source"`},
		{`"main"`, `"main:refs/heads/x"`, `"ref"`},
		{strings.Repeat("a", 40), "main", `"commit"`},
		{"sha256:", "md5:", `"hash"`},
		{`"ref"`, `"branch"`, `unknown field "branch"`},
		{`"main"`, `7`, "lock:6:14: "},
		{`      "ref"`, "<<<<<<< HEAD\n\"ref\"", "lock:6:1: the lock file cannot be used: it holds a merge conflict"},
	} {
		_, err := parseLock("lock", []byte(strings.Replace(sampleLock, test.old, test.replacement, 1)))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v, want %s", test.replacement, err, test.want)
		}
	}
}

func TestPinned(t *testing.T) {
	dir := t.TempDir()
	check := func(folder string, want bool) {
		t.Helper()
		if Pinned(filepath.Join(dir, folder)) != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
	check("skills/pdf", false)
	for _, text := range []string{sampleLock, "{damaged"} {
		if err := os.WriteFile(filepath.Join(dir, lockName), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		check("skills/pdf", true)
		check("other/pdf", false)
		check("skills/mine", text != sampleLock)
	}
}

func FuzzParseLock(f *testing.F) {
	f.Add([]byte(sampleLock))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, _ := parseLock("lock", data)
		for name, pin := range parsed.Skills {
			if filepath.Dir(filepath.Join("skills", name)) != "skills" || !filepath.IsLocal(pin.Path) ||
				strings.HasPrefix(pin.String(), "-") {
				t.Errorf("accepted %q: %#v", name, pin)
			}
		}
	})
}
