package instructions

import "clinectl/internal/diag"

// Rules returns the lint rules on Cline's rules, workflows and subagents.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleYAML, ruleFieldType, ruleEmpty, ruleLeadingBlank, ruleDisabled, rulePaths, ruleSubfolder,
		ruleExtension, ruleLink, ruleFolder, ruleOtherAgent, ruleReplaced, ruleCommand, ruleSubagent,
		ruleTakenBySkill, ruleMissed,
	}
}

var (
	ruleYAML = diag.Rule{
		ID: "instructions-yaml", Severity: diag.SeverityError, Fixable: true,
		Summary: "The frontmatter of a rule, workflow or subagent is not valid YAML",
		Explanation: "The CLI and the extension drop the file and say nothing. The legacy extension " +
			"sends it whole. The usual causes are a pattern such as `**/*.ts` without quotes, and a " +
			"colon in a value. `--fix` adds the quotes.",
	}
	ruleFieldType = diag.Rule{
		ID: "instructions-field-type", Severity: diag.SeverityError, Fixable: true,
		Summary: "A field of a rule or workflow has the wrong type",
		Explanation: "`name` must be text, and `disabled` and `enabled` must be `true` or `false` " +
			"without quotes. Otherwise the CLI and the extension drop the file.",
	}
	ruleEmpty = diag.Rule{
		ID: "instructions-empty", Severity: diag.SeverityWarning,
		Summary:     "A rule, workflow or subagent has no text",
		Explanation: "The CLI and the extension drop a file that has nothing after its frontmatter.",
	}
	ruleLeadingBlank = diag.Rule{
		ID: "instructions-leading-blank", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "White space hides the frontmatter of a rule or workflow",
		Explanation: "The CLI and the extension see frontmatter only if the first line is `---` and nothing else. " +
			"Otherwise `name`, `disabled` and `enabled` have no effect.",
	}
	ruleDisabled = diag.Rule{
		ID: "instructions-disabled", Severity: diag.SeverityNote,
		Summary: "A rule or workflow is switched off",
		Explanation: "The CLI and the extension leave out a file with `disabled: true` or " +
			"`enabled: false`. The legacy extension has switches of its own, and ignores both fields.",
	}
	rulePaths = diag.Rule{
		ID: "rule-paths-ignored", Severity: diag.SeverityWarning,
		Summary: "A rule that is meant for some files is sent with every request",
		Explanation: "Only the legacy extension heeds `paths`. The CLI and the extension send the " +
			"rule always, even with an empty list. A skill costs only its name until it is used.",
	}
	ruleSubfolder = diag.Rule{
		ID: "instructions-subfolder", Severity: diag.SeverityWarning,
		Summary: "A rule, workflow or subagent lies in a subfolder",
		Explanation: "The CLI and the extension read only the files directly in the folder. The " +
			"legacy extension reads those at any depth, so such rules stop working after an update. " +
			"In `memory-bank`, and in a folder such as `archive` or `_old`, this is a note.",
	}
	ruleExtension = diag.Rule{
		ID: "instructions-extension", Severity: diag.SeverityWarning,
		Summary: "The name of a rule, workflow or subagent has an extension that is not read",
		Explanation: "For the CLI and the extension, rules and workflows end in `.md`, `.markdown` " +
			"or `.txt`, and subagents in `.yaml` or `.yml`. The legacy extension sends any file.",
	}
	ruleLink = diag.Rule{
		ID: "instructions-link", Severity: diag.SeverityWarning,
		Summary: "A rule, workflow or subagent is a symbolic link that is skipped",
		Explanation: "Inside a folder of rules or workflows only the CLI follows a link, and it " +
			"follows none to a subagent. The folder itself, and `AGENTS.md`, may be links. " +
			"Every host skips a link that leads nowhere.",
	}
	ruleFolder = diag.Rule{
		ID: "instructions-folder", Severity: diag.SeverityNote,
		Summary: "A rule or workflow is in a folder that some hosts do not read",
		Explanation: "Every host reads `.clinerules` in a project, and `Cline` in the documents " +
			"folder. The legacy extension does not read `.cline`.",
	}
	ruleOtherAgent = diag.Rule{
		ID: "rule-other-agent", Severity: diag.SeverityNote,
		Summary: "A rule is in another agent's file",
		Explanation: "No host reads `CLAUDE.md`. Only the legacy extension reads `.cursorrules`, " +
			"`.cursor/rules` and `.windsurfrules`. All of them read `AGENTS.md`.",
	}
	ruleReplaced = diag.Rule{
		ID: "instructions-replaced", Severity: diag.SeverityWarning,
		Summary: "Another rule, workflow or subagent of the same name is loaded instead",
		Explanation: "The CLI and the extension keep one of each name, in any letter case. The name " +
			"is the `name` field, or else the file's name without its extension. A global rule " +
			"replaces a project's, even if the global one is switched off.",
	}
	ruleMissed = diag.Rule{
		ID: "rule-missed-in-subfolder", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "The CLI skips the project's rules when it is started in a subfolder",
		Explanation: "It reads rules only from the folder that it is started in. `doctor --fix` installs " +
			"clinectl's plugin, which adds the root's rules there, and never one that is sent anyway.",
	}
	ruleCommand = diag.Rule{
		ID: "workflow-name", Severity: diag.SeverityNote,
		Summary: "The name of a workflow has a space, so its command differs",
		Explanation: "A command ends at the first space. The CLI and the extension start a workflow " +
			"named `Ship it` with `/ship-it`.",
	}
	ruleTakenBySkill = diag.Rule{
		ID: "workflow-taken-by-skill", Severity: diag.SeverityWarning,
		Summary: "A skill of the project has the command of a workflow",
		Explanation: "The CLI and the extension give `/name` to the skill. They load the workflow, " +
			"but nothing starts it.",
	}
	ruleSubagent = diag.Rule{
		ID: "subagent-invalid", Severity: diag.SeverityError, Fixable: true,
		Summary: "A subagent lacks a field, or has one of the wrong type",
		Explanation: "Despite its extension, the file has frontmatter between two lines of `---`, " +
			"with a `name` and a `description`, and its prompt below. Only the CLI loads subagents.",
	}
)
