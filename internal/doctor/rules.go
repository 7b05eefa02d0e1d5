package doctor

import (
	"clinectl/internal/addons/unasked"
	"clinectl/internal/diag"
)

// Rules returns the rules that depend on this machine, or on which folder holds a skill.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleOwnFile, ruleNewerCline, ruleOverride, ruleStranded, ruleFilesDiffer, ruleEmptied, ruleStaleLock,
		ruleApprovesAll, ruleApprovalIgnored,
		ruleOpenFile, rulePlainCredential, ruleProgramMissing, rulePathMissing, ruleRelativePath,
		ruleProxyBroken, ruleSecretMissing, ruleShadowed, ruleFolderSkipped, ruleOtherSystem, ruleLost, ruleStray,
		ruleScopeSetup, ruleNoCompanion, ruleUnpinned, ruleIndexAtRoot, ruleNotAtRoot,
		ruleCompanyForbids, unasked.Rule,
	}
}

var (
	ruleCompanyForbids = diag.Rule{
		ID: "server-forbidden-by-company", Severity: diag.SeverityError,
		Summary: "An organization's settings forbid a server",
		Explanation: "The editor extensions leave out, with no message, a local server whose name is not in " +
			"`allowedMCPServers`, every local server if the marketplace is off, and an unlisted URL under " +
			"`blockPersonalRemoteMCPServers`. A server that runs through clinectl counts as local. " +
			"Doctor reads the copy of those settings that the editor has cached.",
	}
	ruleOwnFile = diag.Rule{
		ID: "machine-own-file", Severity: diag.SeverityError,
		Summary: "One of clinectl's own files cannot be read",
		Explanation: "`.cline/clinectl.yaml`, a lock file of skills or a project's record is damaged. " +
			"Doctor goes on without it, and checks all that does not depend on it.",
	}
	ruleNewerCline = diag.Rule{
		ID: "machine-newer-cline", Severity: diag.SeverityNote,
		Summary: "An installed Cline is newer than the one that clinectl was checked against",
		Explanation: "Verdicts describe the versions that `clinectl --version` names. " +
			"A newer Cline may read other files or accept other fields.",
	}
	ruleOverride = diag.Rule{
		ID: "machine-override", Severity: diag.SeverityWarning,
		Summary: "A variable sends hosts to different settings files",
		Explanation: "`CLINE_MCP_SETTINGS_PATH`, `CLINE_DATA_DIR` and `CLINE_DIR` move the shared file. " +
			"The legacy extension ignores all three, " +
			"the extension takes only the folder from the first, and an editor started from the desktop may not have the variable at all.",
	}
	ruleStranded = diag.Rule{
		ID: "machine-stranded", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Servers are in a file that no host reads",
		Explanation: "Cline's docs name `~/.cline/mcp.json`, but no host reads it, nor the editor's own settings.json. " +
			"The fix copies servers from such a file in your home folder to those that Cline reads, without their approvals. " +
			"It never copies from a project.",
	}
	ruleFilesDiffer = diag.Rule{
		ID: "machine-files-differ", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A server is in one of Cline's settings files, and missing or different in another",
		Explanation: "The CLI and the extension read the shared file, and the legacy extension one in each editor. " +
			"Since 4.1 an editor can change from one to the other at any reload. " +
			"The fix copies a missing server, without its approvals and login.",
	}
	ruleEmptied = diag.Rule{
		ID: "machine-emptied", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A settings file has lost its servers, and the history holds a good copy",
		Explanation: "A crash, or two Cline windows writing at once, can empty or cut the file. " +
			"The fix restores the last copy that clinectl saw. " +
			"If you emptied the file on purpose, `clinectl doctor --forget-lost` ends this warning.",
	}
	ruleLost = diag.Rule{
		ID: "machine-lost-server", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Servers have vanished from a settings file outside clinectl",
		Explanation: "Another program can write the whole file from an older copy. The fix restores each entry as clinectl last saw it. " +
			"If you removed them on purpose, `clinectl doctor --forget-lost` ends this warning.",
	}
	ruleStray = diag.Rule{
		ID: "machine-stray-copy", Severity: diag.SeverityWarning, Fixable: true,
		Summary:     "A killed command left a copy of a file or a skill",
		Explanation: "Such a copy can hold credentials. The next write to that place removes it, and so does the fix.",
	}
	ruleOtherSystem = diag.Rule{
		ID: "machine-other-system", Severity: diag.SeverityError, Fixable: true,
		Summary: "An entry was written for another operating system",
		Explanation: "Settings that were copied or synced can hold `cmd /c` or a drive letter on macOS and Linux, " +
			"or `/Users/…` on Windows. " +
			"The fix removes `cmd /c`; correct a path with `clinectl mcp set`.",
	}
	ruleApprovesAll = diag.Rule{
		ID: "doctor-approves-all", Severity: diag.SeverityWarning,
		Summary: "An approval of call_tool covers every tool of a server",
		Explanation: "Under an index the model runs each tool through `call_tool`, so ticking that in an editor approves " +
			"them all. The fix takes it off the list. Approve single tools with `clinectl mcp approve`.",
	}
	ruleApprovalIgnored = diag.Rule{
		ID: "doctor-approval-ignored", Severity: diag.SeverityNote,
		Summary: "The installed extension ignores autoApprove",
		Explanation: "From version 4.1.15 the extension runs every MCP tool without asking while its MCP auto-approve " +
			"switch is on, as it is by default. With that switch off, it asks for every tool.",
	}
	ruleStaleLock = diag.Rule{
		ID: "machine-stale-lock", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A writer died and left its lock on a settings file",
		Explanation: "Cline and clinectl take over a lock that is ten seconds old, but the change that the writer was making is lost. " +
			"The fix removes the lock folder.",
	}
	ruleOpenFile = diag.Rule{
		ID: "machine-readable-credential", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Other users can read a file that holds credentials",
		Explanation: "Cline keeps tokens and OAuth logins in plain text, and each write by its CLI makes the file readable by all again. " +
			"The fix makes it private; stored secrets stay out of the file for good.",
	}
	rulePlainCredential = diag.Rule{
		ID: "machine-plain-credential", Severity: diag.SeverityNote, Fixable: true,
		Summary: "A settings file holds a credential in the clear",
		Explanation: "The fix stores it as a secret, and runs the server through clinectl's proxy, which works on every host. " +
			"`${env:NAME}` alone would break the CLI. Earlier copies stay in the history until `clinectl history clear`.",
	}
	ruleProgramMissing = diag.Rule{
		ID: "machine-program-missing", Severity: diag.SeverityError,
		Summary: "A server's program is not there",
		Explanation: "Cline reports `spawn … ENOENT` or \"Connection closed\". An entry's own `env.PATH` replaces the PATH on which the " +
			"program is looked for.",
	}
	rulePathMissing = diag.Rule{
		ID: "machine-path-missing", Severity: diag.SeverityError,
		Summary: "A server's working folder or script is not there",
		Explanation: "The server cannot start. Cline says only \"Connection closed\", " +
			"or blames the program with ENOENT when it is the folder that is missing.\n\n" +
			"A log in another machine's home folder stops it too. An argument there is a warning.",
	}
	ruleRelativePath = diag.Rule{
		ID: "machine-relative-path", Severity: diag.SeverityWarning,
		Summary: "A relative path depends on where Cline happens to start",
		Explanation: "Without an absolute `cwd`, a server starts in the folder of the Cline process. " +
			"In an editor that is not the project. Set `cwd`, or write the absolute path.",
	}
	ruleProxyBroken = diag.Rule{
		ID: "machine-proxy-broken", Severity: diag.SeverityError, Fixable: true,
		Summary:     "A wrapped entry names a clinectl that has moved, or cannot be read",
		Explanation: "A wrapped entry starts clinectl by its path. The fix writes the path of the clinectl that you are running.",
	}
	ruleSecretMissing = diag.Rule{
		ID: "machine-secret-missing", Severity: diag.SeverityError,
		Summary:     "A server refers to a secret that is not set",
		Explanation: "The proxy refuses to start the server without it. Store the value with `clinectl secret set NAME`.",
	}
	ruleScopeSetup = diag.Rule{
		ID: "machine-scope-setup", Severity: diag.SeverityError, Fixable: true,
		Summary: "Cline cannot reach the servers that belong to one project",
		Explanation: "The CLI gets them from a plugin that clinectl generates, and an editor through an entry " +
			"in Cline's settings that leads to each. The fix writes both again.",
	}
	ruleNoCompanion = diag.Rule{
		ID: "machine-no-companion", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "An editor cannot tell which project a new window is in",
		Explanation: "Cline starts its servers before it records a window's project. clinectl's companion extension " +
			"names the window's folders from the start. Without it each call still reaches only its own project, but the " +
			"first task is offered every project's tools. The fix installs it with the editor's own command.",
	}
	ruleUnpinned = diag.Rule{
		ID: "machine-unpinned", Severity: diag.SeverityNote,
		Summary: "Servers run whichever version is newest",
		Explanation: "A package without an exact version, or an image without a digest, can change at any start. " +
			"`clinectl mcp pin` writes the version, and `clinectl mcp update` shows what a newer one changes.",
	}
	ruleIndexAtRoot = diag.Rule{
		ID: "skill-index-root-only", Severity: diag.SeverityNote,
		Summary:     "The CLI gets the skill index only in the project's root",
		Explanation: "In a subfolder the CLI loads the project's skills, but not its rules. clinectl's plugin gives it the index there.",
	}
	ruleNotAtRoot = diag.Rule{
		ID: "project-not-at-root", Severity: diag.SeverityNote,
		Summary: "Skills or servers lie in a package of the repository",
		Explanation: "The CLI takes the top of the repository for the project, wherever it is started. " +
			"An editor takes the folder that it opens.",
	}
	ruleShadowed = diag.Rule{
		ID: "skill-shadowed", Severity: diag.SeverityWarning,
		Summary: "Another skill of the same name wins",
		Explanation: "Cline loads one skill for each name. A global skill beats a project's, " +
			"and a disabled winner still hides the others. Rename or remove one.",
	}
	ruleFolderSkipped = diag.Rule{
		ID: "skill-folder-skipped", Severity: diag.SeverityWarning,
		Summary: "A skill is in a folder that a host does not scan",
		Explanation: "The extension skips a project's `.claude/skills`, and no host reads `~/.claude/skills`. " +
			"Every host reads a folder of its own directly under `.cline/skills` or `.agents/skills`.",
	}
)
