package importer

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"clinectl/platform"
)

func TestUserFilesOnEachSystem(t *testing.T) {
	mac := platform.Env{OS: "darwin", Dir: "/Users/ann", Vars: []string{"HOME=/Users/ann"}}
	windows := platform.Env{OS: "windows", Dir: `C:\Users\ann`, Vars: []string{`USERPROFILE=C:\Users\ann`, `APPDATA=C:\Roaming`}}
	linux := platform.Env{OS: "linux", Dir: "/home/ann", Vars: []string{"HOME=/home/ann", "XDG_CONFIG_HOME=/xdg", "CODEX_HOME=/codex"}}
	for _, test := range []struct {
		client Client
		env    platform.Env
		want   string
	}{
		{claudeDesktop, mac, "/Users/ann/Library/Application Support/Claude/claude_desktop_config.json"},
		{claudeDesktop, windows, `C:\Roaming\Claude\claude_desktop_config.json`},
		{claudeDesktop, windows,
			`C:\Users\ann\AppData\Local\Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude\claude_desktop_config.json`},
		{claudeCode, windows, `C:\Users\ann\.claude.json`},
		{cursor, linux, "/home/ann/.cursor/mcp.json"},
		{vsCode, linux, "/xdg/Code/User/mcp.json"},
		{windsurf, mac, "/Users/ann/.codeium/windsurf/mcp_config.json"},
		{rooCode, windows, `C:\Roaming\Code\User\globalStorage\rooveterinaryinc.roo-cline\settings\mcp_settings.json`},
		{geminiCLI, mac, "/Users/ann/.gemini/settings.json"},
		{codex, linux, "/codex/config.toml"},
		{zed, mac, "/Users/ann/.config/zed/settings.json"},
		{zed, windows, `C:\Roaming\Zed\settings.json`},
		{openCode, windows, `C:\Users\ann\.config\opencode\opencode.json`},
	} {
		if files := test.client.files(test.env); !slices.Contains(files, test.want) {
			t.Errorf("%s on %s: %q lacks %q", test.client.Name, test.env.OS, files, test.want)
		}
	}
}

func TestDiscover(t *testing.T) {
	root := t.TempDir()
	home := filepath.Join(root, "home")
	project := filepath.Join(root, "shop")
	for name, text := range map[string]string{
		"home/.claude.json": `{"mcpServers": {"a": {"command": "user"}, "b": {"command": "user"}},
			"projects": {"PROJECT": {"mcpServers": {"c": {"command": "local"}}}, "/other": {"mcpServers": {"d": {"command": "x"}}}}}`,
		"shop/.mcp.json": `{"mcpServers": {"b": {"command": "node", "args": ["main.js"]}, ` +
			`"c": {"command": "project"}}}`,
		"shop/main.js":                            "",
		"shop/.claude/settings.local.json":        `{"disabledMcpjsonServers": ["b"]}`,
		"home/.gemini/settings.json":              `{"mcpServers": {"G": {"command": "x"}}}`,
		"home/.gemini/mcp-server-enablement.json": `{"g": {"enabled": false}}`,
		"home/.cursor/mcp.json":                   `{broken`,
		"home/.codex/config.toml":                 "skills = [\n  {path = 'a'},\n]",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "PROJECT", filepath.ToSlash(project))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	env := platform.Env{OS: runtime.GOOS, Dir: project, Vars: []string{"HOME=" + home, "USERPROFILE=" + home}}
	var got []string
	for _, found := range Discover(env) {
		for _, d := range found.Servers {
			s := d.Server
			got = append(got, strings.Join([]string{found.Client.Name, s.Name, s.Command, s.Cwd, map[bool]string{true: "off"}[s.Disabled]},
				"|"))
		}
	}
	slices.Sort(got)
	want := []string{"claude-code|a|user||", "claude-code|b|node|" + project + "|off", "claude-code|c|local|" + "|", "gemini-cli|G|x||off",
		"vscode|b|node|" + project + "|", "vscode|c|project||"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for client, want := range map[Client]string{cursor: "mcp.json:1:2", codex: "has no MCP server in", zed: "looked for"} {
		if _, err := Load(env, client); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", client.Name, err, want)
		}
	}
}
