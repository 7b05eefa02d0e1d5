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

func TestCredentialsAreFoundAnywhereInAProjectFile(t *testing.T) {
	token := "ghp" + "_" + strings.Repeat("a1B2", 9)
	webhook := "https://hooks.slack.com/services/T01/B02/" + strings.Repeat("aB3x", 6)
	manyArguments := strings.Repeat(`"x",`, maxEntryValues+1)
	for _, entry := range []string{
		`{"command": "x", "env": {"SLACK_WEBHOOK_URL": "` + webhook + `"}}`,
		`{"command": "x", "args": ["-u", "root", "-p", "swordfish"]}`,
		`{"command": "x", "args": [` + manyArguments + `"--token", "swordfish"]}`,
		`{"command": "x", "headers": {"X-Api-Key": "swordfish"}}`,
		`{"command": "x", "note": "` + token + `"}`,
		`{"command": "x", "env": {"A": "` + token + `", "A": "b"}}`,
		`{"command": "x", "env": {"A": "` + token + `"}}`,
		`{"command": "x"} /* ` + token + ` */`,
	} {
		_, findings := Lint("mcp.json", []byte(`{"mcpServers": {"s": `+entry+`}}`), LintOptions{Project: true})
		perRule := map[string]int{}
		for _, finding := range findings {
			perRule[finding.Rule]++
			if shown := finding.Message + finding.Source; strings.Contains(shown, token) || strings.Contains(shown, "swordfish") {
				t.Errorf("the credential is shown: %s", shown)
			}
		}
		saysWhatItSkipped := perRule[ruleCheckedInPart.ID] == 1
		if perRule[ruleCredential.ID] != 1 || saysWhatItSkipped != strings.Contains(entry, manyArguments) {
			t.Errorf("%.80s gives %v", entry, perRule)
		}
	}
}
