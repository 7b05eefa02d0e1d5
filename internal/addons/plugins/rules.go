package plugins

import "clinectl/internal/diag"

// Rules returns the lint rules on Agent Plugins.
func Rules() []diag.Rule { return []diag.Rule{ruleInvalid, ruleNotLoaded} }

var (
	ruleInvalid = diag.Rule{
		ID: "agent-plugin-invalid", Severity: diag.SeverityError, Fixable: true,
		Summary: "The CLI drops an Agent Plugin, or one of its servers or skills",
		Explanation: "The CLI holds the plugins in `~/.agents/plugins` strictly to their specification, " +
			"and says nothing of what it drops. `plugin.json` and `mcp.json` each need their " +
			"`$schema`, which `--fix` adds. A field that works elsewhere in Cline, such as a " +
			"server's `timeout` or a skill's `version`, costs that server or skill.",
	}
	ruleNotLoaded = diag.Rule{
		ID: "agent-plugin-not-loaded", Severity: diag.SeverityWarning,
		Summary: "A sound Agent Plugin is not loaded",
		Explanation: "The CLI reads only `~/.agents/plugins`, never a project's copy. It keeps the " +
			"first plugin of each name, and leaves out those that are switched off.",
	}
)
