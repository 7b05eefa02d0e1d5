package redact

import (
	"slices"
	"strings"
	"testing"
)

func TestEachPrefixIsFoundOnlyAtTheStartOfAWord(t *testing.T) {
	tail := strings.Repeat("a1B2", 10)
	for _, group := range tokenGroups {
		for _, shape := range group.shapes {
			for _, prefix := range shape.prefixes {
				token := prefix + tail
				text := token + " x" + token + " a-" + token + " " + prefix + "short =" + token
				want := []Match{{0, len(token), shape.kind}, {len(text) - len(token), len(text), shape.kind}}
				if got := Tokens(text); !slices.Equal(got, want) {
					t.Errorf("%s: got %v, want %v", prefix, got, want)
				}
			}
		}
	}
}
