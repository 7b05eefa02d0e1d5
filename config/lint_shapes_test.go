package config_test

import (
	"strings"
	"testing"

	"clinectl/config"
)

func TestPastedShapesAreRepairedWhole(t *testing.T) {
	const remote = `{"type":"streamableHttp","url":"https://x/mcp"}`
	local := fileOf(`{"command":"a"}`)
	for pasted, want := range map[string]string{
		`{"mcpServers":[{"name":"a","command":"a"}]}`:                        local,
		`{"servers":[{"command":"a","name":"a"}]}`:                           local,
		`{"a":{"command":"a"}}`:                                              local,
		`{"mcp":{"servers":{"a":{"command":"a"}}}}`:                          local,
		`{"mcpServers":{"mcpServers":{"a":{"command":"a"}}}}`:                local,
		fileOf(`{"cmd":"a"}`):                                                local,
		`{"servers":[{"name":"a","uri":"https://x/mcp"}]}`:                   fileOf(remote),
		fileOf(`{"serverUrl":"https://x/mcp"}`):                              fileOf(remote),
		fileOf(`{"type":"streamable_http","uri":"https://x/mcp"}`):           fileOf(remote),
		fileOf(`{"transport":"streamable-http","endpoint":"https://x/mcp"}`): fileOf(remote),

		`[{"name": "a", "command": "a"}]`: "{\n  \"mcpServers\": {\n    \"a\": {\n      \"command\": \"a\"\n    }\n  }\n}",
		"{\r\n\t\"mcpServers\": [\r\n\t\t// mine\r\n\t\t{\r\n\t\t\t\"name\": \"a\",\r\n\t\t\t\"command\": \"a\"\r\n\t\t},\r\n\t]\r\n}": "" +
			"{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {\r\n\t\t\t\"command\": \"a\"\r\n\t\t}\r\n\t}\r\n}",
	} {
		got := repaired(pasted, config.LintOptions{})
		if left := findingsIn(got, config.LintOptions{}); got != want || len(left) > 0 {
			t.Errorf("%s\nbecomes %s\n   want %s\nwith %v", pasted, got, want, left)
		}
	}
}

func TestAShapeWithoutOneMeaningIsLeftAlone(t *testing.T) {
	for _, pasted := range []string{
		`{"servers":[{"command":"a"}]}`,
		`{"mcpServers":[{"name":"a","command":"a"},{"name":"a","command":"b"}]}`,
		`{"mcpServers":{"a":{"command":"a"},"mcpServers":{"a":{"command":"b"}}}}`,
		`{"mcp":{"servers":{"a":{"command":"a"}},"inputs":[]}}`,
		fileOf(`{"command":"${CLAUDE_PLUGIN_ROOT}/a"}`),
	} {
		findings := findingsIn(pasted, config.LintOptions{})
		if got := repaired(pasted, config.LintOptions{}); got != pasted || len(findings) == 0 {
			t.Errorf("%s becomes %s, with %v", pasted, got, findings)
		}
		for _, finding := range findings {
			if strings.Contains(finding.Hint, "${env:") {
				t.Errorf("%s: the hint is %q", pasted, finding.Hint)
			}
		}
	}
}
