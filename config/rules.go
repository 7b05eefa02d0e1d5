package config

import "clinectl/internal/diag"

// The rules that doctor has more to say about.
const (
	SyntaxRule     = "settings-syntax"
	HashedNameRule = "settings-hashed-name"
)

// Rules returns the rules for settings files.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleSyntax, ruleEncoding, ruleComment, ruleTrailingComma, ruleStrayBrace, ruleNoServers,
		ruleInvalidEntry, ruleInvalidTransport, ruleInvalidField, ruleNested,
		ruleBareURL, ruleTransportType, ruleAlwaysAllow, ruleApproveWildcard, ruleTimeout, ruleIgnoredField,
		ruleDuplicate, ruleIgnoredServer, ruleCommandLine, ruleUnexpanded, rulePlaceholder, ruleURLScheme, ruleHeader,
		ruleCredential, ruleCheckedInPart, rulePlainHTTP, ruleHashedName, ruleMCPRemote,
		ruleNPMBanner, ruleContainer, rulePackageCommand, ruleBackslash,
	}
}

// NeedsConsent reports whether a finding's fix lets tools run unasked, so that it needs a yes first.
func NeedsConsent(f diag.Finding) bool { return f.Rule == ruleAlwaysAllow.ID && f.Fixable }

// What makes a host refuse the whole file.
var (
	ruleSyntax = diag.Rule{
		ID: SyntaxRule, Severity: diag.SeverityError, Fixable: true,
		Summary: "The file is not a JSON object",
		Explanation: "Every host reads settings as strict JSON, and loads no server from a file that does not parse. " +
			"The fix removes a Markdown code fence and doubles single backslashes; fix any other place by hand. " +
			"If clinectl has changed the file before, `clinectl doctor --fix` offers the last good copy.",
	}
	ruleEncoding = diag.Rule{
		ID: "settings-encoding", Severity: diag.SeverityError, Fixable: true,
		Summary: "The file has a byte order mark, or is UTF-16",
		Explanation: "Every host reads plain UTF-8. Notepad can add a byte order mark, and `>` in Windows PowerShell 5 writes UTF-16; " +
			"either costs every server. The fix saves the same text as UTF-8.",
	}
	ruleComment = diag.Rule{
		ID: "settings-comment", Severity: diag.SeverityError, Fixable: true,
		Summary: "The file has a comment",
		Explanation: "Editors allow comments in their own JSON files, but no Cline host does. " +
			"The fix removes them, and the history keeps the original. " +
			"To set a server aside, give it `\"disabled\": true`.",
	}
	ruleTrailingComma = diag.Rule{
		ID: "settings-trailing-comma", Severity: diag.SeverityError, Fixable: true,
		Summary:     "A comma follows the last item",
		Explanation: "Strict JSON allows no comma before a closing brace or bracket, so no host loads any server. The fix removes it.",
	}
	ruleStrayBrace = diag.Rule{
		ID: "settings-stray-brace", Severity: diag.SeverityError, Fixable: true,
		Summary: "Closing braces follow the end of the JSON",
		Explanation: "A paste, or two writers at once, can leave the end of an older text behind the new one, " +
			"and no host loads any server. " +
			"The fix cuts a tail of closing braces and brackets. Any other tail may hold a server, and is left to you.",
	}
	ruleNoServers = diag.Rule{
		ID: "settings-no-servers", Severity: diag.SeverityError, Fixable: true,
		Summary: "The file has no mcpServers object",
		Explanation: "Servers go in an object under the key `mcpServers`. The extensions take an empty file or `{}` silently; " +
			"the CLI refuses both. " +
			"The fix writes the empty object, or corrects the key.",
	}
	ruleInvalidEntry = diag.Rule{
		ID: "settings-invalid-entry", Severity: diag.SeverityError,
		Summary: "An entry is not a server",
		Explanation: "Each member of `mcpServers` must be an object with a `command` or a `url`. " +
			"One that is not, even a disabled one, costs every server in the file. " +
			"Complete it, or take it out with `clinectl mcp remove`.",
	}
	ruleInvalidTransport = diag.Rule{
		ID: "settings-invalid-transport", Severity: diag.SeverityError, Fixable: true,
		Summary: "The transport is not one that Cline knows, or does not fit the entry",
		Explanation: "`type` is exactly `stdio`, `sse` or `streamableHttp`. Other clients write `http`, `streamable-http` or `local`, " +
			"and one such entry costs every server in the file. The fix writes Cline's spelling.",
	}
	ruleInvalidField = diag.Rule{
		ID: "settings-invalid-field", Severity: diag.SeverityError, Fixable: true,
		Summary: "A field has a value that a host refuses",
		Explanation: "Arguments, variables and headers are strings, `disabled` is a boolean, `url` is absolute, " +
			"and `null` is a wrong value, not an absent one. " +
			"One wrong field costs every server in the file. The fix quotes numbers and booleans, removes nulls, " +
			"and unquotes `disabled` and `timeout`.",
	}
	ruleNested = diag.Rule{
		ID: "settings-nested", Severity: diag.SeverityError, Fixable: true,
		Summary: "The legacy extension refuses fields nested under transport",
		Explanation: "`cline mcp install` writes `command` or `url` inside a `transport` object. " +
			"The legacy extension does not know that form, and loads no server from the file. " +
			"The fix moves the fields up, into the form that every host loads.",
	}
)

