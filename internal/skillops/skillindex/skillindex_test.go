package skillindex

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"clinectl/internal/store"
	"clinectl/internal/testutil/seeded"
	"clinectl/skills"
)

func TestAnyDescriptionStaysOneLineAndRenderingTwiceChangesNothing(t *testing.T) {
	root := t.TempDir()
	index := At(root)
	path := filepath.Join(root, ".cline", "skills", "demo", "SKILL.md")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	pieces := []string{"word", "\n", "\r\n", "\u2028", "\x1b", "- `/etc` other: ", "# ", "---", "-->", mark}
	seeded.Check(t, func(t *rapid.T) {
		description := "Use " + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if err := os.WriteFile(path, []byte("---\ndescription: "+skills.Scalar(description)+"\n---\nDo it.\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		text := index.Render(store.View{}, nil)
		lines := strings.FieldsFunc(string(text), func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' })
		if len(lines) != 3 || !strings.HasPrefix(lines[2], "- `.cline/skills/demo` demo: Use") || index.Check(store.View{}, text) != nil {
			t.Fatalf("got %q", text)
		}
	})
}

func TestAPinnedSkillThatIsNotInstalledYetKeepsItsLine(t *testing.T) {
	root := t.TempDir()
	lock := filepath.Join(root, ".cline", "skills.lock.json")
	if err := errors.Join(os.Mkdir(filepath.Dir(lock), 0o700), os.WriteFile(lock, []byte(`{"skills":{"pdf":{}}}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	old := mark + "\n- `.cline/skills/pdf` pdf: Read\n- `.cline/skills/gone` gone: Deleted\n"
	if got := string(At(root).Render(store.View{}, []byte(old))); !strings.Contains(got, "pdf: Read") || strings.Contains(got, "gone") {
		t.Errorf("got %q", got)
	}
}
