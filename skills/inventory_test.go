package skills

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

func skillsDir(t testing.TB, files map[string]string) platform.SkillDir {
	dir := filepath.Join(t.TempDir(), "skills")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return platform.SkillDir{Path: dir, Hosts: host.All}
}

func skillNamed(name string) string { return "---\nname: " + name + "\ndescription: D\n---\nBody\n" }

func TestANameUsedTwiceInOneFolderHasNoVerdictForCLI(t *testing.T) {
	found := Scan([]platform.SkillDir{skillsDir(t, map[string]string{"a/SKILL.md": skillNamed("a"), "b/SKILL.md": skillNamed("A")})}).Skills
	for i, want := range []diag.Verdicts{
		{"cli": diag.Unknown, "extension": diag.No, "legacy": diag.Yes},
		{"cli": diag.Unknown, "extension": diag.Yes, "legacy": diag.No},
	} {
		if got := found[i].Verdicts(); !maps.Equal(got, want) {
			t.Errorf("%s: %v, want %v", found[i].Folder, got, want)
		}
	}
}

func TestADroppedCopyShadowsNothing(t *testing.T) {
	inventory := Scan([]platform.SkillDir{
		skillsDir(t, map[string]string{"a/SKILL.md": skillNamed("a")}),
		skillsDir(t, map[string]string{"a/SKILL.md": "---\nname: a\ndescription: a: b\n---\nBody\n"}),
	})
	if working := inventory.Skills[0]; len(working.Shadows()) > 0 || inventory.Named("a")[0] != working {
		t.Errorf("shadowed by %v", working.Shadows())
	}
}

func TestScanReportsAFileThatItCannotRead(t *testing.T) {
	found := Scan([]platform.SkillDir{skillsDir(t,
		map[string]string{"a/SKILL.md/x": "", "b/deep/SKILL.md": "x", "c/SKILL.md": skillNamed("c")})}).Skills
	if len(found) != 2 || !errors.Is(found[0].Err, platform.ErrNotRegular) || len(found[0].Candidates()) > 0 || found[1].Name != "c" {
		t.Errorf("found %v", found)
	}
}

func BenchmarkScan100(b *testing.B) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("s%d/SKILL.md", i)] = skillNamed(fmt.Sprint("s", i)) + prose(10_000)
	}
	dirs := []platform.SkillDir{skillsDir(b, files)}
	for b.Loop() {
		Scan(dirs)
	}
}
