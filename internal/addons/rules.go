package addons

import "clinectl/internal/diag"

// Rules returns the lint rules that hold for every kind of file here.
func Rules() []diag.Rule {
	return []diag.Rule{ruleCredential, ruleInvisible, ruleEncoding, ruleNotText, ruleNotAtRoot}
}

var (
	ruleCredential = diag.Rule{
		ID: "file-credential", Severity: diag.SeverityWarning,
		Summary: "A rule, workflow, hook, subagent or plugin holds a credential",
		Explanation: "Everyone who can read the file sees it, and a rule goes to the model's provider " +
			"with every request. Revoke it, and name an environment variable instead. " +
			"`lint --for-commit` makes this an error.",
	}
	ruleInvisible = diag.Rule{
		ID: "file-invisible", Severity: diag.SeverityWarning,
		Summary: "A rule, workflow, hook, subagent or plugin holds invisible characters",
		Explanation: "The model reads them and a reviewer does not, so they can hide instructions. " +
			"Those that an emoji or a writing system needs are not reported.",
	}
	ruleEncoding = diag.Rule{
		ID: "file-encoding", Severity: diag.SeverityWarning,
		Summary:     "Some bytes of a rule, workflow, hook, subagent or plugin are not UTF-8",
		Explanation: "Cline reads every file as UTF-8, and puts U+FFFD in place of other bytes.",
	}
	ruleNotText = diag.Rule{
		ID: "file-not-text", Severity: diag.SeverityError, Fixable: true,
		Summary: "A rule, workflow, hook or subagent is UTF-16, or not text at all",
		Explanation: "Cline reads it as UTF-8, so the model gets garbage and a hook fails. Windows PowerShell writes " +
			"UTF-16 for `>`, and `--fix` converts that. The legacy extension sends every file " +
			"below `.clinerules`, even an image.",
	}
	ruleNotAtRoot = diag.Rule{
		ID: "file-not-at-root", Severity: diag.SeverityNote,
		Summary: "A rule, workflow, hook or subagent lies outside the root of a project",
		Explanation: "An editor reads only the folder that it opens. The CLI reads the rules and " +
			"workflows of the folder that it is started in, and the hooks and subagents of the " +
			"repository's root. Only the legacy extension gathers each `AGENTS.md` of a project, " +
			"if the root has one. For every project, use `rules`, `workflows`, `hooks` and `agents` " +
			"in `~/.cline`, or `Rules`, `Workflows` and `Hooks` in `Documents/Cline`.",
	}
)
