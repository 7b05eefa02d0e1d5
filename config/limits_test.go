package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"clinectl/internal/cline/host"
)

func TestWidthLimit(t *testing.T) {
	members := strings.Repeat(`"":1,`, maxMembers-1)
	for name, c := range map[string]struct {
		object string
		want   error
	}{
		"at the limit":       {`{` + members + `"a":{"b":"\":"}}`, nil},
		"past the limit":     {`{` + members + `"a":{},"b":1}`, ErrTooWide},
		"two objects":        {`[{` + members + `"a":1},{"a":1}]`, nil},
		"colons in a string": {`"\"` + strings.Repeat(":", maxMembers+1) + `"`, nil},
	} {
		if _, err := Parse([]byte(`{"other":` + c.object + `}`)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	_, findings := Lint("f.json", []byte(`{"mcpServers":{`+members+`"a":1,"b":1}}`), LintOptions{})
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "was not checked") {
		t.Errorf("got %d findings, want one that says that the file was not checked", len(findings))
	}
}

func TestJudgeStopsAtManyBadEntries(t *testing.T) {
	entries := make([]string, 2*maxBadEntries)
	for i := range entries {
		entries[i] = fmt.Sprintf(`"s%d":1`, i)
	}
	doc, err := Parse([]byte(`{"mcpServers":{` + strings.Join(entries, ",") + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	if reading := doc.Judge(host.CLI, nil); len(reading.Faults) != maxBadEntries || reading.Servers != nil {
		t.Errorf("got %d faults and %d servers", len(reading.Faults), len(reading.Servers))
	}
}
