package lint

import (
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/hooks"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/diag"
)

// Rules returns the rules on files and folders as such, and on the kinds that only lint judges.
func Rules() []diag.Rule {
	own := []diag.Rule{ruleUnreadable, ruleLinkLoop, ruleNotChecked}
	return slices.Concat(own, addons.Rules(), instructions.Rules(), hooks.Rules(), plugins.Rules())
}

var (
	ruleUnreadable = diag.Rule{
		ID: "file-unreadable", Severity: diag.SeverityError,
		Summary: "A file or folder cannot be read",
		Explanation: "It is missing, closed to this user, a link that leads nowhere or round in a circle, not a regular file, " +
			"or larger than 16 MiB. Its verdicts are `null`, and the other files are still checked.",
	}
	ruleLinkLoop = diag.Rule{
		ID: "file-link-loop", Severity: diag.SeverityWarning,
		Summary:     "A symbolic link leads back to a folder that holds it",
		Explanation: "Following the link would never end, so lint does not. A model that searches the folder may.",
	}
	ruleNotChecked = diag.Rule{
		ID: "file-not-checked", Severity: diag.SeverityNote,
		Summary: "A file that was named is not one that clinectl checks",
		Explanation: "Lint checks skills and their Markdown files, JSON files of MCP servers, and the rules, " +
			"workflows, hooks, subagents and Agent Plugins in Cline's folders. It has no verdict on anything else.",
	}
)

// TruncatedRule is the one warning about a skill that costs the model some of its text.
const TruncatedRule = "skill-truncated"
