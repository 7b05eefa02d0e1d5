package host

import (
	"strings"
	"testing"
)

func TestToolName(t *testing.T) {
	for _, test := range []struct{ server, tool, want string }{
		{"memory", "read_graph", "memory__read_graph"},
		{"github.com/example/weather", "good", "github_com_example_weather__good_797754ca"},
		{"s", strings.Repeat("t", 61), "s__" + strings.Repeat("t", 61)},
	} {
		if got, hashed := ToolName(test.server, test.tool); got != test.want || hashed != strings.Contains(test.server, "/") {
			t.Errorf("ToolName(%q, %q) = %q, %v", test.server, test.tool, got, hashed)
		}
	}
	if got, hashed := ToolName("s", strings.Repeat("t", 62)); !hashed || len(got) != MaxToolName {
		t.Errorf("a name of 65 characters became %q", got)
	}
}

func TestExpandEnvLeavesUnsetVariables(t *testing.T) {
	got := ExpandEnv("${env:A} ${env:B} ${A}", func(name string) (string, bool) { return "1", name == "A" })
	if got != "1 ${env:B} ${A}" {
		t.Errorf("got %q", got)
	}
}

func TestParseOrdersHostsAndRefusesOthers(t *testing.T) {
	if got, err := Parse([]string{" Legacy", "cli", "cli"}); err != nil || got.String() != "cli and legacy" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Parse([]string{"vscode"}); err == nil {
		t.Error("an editor passed for a host")
	}
}
