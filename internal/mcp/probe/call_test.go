package probe

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAResultIsJudgedByWhatClineSends(t *testing.T) {
	text := func(text string) string { return `{"content":[{"type":"text","text":"` + text + `"}]` }
	image := func(size int) string {
		return `{"content":[{"type":"image","data":"` + strings.Repeat("A", size) + `"}]}`
	}
	fiveKB := strings.Repeat("x", 5000)
	const cut = "server-result-cut [cli extension]"
	const asText = "server-result-image [cli extension]"
	for name, test := range map[string]struct {
		result string
		want   []string
	}{
		"once":          {text(fiveKB) + "}", nil},
		"twice":         {text(fiveKB) + `,"structuredContent":{"a":"` + fiveKB + `"}}`, []string{cut}},
		"line breaks":   {text(strings.Repeat(`\n`, 5000)) + "}", []string{cut}},
		"escaped by it": {text(strings.Repeat(`\u00e9`, 5000)) + "}", nil},
		"small image":   {image(100), []string{asText}},
		"large image":   {image(500_000), []string{asText, cut}},
	} {
		var got []string
		for _, finding := range new(observation).callFindings(gjson.Parse(test.result)) {
			got = append(got, fmt.Sprint(finding.Rule, " ", finding.Hosts))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
