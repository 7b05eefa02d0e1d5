package host

// A capability is the set of hosts that do one thing. Other packages ask for it by name, as in
// host.ExpandsEnv.Has(h), so that a change in Cline needs an edit only here. The exception is
// code that copies a host's parser or loader, as config, skills and addons do. Treat the sets as constants.

// Settings files.
var (
	ReadsSharedFile     = Set{CLI, Extension}    // ~/.cline/data/settings, which CLINE_DIR and CLINE_DATA_DIR move
	ReadsEditorFile     = Set{Legacy}            // one file in each editor's storage, which no variable moves
	ReadsNamedFile      = Set{CLI}               // the very file that CLINE_MCP_SETTINGS_PATH names
	ReadsNamedFolder    = Set{Extension}         // SettingsFileName in the folder of that file
	ReadsTransportType  = Set{CLI}               // "transportType" stands in for "type"
	ExpandsEnv          = Set{Extension, Legacy} // ${env:NAME} is replaced in every string
	SavesExpandedEnv    = Set{Legacy}            // toggling any server writes those values into the file
	KeepsLoginInEntry   = Set{CLI, Extension}    // OAuth tokens are in the entry's "oauth"
	PrefersHomeVariable = Set{Extension}         // on Windows too, HOME comes before USERPROFILE
	TellsProject        = Set{CLI, Extension}    // a plugin, or the record of a task, says which project a task is in
	LoadsPlugins        = Set{CLI}               // a plugin can add and remove tools for each task
)

// Starting a server.
var (
	RunsInShell         = Set{CLI}               // a server gets the shell's whole environment, and its folder
	RunsInEditor        = Set{Extension, Legacy} // a server gets a few of the desktop's variables, and the editor's folder
	StartsThroughCmd    = Set{CLI}               // on Windows, by cmd.exe with nothing quoted
	HasOwnStdioClient   = Set{CLI}               // it checks no schema, offers CLIStdioProtocol, and retries with Content-Length
	UsesSDKStdioClient  = Set{Extension, Legacy} // answers over stdio are held to the TypeScript SDK's schemas
	StopsAtStdoutNoise  = Set{CLI}               // a line that is not JSON ends the server; the others skip it
	DialsWithNodeFetch  = Set{Extension, Legacy} // see FetchRefuses
	HeedsTimeoutAtStart = Set{CLI, Extension}    // an entry's timeout lifts the limits on starting and listing
)

// Tools.
var (
	FailsWithoutToolList  = Set{CLI}               // a server that refuses tools/list counts as failed
	NeedsToolsCapability  = Set{Extension}         // it lists tools only if the server declares them
	DropsBadToolsSingly   = Set{CLI}               // over stdio, a tool without a name or schema is dropped, and the others stay
	CompilesOutputSchemas = Set{CLI}               // one bad outputSchema makes it drop every tool of a remote server
	HeedsToolVisibility   = Set{CLI}               // it hides tools whose _meta.ui.visibility lacks "model"
	HashesToolNames       = Set{CLI, Extension}    // see ToolName
	ReadsAutoApprove      = Set{Extension, Legacy} // some versions run the listed tools without asking
)

// Skills.
var (
	HeedsSkillSwitch      = Set{CLI, Extension} // "disabled" in the frontmatter
	UsesSharedSkillLoader = Set{CLI, Extension} // a full YAML parser; a long skill is cut; CLINE_DIR moves the global folder
	PicksSameNameByChance = Set{CLI}            // of two skills of one name in one folder, either may win
)

// MostLenient is the host that accepts the most forms of an entry. If it refuses an entry, no other
// host loads that entry as it was meant.
const MostLenient = CLI
