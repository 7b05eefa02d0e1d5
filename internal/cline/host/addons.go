package host

// Base is the folder that an AddonFolder's path starts from.
type Base int

// The bases.
const (
	InProject       Base = iota
	InHome               // the person's home folder
	InClineDir           // ~/.cline, unless CLINE_DIR moves it
	InOneDrive           // each folder that a OneDrive variable names
	InUserDocuments      // the documents folder that the system reports, which the editors ask for
)

// AddonFolder is a folder, or a single file, in which hosts look for rules, workflows, hooks,
// subagents or plugins.
type AddonFolder struct {
	Base  Base
	Path  string
	Hosts Set
}

// RuleFolders has the lowest precedence first. Legacy sends every rule, whatever its name.
var RuleFolders = []AddonFolder{
	{InProject, "AGENTS.md", All},
	{InProject, ".clinerules", All},
	{InProject, ".cline/rules", SDK},
	{InHome, ".agents/AGENTS.md", SDK},
	{InClineDir, "rules", SDK},
	{InHome, "Cline/Rules", Set{CLI}},
	{InHome, "Documents/Cline/Rules", SDK},
	{InOneDrive, "Documents/Cline/Rules", Set{CLI}},
	{InUserDocuments, "Cline/Rules", Set{Legacy}},
}

// OtherAgentsRules are the rules of Claude Code, Cursor and Windsurf.
var OtherAgentsRules = []AddonFolder{
	{InProject, "CLAUDE.md", Set{}},
	{InProject, ".cursorrules", Set{Legacy}},
	{InProject, ".cursor/rules", Set{Legacy}},
	{InProject, ".windsurfrules", Set{Legacy}},
}

// WorkflowFolders has the lowest precedence first.
var WorkflowFolders = []AddonFolder{
	{InProject, ".clinerules/workflows", All},
	{InHome, "Documents/Cline/Workflows", SDK},
	{InUserDocuments, "Cline/Workflows", Set{Legacy}},
	{InClineDir, "workflows", SDK},
	{InProject, ".cline/workflows", SDK},
}

// SubagentFolders has the lowest precedence first.
var SubagentFolders = []AddonFolder{
	{InClineDir, "agents", Set{CLI}},
	{InProject, ".cline/agents", Set{CLI}},
}

// HookFolders have no precedence: a host runs the hooks of all that it reads.
var HookFolders = []AddonFolder{
	{InHome, "Documents/Cline/Hooks", Set{CLI}},
	{InUserDocuments, "Cline/Hooks", Editors},
	{InClineDir, "hooks", Set{CLI}},
	{InProject, ".clinerules/hooks", All},
	{InProject, ".cline/hooks", Set{CLI}},
}

// AgentPluginFolders hold one folder for each Agent Plugin. No host reads the project's.
var AgentPluginFolders = []AddonFolder{
	{InHome, ".agents/plugins", Set{CLI}},
	{InProject, ".agents/plugins", Set{}},
}

// CodePluginFolders hold Cline's own kind of plugin, which is a JavaScript module.
var CodePluginFolders = []AddonFolder{
	{InProject, ".cline/plugins", LoadsPlugins},
	{InClineDir, "plugins", LoadsPlugins},
	{InHome, "Documents/Cline/Plugins", LoadsPlugins},
}

// PreToolUse is the event whose hooks can stop a call.
const PreToolUse = "PreToolUse"

// HookEvents gives the hosts that run a hook of each name.
var HookEvents = map[string]Set{
	"TaskStart":        All,
	"TaskResume":       {CLI, Legacy},
	"TaskCancel":       All,
	"TaskComplete":     All,
	"TaskError":        {CLI},
	PreToolUse:         All,
	"PostToolUse":      All,
	"UserPromptSubmit": All,
	"PreCompact":       {Legacy},
	"Notification":     {Legacy},
	"SessionShutdown":  {CLI},
}

// How the hosts differ in reading rules, workflows and hooks.
var (
	UsesSharedRuleLoader = Set{CLI, Extension}    // one level, three extensions, one rule of each name
	ReadsWholeRuleTree   = Set{Legacy}            // every regular file, at any depth
	FollowsLinkedRules   = Set{CLI}               // a link in a folder of rules or workflows
	ChoosesInterpreter   = Set{CLI}               // for a hook, by its first line or its extension
	RunsHooksAsPrograms  = Set{Extension, Legacy} // by the event's exact name; on Windows with .ps1
	UsesLegacyToolNames  = Set{Legacy}            // a hook sees execute_command, use_mcp_tool and the like
)
