package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Load reads the files in which the client keeps servers for this person and this project. Finding none is an error.
func Load(env platform.Env, client Client) (Import, error) {
	result, err := load(env, client)
	switch {
	case err != nil:
		return Import{}, err
	case len(result.Files) == 0:
		return Import{}, diag.Refuse("%s has no settings here: looked for %s", client.Title, shortPaths(env, client.files(env))).
			WithHint("if they are elsewhere, name the file: clinectl mcp import FILE --client %s", client.Name)
	case len(result.Servers)+len(result.Findings) == 0:
		return Import{}, diag.Refuse("%s has no MCP server in %s", client.Title, shortPaths(env, result.Files)).
			WithHint("if they are elsewhere, name the file: clinectl mcp import FILE --client %s", client.Name)
	}
	return result, nil
}

// Discover returns the clients on this machine that have servers. One whose files cannot be read is left out; Load says why.
func Discover(env platform.Env) []Import {
	var found []Import
	for _, client := range others {
		if result, err := load(env, client); err == nil && len(result.Servers) > 0 {
			found = append(found, result)
		}
	}
	return found
}

func load(env platform.Env, client Client) (Import, error) {
	result := Import{Client: client}
	for _, path := range client.files(env) {
		data, err := platform.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return Import{}, diag.Fail("cannot read %s: %w", path, platform.Cause(err)).
				WithHint("copy the servers into another file, and import that")
		}
		r := reader{env: env, path: path, client: client, result: &result, thisProjectOnly: true}
		if err := r.read(data); err != nil {
			return Import{}, err
		}
	}
	off := client.switchedOff(env)
	result.switches = append(result.switches, func(name string) bool {
		return slices.ContainsFunc(off, func(listed string) bool { return strings.EqualFold(listed, name) })
	})
	result.applySwitches()
	return result, nil
}

// files returns where the client may keep servers. On a name clash the earlier file wins, as the project's does in each client.
func (c Client) files(env platform.Env) []string {
	var project, user []string
	home := env.Home()
	dotConfig := cmp.Or(env.Get("XDG_CONFIG_HOME"), env.Join(home, ".config"))
	switch c {
	case claudeDesktop:
		user = []string{env.Join(env.ConfigDir(), "Claude/claude_desktop_config.json")}
		if env.OS == "windows" { // the Store's build writes to a folder of its own, and reads that first
			packaged := "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
			user = slices.Insert(user, 0, env.Join(cmp.Or(env.Get("LOCALAPPDATA"), env.Join(home, "AppData/Local")), packaged))
		}
	case claudeCode:
		project, user = []string{".mcp.json"}, []string{env.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), home), ".claude.json")}
	case cursor:
		project, user = []string{".cursor/mcp.json"}, []string{env.Join(home, ".cursor/mcp.json")}
	case vsCode:
		project = []string{".vscode/mcp.json", ".mcp.json"}
		user = append(vsCodeFiles(env), env.Join(cmp.Or(env.Get("COPILOT_HOME"), env.Join(home, ".copilot")), "mcp-config.json"))
	case windsurf:
		devin := env.Join(cmp.Or(map[string]string{"windows": env.ConfigDir()}[env.OS], dotConfig), "devin/mcp_config.json")
		project = []string{".devin/mcp_config.json"}
		user = []string{devin, env.Join(home, ".codeium/windsurf/mcp_config.json"), env.Join(home, ".codeium/mcp_config.json")}
	case rooCode:
		project = []string{".roo/mcp.json"}
		for _, folder := range editorFolders(env, "") {
			user = append(user, env.Join(folder, "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"))
		}
	case geminiCLI:
		project, user = []string{".gemini/settings.json"}, []string{env.Join(geminiFolder(env), "settings.json")}
	case codex:
		folder := cmp.Or(env.Get("CODEX_HOME"), env.Join(home, ".codex"))
		project, user = []string{".codex/config.toml"}, []string{env.Join(folder, "config.toml")}
	case zed:
		folder := map[string]string{"windows": env.Join(env.ConfigDir(), "Zed"), "darwin": env.Join(home, ".config/zed")}[env.OS]
		project, user = []string{".zed/settings.json"}, []string{env.Join(cmp.Or(folder, env.Join(dotConfig, "zed")), "settings.json")}
	case openCode:
		project = []string{".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json"}
		for _, name := range []string{"opencode.jsonc", "opencode.json", "config.json"} {
			user = append(user, env.Join(dotConfig, "opencode", name))
		}
	}
	root, inProject := env.ProjectRoot()
	if !inProject {
		return user
	}
	for i, name := range project {
		project[i] = env.Join(root, name)
	}
	return append(project, user...)
}

// editorFolders returns the User folders of the editors whose names start so: VS Code's, and each other that exists.
func editorFolders(env platform.Env, prefix string) []string {
	var folders []string
	for _, editor := range env.Editors() {
		if strings.HasPrefix(editor.Target, prefix) && (editor.Target == vsCode.Name || platform.Exists(editor.DataDir)) {
			folders = append(folders, env.Join(editor.DataDir, "User"))
		}
	}
	return folders
}

func vsCodeFiles(env platform.Env) []string {
	var files []string
	for _, folder := range editorFolders(env, "vscod") { // VSCodium too
		profiles, _ := filepath.Glob(env.Join(folder, "profiles/*/mcp.json")) // a folder whose name is a bad pattern has none
		// Older versions kept the servers in settings.json.
		files = slices.Concat(files, []string{env.Join(folder, "mcp.json")}, profiles, []string{env.Join(folder, "settings.json")})
	}
	return files
}

func geminiFolder(env platform.Env) string {
	return env.Join(cmp.Or(env.Get("GEMINI_CLI_HOME"), env.Home()), ".gemini")
}

// switchedOff returns the servers that the client has turned off in files that hold no servers.
func (c Client) switchedOff(env platform.Env) []string {
	read := func(elements ...string) gjson.Result {
		data, _ := platform.ReadFile(env.Join(elements...)) // without the file, nothing is turned off
		return gjson.ParseBytes(data)
	}
	var off []string
	if c == geminiCLI {
		for _, member := range config.Members(read(geminiFolder(env), "mcp-server-enablement.json")) {
			if field(member.Value, "enabled").Type == gjson.False {
				off = append(off, member.Key.Str)
			}
		}
	}
	if root, ok := env.ProjectRoot(); ok && c == claudeCode {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			off = append(off, texts(field(read(root, ".claude", name), "disabledMcpjsonServers"))...)
		}
	}
	return off
}

func shortPaths(env platform.Env, paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = env.Short(path)
	}
	return strings.Join(short, ", ")
}
