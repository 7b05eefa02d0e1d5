package skillsrc

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"clinectl/internal/store"
)

const (
	sampleFolder = "/app/.cline/skills/pdf"
	sampleSkill  = "---\n# ours\nname: pdf\ndescription: Fill in forms\nmetadata:\n  version: 1.0\n---\nRead .cline/skills/pdf/a.md\n"
)

func sampleTree(skill string) store.Tree {
	return store.Tree{"SKILL.md": {Data: []byte(skill)}, "a.md": {Data: []byte("A\n")}, "b.bin": {Data: []byte("\x00\n")}}
}

// Lock files that are committed today must verify tomorrow, so the recipe is spelled out here.
func TestFingerprintIsAStableFormat(t *testing.T) {
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	skill := `"description""Fill in forms""metadata"{"version"1;}` + "\nRead .cline/skills/*/a.md\n"
	want := Fingerprint{
		Hash:     "sha256:" + sum("SKILL.md\x00"+sum(skill)+"\na.md\x00"+sum("A\n")+"\nb.bin\x00"+sum("\x00\n")+"\n"),
		Comments: "sha256:" + sum("# ours"),
	}
	if got := fingerprint(sampleFolder, sampleTree(sampleSkill)); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatCountsAsAnEdit(t *testing.T) {
	pinned := fingerprint(sampleFolder, sampleTree(sampleSkill))
	for _, test := range []struct {
		old, replacement string
		edit             bool
	}{
		{"\n", "\r\n", false},
		{"---\n#", "\ufeff---\n#", false},
		{"metadata:", "disabled: true\nmetadata:", false},
		{"metadata:", "enabled: false\nmetadata:", false},
		{"Fill in forms", "'Fill in\n  forms'", false},
		{"# ours\n", "", false},
		{"# ours", "# mine", true},
		{"1.0", "1.0 # bump", true},
		{"1.0", "1.1", true},
		{"1.0", "1.0\n  disabled: true", true},
		{"name: pdf", "name: other", true},
		{"Read", "disabled: true\nRead", true},
		{"---\n#", "\n---\n#", true},
	} {
		if found := fingerprint(sampleFolder,
			sampleTree(strings.ReplaceAll(sampleSkill, test.old, test.replacement))); found.matches(pinned) == test.edit {
			t.Errorf("%q to %q: want edit %v", test.old, test.replacement, test.edit)
		}
	}
	for name, test := range map[string]struct {
		data string
		edit bool
	}{
		"a.md": {"A\r\n", false}, "scripts/__pycache__/x.pyc": {"", false}, "b.bin": {"\x00\r\n", true}, "new.md": {"", true},
	} {
		tree := sampleTree(sampleSkill)
		tree[name] = (store.Node{Mode: 0o755, Data: []byte(test.data)})
		if fingerprint(sampleFolder, tree).matches(pinned) == test.edit {
			t.Errorf("%s: want edit %v", name, test.edit)
		}
	}
}
