package config

// ClientVariable is the meaning of a variable that another MCP client fills in by itself.
// It is in no environment, so setting it or writing ${env:NAME} would not help.
type ClientVariable int

// The meanings.
const (
	NoClientVariable ClientVariable = iota
	ProjectFolder
	ProjectName
	PluginFolder     // where the plugin, extension or bundle that declares the server is installed
	PluginDataFolder // where that plugin keeps its files across updates
	HomeFolder
	PathSeparator
)

// ClientVariableOf returns the meaning of the name in ${NAME}.
func ClientVariableOf(name string) ClientVariable {
	switch name {
	case "workspaceFolder", "workspaceRoot", "workspacePath", "cwd", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR":
		return ProjectFolder
	case "workspaceFolderBasename":
		return ProjectName
	case "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "PLUGIN_ROOT",
		"extensionPath", "__dirname":
		return PluginFolder
	case "CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_DATA", "PLUGIN_DATA":
		return PluginDataFolder
	case "userHome":
		return HomeFolder
	case "pathSeparator", "/":
		return PathSeparator
	}
	return NoClientVariable
}
