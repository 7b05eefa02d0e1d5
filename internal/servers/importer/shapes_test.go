package importer

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestShapesThatPeoplePaste(t *testing.T) {
	const (
		plain    = `a={"command":"x"}`
		withArgs = `a={"command":"x","args":["-y","1.10"]}`
		withEnv  = `a={"command":"x","env":{"K":"v=w"}}`
		remote   = `a={"type":"streamableHttp","url":"https://example.com/mcp"}`
		entry    = `{"command":"x","args":["-y","1.10"]}`
		named    = `{"name":"a","command":"x","args":["-y","1.10"]}`
	)
	cursorQuery := "?name=a&config=" + base64.StdEncoding.EncodeToString([]byte(entry))
	for name, test := range map[string]struct{ text, want, rules string }{
		"a bare URL beside Cline's fields": {text: `"a": {"url": "https://example.com/mcp", "autoApprove": []}`, want: remote},
		"a list with uri":                  {text: `{"servers": [{"name": "a", "uri": "https://example.com/mcp"}]}`, want: remote},
		"a list by id":                     {text: `{"mcp": {"servers": [{"id": "a", "command": "x"}]}}`, want: plain},
		"a list of objects by name":        {text: `{"mcpServers": [{"a": {"command": "x"}}]}`, want: plain},
		"a snippet inside the servers":     {text: `{"mcpServers": {"mcpServers": {"a": {"command": "x"}}}}`, want: plain},
		"words for the rest":               {text: "{\"a\": {\"command\": \"x\"},\n ...other servers...\n}", want: plain},
		"variables as pairs":               {text: `"a": {"command": "x", "env": ["K=v=w"]}`, want: withEnv},
		"variables as objects":             {text: `"a": {"command": "x", "env": [{"name": "K", "value": "v=w"}]}`, want: withEnv},
		"options in one string":            {text: `"a": {"command": "x", "args": "-y 1.10"}`, want: withArgs, rules: "changed"},
		"another word for off":             {text: `"a": {"command": "x", "isActive": false}`, want: `a={"command":"x","disabled":true}`},
		"a list in TOML":                   {text: "```\n[[mcp_servers]]\nname = 'a'\ncommand = 'x'\n```", want: plain},
		"only a URL": {
			text: "https://example.com/mcp\n",
			want: `example={"type":"streamableHttp","url":"https://example.com/mcp"}`,
		},

		"YAML by name, amid prose": {text: "Add:\nmcpServers:\n  a:\n    command: x\n    args: [-y, 1.10]\nand restart.", want: withArgs},
		"a YAML list in a list item": {
			text: "1. Add:\n   ```yaml\n   name: mine\n   mcpServers:\n     - name: a\n       command: x\n   ```",
			want: plain,
		},
		"Goose": {
			text: "extensions:\n  developer:\n    type: builtin\n" +
				"  a:\n    type: stdio\n    cmd: x\n    envs: {K: v=w}\n    enabled: false\n    timeout: 300\n",
			want: `a={"command":"x","env":{"K":"v=w"},"timeout":300,"disabled":true}`,
		},
		"Continue's secret": {
			text: "mcpServers:\n- name: a\n  command: x\n  env:\n    K: ${{ secrets.KEY }}\n",
			want: `a={"command":"x","env":{"K":"${input:KEY}"}}`,
		},

		"Cursor's link":    {text: "cursor://anysphere.cursor-deeplink/mcp/install" + cursorQuery, want: withArgs},
		"Cursor's button":  {text: "https://cursor.example/en/install-mcp" + cursorQuery, want: withArgs},
		"VS Code's link":   {text: "vscode:mcp/install?" + url.PathEscape(named), want: withArgs},
		"VS Code's button": {text: "https://vscode.example/redirect/mcp/install?name=a&config=" + url.QueryEscape(entry), want: withArgs},
		"VS Code's command": {
			text: `code --add-mcp "` + strings.ReplaceAll(named, `"`, `\"`) + `"`,
			want: withArgs,
		},

		"an editor's variable beside Cline's fields": {
			text: `"a": {"command": "x", "args": ["${workspaceFolder}"], "autoApprove": []}`,
			want: `a={"command":"x","args":["/srv/shop"]}`, rules: "changed",
		},
		"a plugin's root, which only the person knows": {
			text: `"a": {"command": "${CLAUDE_PLUGIN_ROOT}/x"}`,
			want: `a={"command":"${CLAUDE_PLUGIN_ROOT}/x"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Parse(testEnv, "", []byte(test.text), Client{})
			servers, rules := summary(found)
			if err != nil || servers != test.want || rules != test.rules {
				t.Errorf("got %s [%s], %v\nwant %s [%s]", servers, rules, err, test.want, test.rules)
			}
		})
	}
}

func TestAPluginsRootIsFilledIn(t *testing.T) {
	for file, text := range map[string]string{
		".mcp.json":                  `{"a": {"command": "${CLAUDE_PLUGIN_ROOT}/x"}}`,
		".claude-plugin/plugin.json": `{"name": "p", "mcpServers": {"a": {"command": "${CLAUDE_PLUGIN_ROOT:-.}/x"}}}`,
		"gemini-extension.json":      `{"mcpServers": {"a": {"command": "${extensionPath}/x"}}}`,
		"manifest.json": `{"name": "a", "user_config": {"mode": {"title": "Mode"}},
			"server": {"mcp_config": {"command": "${__dirname}/x", "env": {"M": "${user_config.mode}"}}}}`,
	} {
		root := t.TempDir()
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		found, err := Parse(testEnv, path, []byte(text), Client{})
		if err != nil {
			t.Fatal(err)
		}
		server := found.Servers[0].Fill(nil)
		if server.Name != "a" || server.Command != root+"/x" || len(server.Env) > 0 {
			t.Errorf("%s: got %+v", file, server)
		}
	}
}

func TestBadYAMLIsRefused(t *testing.T) {
	levels := []string{"a0: &a0 [" + strings.Repeat("x,", 99) + "x]\n"}
	for _, names := range [][2]string{{"a1", "a0"}, {"a2", "a1"}, {"a3", "a2"}, {"a4", "a3"}} {
		levels = append(levels, names[0]+": &"+names[0]+" ["+strings.Repeat("*"+names[1]+",", 99)+"x]\n")
	}
	bomb := strings.Join(levels, "")
	for text, want := range map[string]string{
		"":                              "holds no MCP server",
		"mcpServers:\n  a: [hunter2\n":  "it is not valid YAML",
		"mcpServers: &self\n  a: *self": "nested deeper",
		bomb:                            "over the limit",
	} {
		_, err := Parse(testEnv, "f.yaml", []byte(text), Client{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