// What loads, but misleads.
var (
	ruleBareURL = diag.Rule{
		ID: "settings-bare-url", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A url has no type, so Cline assumes SSE",
		Explanation: "Most remote servers speak streamable HTTP, and answer Cline's SSE request with an error. " +
			"`clinectl mcp verify` finds out which one a server speaks. " +
			"The fix writes `type` where the entry gives it away: a path that ends in `/sse`, or another client's `transport` field.",
	}
	ruleTransportType = diag.Rule{
		ID: "settings-transport-type", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Only the CLI reads transportType",
		Explanation: "The extensions ignore `transportType`, so `\"transportType\": \"http\"` means streamable HTTP in the CLI and SSE " +
			"in an editor. The fix writes `type`.",
	}
	ruleAlwaysAllow = diag.Rule{
		ID: "settings-always-allow", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Cline ignores alwaysAllow",
		Explanation: "The extensions read `autoApprove`, so tools listed under `alwaysAllow` still prompt. The CLI reads neither. " +
			"The fix moves the names to `autoApprove`. That lets those tools run unasked, so it asks first.",
	}
	ruleApproveWildcard = diag.Rule{
		ID: "settings-approve-wildcard", Severity: diag.SeverityWarning,
		Summary:     "autoApprove has no wildcards",
		Explanation: "Names in `autoApprove` are matched exactly, so `*` approves nothing. Name the tools with `clinectl mcp approve`.",
	}
	ruleTimeout = diag.Rule{
		ID: "settings-timeout", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "The timeout is not a number of seconds from 1 to 3600",
		Explanation: "Other clients count milliseconds. To Cline, 30000 is an hour, or over eight in the legacy extension, " +
			"and 0 is one second. " +
			"A string is ignored; the fix unquotes a number of seconds.",
	}
	ruleIgnoredField = diag.Rule{
		ID: "settings-ignored-field", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "Cline ignores a field that was meant to have an effect",
		Explanation: "Keys are case-sensitive, and those of other clients, such as `envFile` or `\"enabled\": false`, do nothing. " +
			"Nor does `env` on a remote server, or a field on the wrong side of `transport`. " +
			"The fix renames a key that has an exact counterpart.",
	}
	ruleDuplicate = diag.Rule{
		ID: "settings-duplicate", Severity: diag.SeverityWarning,
		Summary:     "A name or key appears twice",
		Explanation: "Of two equal keys Cline takes the last and merges nothing, and its next write drops the first. Rename or remove one.",
	}
	ruleIgnoredServer = diag.Rule{
		ID: "settings-ignored-server", Severity: diag.SeverityWarning,
		Summary: "A server stands where Cline does not look",
		Explanation: "A misplaced brace can leave a server beside `mcpServers` or inside another entry. " +
			"Cline passes over it without a word, as it does a server named `__proto__`.",
	}
	ruleCommandLine = diag.Rule{
		ID: "settings-command-line", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "command holds a whole command line",
		Explanation: "Cline starts `command` without a shell, so it looks for a program with spaces in its name and fails with ENOENT. " +
			"The fix moves the arguments of a well-known launcher to `args`.",
	}
	ruleUnexpanded = diag.Rule{
		ID: "settings-unexpanded", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A host passes ~ or a variable on as written",
		Explanation: "The extensions expand `${env:NAME}` if the editor has that variable. " +
			"The CLI expands nothing, and no host expands `~`, `$NAME`, `${NAME}` or `${workspaceFolder}`. " +
			"The fix turns `${NAME}` into `${env:NAME}`. `clinectl mcp wrap` makes `${env:NAME}` and `${secret:NAME}` work in the CLI too.",
	}
	rulePlaceholder = diag.Rule{
		ID: "settings-placeholder", Severity: diag.SeverityWarning,
		Summary: "A placeholder from a README is still there",
		Explanation: "Cline passes text such as `<your-token>` or `/path/to/folder` to the server as it is. " +
			"Put the real value in its place.",
	}
	ruleURLScheme = diag.Rule{
		ID: "settings-url-scheme", Severity: diag.SeverityWarning,
		Summary:     "The url is not http or https",
		Explanation: "Cline accepts any absolute URL, `localhost:3000` and `wss://` too, but can connect only over http and https.",
	}
	ruleHeader = diag.Rule{
		ID: "settings-header", Severity: diag.SeverityWarning,
		Summary: "A header cannot be sent",
		Explanation: "Cline loads the entry, but its `fetch` throws on a name with a space or a colon, " +
			"and on a value with a line break inside it " +
			"or a character outside Latin-1. The server never connects.",
	}
	ruleCredential = diag.Rule{
		ID: "settings-credential", Severity: diag.SeverityWarning,
		Summary: "A project file holds a credential",
		Explanation: "`.cline/mcp.json` is meant to be committed. Write `${secret:NAME}` or `${env:NAME}` instead; " +
			"`clinectl mcp sync` asks each person for their own. " +
			"Revoke a credential that has been pushed.",
	}
	ruleCheckedInPart = diag.Rule{
		ID: "settings-checked-in-part", Severity: diag.SeverityWarning,
		Summary: "An entry is too large to be checked in full",
		Explanation: "Of an entry with more than 2,000 values, lint says whether Cline loads it and, in a project's file, " +
			"whether it holds a credential. It does not look for placeholders, variables that stay unexpanded or misspelt fields.",
	}
	rulePlainHTTP = diag.Rule{
		ID: "settings-plain-http", Severity: diag.SeverityWarning,
		Summary: "A credential travels over plain HTTP to another machine",
		Explanation: "Anyone on the way can read the headers and the URL of an http request. " +
			"Use https, or a tunnel that ends on this machine.",
	}
	ruleHashedName = diag.Rule{
		ID: HashedNameRule, Severity: diag.SeverityWarning,
		Summary: "The server's name makes Cline hash its tool names",
		Explanation: "A tool is offered as `server__tool`. Past 64 characters, or with any outside `A-Za-z0-9_-`, " +
			"that name is rewritten and hashed. " +
			"The extension keeps its approval rules under the original name, so such tools run unasked. " +
			"Give the server a short, plain name.",
	}
	ruleMCPRemote = diag.Rule{
		ID: "settings-mcp-remote", Severity: diag.SeverityWarning,
		Summary: "The CLI dials an SSE address of mcp-remote as streamable HTTP",
		Explanation: "The CLI does not start a plain `npx mcp-remote URL`: it connects to the URL itself, always over streamable HTTP. " +
			"Write the `url` with `\"type\": \"sse\"`.",
	}
	ruleNPMBanner = diag.Rule{
		ID: "settings-npm-banner", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "npm run prints a banner on stdout",
		Explanation: "npm names the script on stdout before it starts it, and the CLI drops a server that prints anything there but " +
			"JSON. The fix adds `--silent`.",
	}
	ruleContainer = diag.Rule{
		ID: "settings-container-flag", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "An option of docker or podman keeps the server from working",
		Explanation: "Cline talks to a container through pipes, so it needs `-i`, and neither `-t` nor `-d`. " +
			"A variable in `env` enters the container only through `-e NAME`, with the bare name. The fix corrects the options.",
	}
	rulePackageCommand = diag.Rule{
		ID: "settings-package-command", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "command names a package or an image",
		Explanation: "Cline installs nothing: it looks for a program of that name, and fails with ENOENT. " +
			"The fix puts `npx -y`, `uvx` or `docker run -i --rm` before it.",
	}
	ruleBackslash = diag.Rule{
		ID: "settings-backslash", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A Windows path has single backslashes",
		Explanation: "In JSON, `\\t` is a tab and `\\n` a line break, so `\"d:\\tools\\new\"` loads, but names no folder. " +
			"The fix doubles the backslashes.",
	}
)
