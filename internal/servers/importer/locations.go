package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/platform"
)

// files returns where the client may keep servers. On a name clash the earlier file wins, as the
// project's does in each client.
func (c Client) files(env platform.Env) []string {
	var files []string
	if root, inProject := env.ProjectRoot(); inProject {
		for _, name := range c.projectFiles() {
			files = append(files, env.Join(root, name))
		}
	}
	return append(files, c.userFiles(env)...)
}

func (c Client) projectFiles() []string {
	switch c {
	case claudeCode:
		return []string{".mcp.json"}
	case cursor:
		return []string{".cursor/mcp.json"}
	case vsCode:
		return []string{".vscode/mcp.json", ".mcp.json"}
	case windsurf:
		return []string{".devin/mcp_config.json"}
	case rooCode:
		return []string{".roo/mcp.json"}
	case geminiCLI:
		return []string{".gemini/settings.json"}
	case codex:
		return []string{".codex/config.toml"}
	case zed:
		return []string{".zed/settings.json"}
	case openCode:
		return []string{".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json"}
	}
	return nil
}

func (c Client) userFiles(env platform.Env) []string {
	home := env.Home()
	switch c {
	case claudeDesktop:
		return claudeDesktopFiles(env)
	case claudeCode:
		return []string{env.Join(folderIn(env, "CLAUDE_CONFIG_DIR", ""), ".claude.json")}
	case cursor:
		return []string{env.Join(home, ".cursor/mcp.json")}
	case vsCode:
		copilot := env.Join(folderIn(env, "COPILOT_HOME", ".copilot"), "mcp-config.json")
		return append(vsCodeFiles(env), copilot)
	case windsurf:
		return windsurfFiles(env)
	case rooCode:
		const settings = "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"
		var files []string
		for _, folder := range editorFolders(env, "") {
			files = append(files, env.Join(folder, settings))
		}
		return files
	case geminiCLI:
		return []string{env.Join(geminiFolder(env), "settings.json")}
	case codex:
		return []string{env.Join(folderIn(env, "CODEX_HOME", ".codex"), "config.toml")}
	case zed:
		return []string{env.Join(zedFolder(env), "settings.json")}
	case openCode:
		folder := env.Join(dotConfig(env), "opencode")
		return []string{
			env.Join(folder, "opencode.jsonc"),
			env.Join(folder, "opencode.json"),
			env.Join(folder, "config.json"),
		}
	}
	return nil
}

// folderIn returns the folder that a variable names, or else this one below the home folder.
func folderIn(env platform.Env, variable, belowHome string) string {
	return cmp.Or(env.Get(variable), env.Join(env.Home(), belowHome))
}

func dotConfig(env platform.Env) string { return folderIn(env, "XDG_CONFIG_HOME", ".config") }

func geminiFolder(env platform.Env) string {
	return env.Join(folderIn(env, "GEMINI_CLI_HOME", ""), ".gemini")
}

func zedFolder(env platform.Env) string {
	switch env.OS {
	case "windows":
		return env.Join(env.ConfigDir(), "Zed")
	case "darwin":
		return env.Join(env.Home(), ".config/zed")
	}
	return env.Join(dotConfig(env), "zed")
}

func claudeDesktopFiles(env platform.Env) []string {
	const settings = "Claude/claude_desktop_config.json"
	usual := env.Join(env.ConfigDir(), settings)
	if env.OS != "windows" {
		return []string{usual}
	}
	// The Store's build writes to a folder of its own, and reads that first.
	const storeFolder = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
	return []string{env.Join(folderIn(env, "LOCALAPPDATA", "AppData/Local"), storeFolder, settings), usual}
}

func windsurfFiles(env platform.Env) []string {
	configFolder := dotConfig(env)
	if env.OS == "windows" {
		configFolder = env.ConfigDir()
	}
	return []string{
		env.Join(configFolder, "devin/mcp_config.json"),
		env.Join(env.Home(), ".codeium/windsurf/mcp_config.json"),
		env.Join(env.Home(), ".codeium/mcp_config.json"),
	}
}

func vsCodeFiles(env platform.Env) []string {
	var files []string
	for _, folder := range editorFolders(env, "vscod") { // VSCodium too
		files = append(files, env.Join(folder, "mcp.json"))
		// A folder whose name is a bad pattern has no profiles.
		profiles, _ := filepath.Glob(env.Join(folder, "profiles/*/mcp.json"))
		files = append(files, profiles...)
		files = append(files, env.Join(folder, "settings.json")) // older versions kept them here
	}
	return files
}

// editorFolders returns the User folders of the editors whose names have this prefix: VS Code's,
// and each other that exists.
func editorFolders(env platform.Env, prefix string) []string {
	var folders []string
	for _, editor := range env.Editors() {
		isThere := editor.Target == vsCode.Name || platform.Exists(editor.DataDir)
		if strings.HasPrefix(editor.Target, prefix) && isThere {
			folders = append(folders, env.Join(editor.DataDir, "User"))
		}
	}
	return folders
}

// project returns the folder that the file configures, if it is a project's file.
func (r *reader) project() (root string, ok bool) {
	clientFolders := []string{".vscode", ".cursor", ".roo", ".gemini", ".codex", ".zed", ".opencode", ".devin"}
	filesAtRoot := []string{".mcp.json", "opencode.json", "opencode.jsonc"}
	folder := filepath.Dir(r.path)
	switch {
	case slices.Contains(clientFolders, filepath.Base(folder)):
		root = filepath.Dir(folder)
	case filepath.Base(folder) == "opencode": // the person's own settings
		return "", false
	case slices.Contains(filesAtRoot, filepath.Base(r.path)):
		root = folder
	default:
		return "", false
	}
	current, _ := r.env.ProjectRoot()
	isOnlyAPlugin := hasPluginManifest(root) && !platform.SameFile(root, current)
	return root, !isOnlyAPlugin && !platform.SameFile(root, r.env.Home())
}

// pluginFolder returns the folder of the plugin, extension or bundle that the file belongs to.
func (r *reader) pluginFolder() (string, bool) {
	if r.path == "" {
		return "", false
	}
	folder := filepath.Dir(r.path)
	// The file may be the manifest itself, in .claude-plugin, or lie in a folder beside that.
	for _, candidate := range []string{folder, filepath.Dir(folder)} {
		if hasPluginManifest(candidate) {
			return candidate, true
		}
	}
	filesAtRoot := []string{".mcp.json", "mcp.json", "plugin.json", "manifest.json"}
	return folder, slices.Contains(filesAtRoot, filepath.Base(r.path))
}

func hasPluginManifest(folder string) bool {
	manifests := []string{".claude-plugin", ".cursor-plugin", ".codex-plugin", ".plugin", "gemini-extension.json"}
	return slices.ContainsFunc(manifests, func(name string) bool {
		return platform.Exists(filepath.Join(folder, name))
	})
}
