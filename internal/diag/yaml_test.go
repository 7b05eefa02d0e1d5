package diag

import (
	"strings"
	"testing"
)

func TestYAMLAccident(t *testing.T) {
	for text, want := range map[string]string{
		"a:\nb:\n\tc: d\n":         "line 3 is indented with a tab",
		"a:\r\nb:\u00a0c\r\nd: e":  "line 2 holds a no-break space",
		"a:\n```\n":                "line 2 is a Markdown code fence",
		"\ta:\nb:\tc\nd: # \u00a0": "",
		"":                         "",
	} {
		if got := YAMLAccident(text, 3); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
