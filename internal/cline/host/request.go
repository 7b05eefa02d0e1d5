package host

// What the CLI itself puts into each request, in o200k tokens, when it is interactive or started
// with --act. A task that is given with no mode has four tools, and takes OwnTokens.
const (
	OwnPromptTokens  = 850
	SkillsToolTokens = 208 // without the names; the tool is offered only if there is a skill
	SkillsTool       = "skills"
)

// OwnTokens is the least that the CLI's own prompt and tools take in a request.
const OwnTokens = 2700

// OwnToolTokens has the tools that the CLI always offers, unless the person disables them.
var OwnToolTokens = map[string]int{
	"read_files":                   468,
	"search_codebase":              143,
	"run_commands":                 290,
	"fetch_web_content":            169,
	"editor":                       450,
	"ask_question":                 213,
	"spawn_agent":                  101,
	"ux_verifier":                  223,
	"team_spawn_teammate":          93,
	"team_shutdown_teammate":       82,
	"team_status":                  47,
	"team_task":                    260,
	"team_run_task":                191,
	"team_cancel_run":              77,
	"team_list_runs":               133,
	"team_await_runs":              97,
	"team_send_message":            123,
	"team_broadcast":               97,
	"team_read_mailbox":            58,
	"team_mission_log":             151,
	"team_cleanup":                 44,
	"team_create_outcome":          107,
	"team_attach_outcome_fragment": 105,
	"team_review_outcome_fragment": 69,
	"team_finalize_outcome":        55,
	"team_list_outcomes":           36,
}

// RuleAsSent returns a rule as the CLI and the extension write it into the system prompt.
func RuleAsSent(name, text string) string { return "## " + name + "\n" + text + "\n\n" }
