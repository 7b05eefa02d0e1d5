package jsontext_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/jsontext"
	"clinectl/internal/testutil/seeded"
)

func TestAnOpenStringEndsWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`"a\"b", "c"`:   `"a\"b"`,
		`"a\\", "c"`:    `"a\\"`,
		"\"open\n\"c\"": `"open`,
		"\"C:\\\n\"c\"": `"C:\`,
		`"to the end \`: `"to the end \`,
	} {
		if got := text[:jsontext.StringEnd(text, 0)]; got != want {
			t.Errorf("in %q, got %q, want %q", text, got, want)
		}
	}
}

func TestMapStringsChangesEachStringAndNothingElse(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\\n<é,]")))
		words := rapid.SliceOf(word).Draw(t, "words")
		encoded, _ := json.Marshal(words)
		text := string(encoded)
		if same := jsontext.MapStrings(text, func(s string) string { return s }); same != text {
			t.Fatalf("%s became %s", text, same)
		}
		var upper []string
		if err := json.Unmarshal([]byte(jsontext.MapStrings(text, strings.ToUpper)), &upper); err != nil {
			t.Fatal(err)
		}
		isUpper := func(got, word string) bool { return got == strings.ToUpper(word) }
		if !slices.EqualFunc(upper, words, isUpper) {
			t.Fatalf("%q became %q", words, upper)
		}
	})
}
