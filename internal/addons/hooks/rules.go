package hooks

import "clinectl/internal/diag"

// Rules returns the lint rules on hooks.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleName, ruleLink, ruleNotExecutable, ruleFolder, ruleEvent, ruleFirstLine, ruleExitCode,
		ruleToolName, ruleFailed, ruleOutput, ruleAllows, ruleNotRun,
	}
}

var (
	ruleName = diag.Rule{
		ID: "hook-name", Severity: diag.SeverityError,
		Summary: "A hook has a name under which it is never run",
		Explanation: "A hook is a file directly in the hooks folder that is named after its event, such " +
			"as `PreToolUse`. The editors want exactly that name, and on Windows `PreToolUse.ps1`. " +
			"The CLI also takes any letter case, and the extensions of shell, JavaScript, " +
			"TypeScript, Python and PowerShell scripts. A hook that is named for another system " +
			"gets a note, or a warning if it is `PreToolUse`.",
	}
	ruleLink = diag.Rule{
		ID: "hook-link", Severity: diag.SeverityError,
		Summary:     "A hook is a symbolic link, which the CLI skips",
		Explanation: "The CLI runs only regular files, and says nothing of others. The editors follow links.",
	}
	ruleNotExecutable = diag.Rule{
		ID: "hook-not-executable", Severity: diag.SeverityError,
		Summary: "A hook is not executable, so the editors skip it",
		Explanation: "On macOS and Linux the editors run a hook only if it is executable, and their " +
			"switch for a hook changes just that, so `--fix` leaves it. The CLI runs it either way. " +
			"For a hook other than `PreToolUse` this is a warning.",
	}
	ruleFolder = diag.Rule{
		ID: "hook-folder", Severity: diag.SeverityWarning,
		Summary: "A hook is in a folder that some hosts do not read",
		Explanation: "Only the CLI reads `.cline/hooks` and `~/.cline/hooks`. Every host reads " +
			"`.clinerules/hooks`. For a hook other than `PreToolUse` this is a note.",
	}
	ruleEvent = diag.Rule{
		ID: "hook-event", Severity: diag.SeverityNote,
		Summary: "Some hosts do not have a hook's event",
		Explanation: "Every host has `TaskStart`, `UserPromptSubmit`, `PreToolUse`, `PostToolUse`, " +
			"`TaskComplete` and `TaskCancel`. The CLI adds `TaskResume`, `TaskError` and " +
			"`SessionShutdown`. The legacy extension adds `TaskResume`, `PreCompact` and `Notification`.",
	}
	ruleFirstLine = diag.Rule{
		ID: "hook-first-line", Severity: diag.SeverityError, Fixable: true,
		Summary: "The first line of a hook does not start its interpreter",
		Explanation: "On macOS and Linux, CRLF line ends or a byte order mark break the `#!` line, and " +
			"`--fix` removes them. The CLI reads that line itself, and does not understand `env -S`. " +
			"When a hook fails, the tool runs.",
	}
	ruleToolName = diag.Rule{
		ID: "hook-tool-name", Severity: diag.SeverityWarning,
		Summary: "A hook knows a tool only by its name in the legacy extension",
		Explanation: "The CLI and the extension have `run_commands` for `execute_command`, `editor` for " +
			"`write_to_file` and `replace_in_file`, `read_files` for `read_file`, and `SERVER__TOOL` " +
			"for `use_mcp_tool`. A guard that compares only the old names lets every call pass there.",
	}
	ruleFailed = diag.Rule{
		ID: "hook-failed", Severity: diag.SeverityError,
		Summary: "A hook failed in `hook test`, so the tool would run",
		Explanation: "Cline runs the tool when a hook cannot start, exits with an error, or takes over " +
			"120 seconds (30 in an editor). An editor then ignores the other hooks' answers too.",
	}
	ruleOutput = diag.Rule{
		ID: "hook-output", Severity: diag.SeverityError,
		Summary: "A hook meant to stop the call, in a form that Cline ignores",
		Explanation: "The answer is `{\"cancel\": true}`. The CLI wants nothing else on stdout, while " +
			"the editors allow other lines before it.",
	}
	ruleAllows = diag.Rule{
		ID: "hook-allows", Severity: diag.SeverityNote,
		Summary:     "No hook asked to stop the call",
		Explanation: "`hook test` found no `PreToolUse` hook, or the hook ran and let the call pass.",
	}
	ruleNotRun = diag.Rule{
		ID: "hook-not-run", Severity: diag.SeverityError,
		Summary: "A repository's hook was not tried, for lack of consent",
		Explanation: "`hook test` runs a repository's hooks only after a yes, or with `--yes`. " +
			"A verdict that depends on them is `null`.",
	}
	ruleExitCode = diag.Rule{
		ID: "hook-exit-code", Severity: diag.SeverityError,
		Summary: "A hook relies on its exit code to stop a call",
		Explanation: "Cline stops a call only if a `PreToolUse` hook prints `{\"cancel\": true}`. After " +
			"any exit code but 0, the editors ignore even that, and the answers of all other hooks.",
	}
)
