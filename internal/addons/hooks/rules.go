package hooks

import "clinectl/internal/diag"

// Rules returns the lint rules on hooks.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleName, ruleLink, ruleNotExecutable, ruleFolder, ruleEvent, ruleFirstLine, ruleExitCode,
	}
}

var (
	ruleName = diag.Rule{
		ID: "hook-name", Severity: diag.SeverityError,
		Summary: "A hook has a name under which it is never run",
		Explanation: "A hook is a file directly in the hooks folder that is named after its event, such " +
			"as `PreToolUse`. The editors want exactly that name, and on Windows `PreToolUse.ps1`. " +
			"The CLI also takes any letter case, and the extensions of shell, JavaScript, " +
			"TypeScript, Python and PowerShell scripts.",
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
	ruleExitCode = diag.Rule{
		ID: "hook-exit-code", Severity: diag.SeverityError,
		Summary: "A hook relies on its exit code to stop a call",
		Explanation: "Cline stops a call only if a `PreToolUse` hook prints `{\"cancel\": true}`. After " +
			"any exit code but 0, the editors ignore even that, and the answers of all other hooks.",
	}
)
