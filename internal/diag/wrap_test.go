package diag

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"clinectl/internal/testutil/seeded"
)

func TestWrapKeepsEveryWordAndBreaksNone(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringMatching(`[a-z中/-]{1,12}`)).Draw(t, "words")
		wrapped := Wrap(strings.Join(words, " "), 30, "  ")
		if !slices.Equal(strings.Fields(wrapped), words) {
			t.Fatalf("got %q", wrapped)
		}
		for line := range strings.SplitSeq(wrapped, "\n") {
			if ansi.StringWidth(line) > 30 {
				t.Fatalf("%q is too wide", line)
			}
		}
	})
	got := Wrap("then run: clinectl mcp sync --yes", 20, "  ")
	want := "then run:\n  clinectl mcp sync --yes"
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestAMessageOfTheProxyIsNotTakenForACommand(t *testing.T) {
	const want = "error: clinectl proxy: no tool\nhas that name"
	if got := Wrap("error: clinectl proxy: no tool has that name", 30, ""); got != want {
		t.Errorf("got %q", got)
	}
}
