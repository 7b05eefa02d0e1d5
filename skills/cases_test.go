package skills

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"clinectl/internal/cline/host"
)

// skillCase is a skill folder with the verdicts of each host's own code.
type skillCase struct {
	ID    string
	Dir   string
	Files map[string]string
	Loads map[host.Host]bool
	Cut   bool
}

func readCases(t testing.TB) []skillCase {
	t.Helper()
	data, err := os.ReadFile("../testdata/cases/skills.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []skillCase
	for line := range bytes.Lines(data) {
		var c skillCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestParseAgreesWithTheCases(t *testing.T) {
	for _, c := range readCases(t) {
		text, ok := c.Files[host.SkillFileName]
		if !ok {
			continue
		}
		s := Parse(c.Dir, []byte(text))
		for h, want := range c.Loads {
			if s.Loads.Has(h) != want {
				t.Errorf("%s: %s loads it: %v, want %v", c.ID, h, !want, want)
			}
		}
		if s.Truncated() != c.Cut {
			t.Errorf("%s: cut at length %d: %v, want %v", c.ID, s.Length, !c.Cut, c.Cut)
		}
	}
}
