package probe

import "clinectl/internal/diag"

// Rules returns the rules of what running a server can find.
func Rules() []diag.Rule {
	return []diag.Rule{
		RuleNotLoaded, RuleNotPortable, RuleAbsent, ruleDisabled, ruleCannotStart,
		ruleManagedPath, ruleExited, ruleShellVariable, ruleRelativePath, ruleUnexpanded,
		ruleNoise, ruleSlowStart, ruleSlowList, ruleProtocol, ruleRefused, ruleBadAnswer,
		ruleNoCapability, ruleToolSchema, rulePaged, ruleNoTools, ruleHiddenTool, ruleInvisible,
		ruleHashedName, ruleUnknownApproval, ruleTransport, ruleLogin, ruleUnauthorized,
		ruleHTTPStatus, ruleTLS, ruleUnreachable, ruleResultCut, ruleResultImage,
		ruleProviderSchema, ruleWindowsShell, ruleOrphans, ruleNoRoots,
	}
}

var (
	RuleNotLoaded = diag.Rule{
		ID:       "server-not-loaded",
		Severity: diag.SeverityError,
		Summary:  "Cline refuses the file that holds the server",
		Explanation: "One entry that breaks a host's schema makes that host load no server from " +
			"the file, so this one is never started. clinectl lint names every fault, and --fix " +
			"repairs those that are certain.",
	}
	RuleNotPortable = diag.Rule{
		ID:       "server-not-portable",
		Severity: diag.SeverityNote,
		Summary:  "A host that does not read this file would refuse the entry",
		Explanation: "No harm is done while the entry stays where it is. The legacy extension, " +
			"which reads each editor's own file, does not know the nested form that cline mcp " +
			"install writes.",
	}
	RuleAbsent = diag.Rule{
		ID:       "server-absent",
		Severity: diag.SeverityWarning,
		Summary:  "The server is missing from the file that a host reads",
		Explanation: "The CLI and the extension read the shared settings file, and the legacy " +
			"extension reads the editor's own. A server that is in only one shows up in only " +
			"some. clinectl doctor --fix copies it.",
	}
	ruleDisabled = diag.Rule{
		ID:       "server-disabled",
		Severity: diag.SeverityNote,
		Summary:  "The server is disabled",
		Explanation: "Cline does not start a disabled server, so neither does clinectl, and " +
			"there is no verdict.",
	}
	ruleCannotStart = diag.Rule{
		ID:       "server-cannot-start",
		Severity: diag.SeverityError,
		Summary:  "The command or its folder does not exist, or cannot be run",
		Explanation: "Cline starts the command without a shell: it splits no words and expands " +
			"neither ~ nor $NAME. It looks the command up in the entry's own PATH if there is " +
			"one. Install the program, or give its full path.",
	}
	ruleManagedPath = diag.Rule{
		ID:       "server-managed-path",
		Severity: diag.SeverityWarning,
		Fixable:  true,
		Summary:  "The command is found only through a version manager",
		Explanation: "Shell start-up files put the folders of nvm, mise, pyenv and their like on " +
			"PATH. An editor started from the desktop has not run them, and fails with spawn " +
			"ENOENT. --pin-path records the full path and the PATH that it needs.",
	}
	ruleExited = diag.Rule{
		ID:       "server-exited",
		Severity: diag.SeverityError,
		Summary:  "The server ends before it has answered",
		Explanation: "Cline shows only Connection closed, and the extension hides stderr unless " +
			"it holds the word error. The finding gives the exit status and the end of stderr, " +
			"which usually names a missing variable or file.",
	}
	ruleShellVariable = diag.Rule{
		ID:       "server-shell-variable",
		Severity: diag.SeverityError,
		Summary:  "The server needs a variable that only the shell provides",
		Explanation: "The CLI passes on its whole environment, and the extensions only a few " +
			"basic variables, so the server works in a terminal and fails in an editor. Put the " +
			"variable in the entry's env, or store it with --secret.",
	}
	ruleRelativePath = diag.Rule{
		ID:       "server-relative-path",
		Severity: diag.SeverityError,
		Summary:  "The server starts only from one folder",
		Explanation: "Without cwd a server starts wherever Cline's own process did, which for an " +
			"editor is not the project, and for the CLI may be where its hub was started. Set " +
			"cwd, or write paths in full.",
	}
	ruleOrphans = diag.Rule{
		ID:       "server-left-running",
		Severity: diag.SeverityWarning,
		Summary:  "The server keeps running after Cline has ended it",
		Explanation: "Cline closes a server's stdin and signals the process that it started. " +
			"Behind a launcher such as npx, a server that ignores the end of its stdin never " +
			"gets that signal, so each task leaves a copy behind. The proxy ends all of a " +
			"server's processes.",
	}
	ruleNoRoots = diag.Rule{
		ID:       "server-no-roots",
		Severity: diag.SeverityWarning,
		Summary:  "The server expects roots, which Cline does not offer",
		Explanation: "Some servers ask the client which folders they may use. No Cline host " +
			"answers that, so the server lists its tools and then refuses every path. Name the " +
			"folders in its arguments.",
	}
	ruleWindowsShell = diag.Rule{
		ID:       "server-windows-shell",
		Severity: diag.SeverityError,
		Summary:  "On Windows the CLI splits the command or an argument",
		Explanation: "There the CLI joins the command and its arguments with spaces and hands " +
			"the line to cmd.exe, so a space or a character such as & changes what runs. The " +
			"extensions quote each argument, and so does the proxy.",
	}
	ruleUnexpanded = diag.Rule{
		ID:       "server-unexpanded",
		Severity: diag.SeverityWarning,
		Summary:  "The server gets ${env:NAME} as written",
		Explanation: "The CLI expands no variables, and the extensions leave an unset one as it " +
			"is. The server started all the same, but is likely to fail once it uses the value.",
	}
	ruleNoise = diag.Rule{
		ID:       "server-stdout-noise",
		Severity: diag.SeverityError,
		Summary:  "The server prints something other than JSON on stdout",
		Explanation: "Stdout carries the protocol. The CLI ends the server at the first line " +
			"that is not JSON, and then advises a longer timeout, which cannot help. The " +
			"extensions skip the line, unless it has no line end and so swallows an answer. " +
			"Print to stderr, or put clinectl mcp wrap in between.",
	}
	ruleSlowStart = diag.Rule{
		ID:       "server-slow-start",
		Severity: diag.SeverityError,
		Summary:  "The server does not answer initialize in time",
		Explanation: "The extension waits for the entry's timeout, the CLI too or 10 seconds if " +
			"there is none, and the legacy extension 60 seconds. A first npx or uvx download " +
			"often takes longer: run it once, and set timeout, which counts seconds.",
	}
	ruleSlowList = diag.Rule{
		ID:       "server-slow-list",
		Severity: diag.SeverityError,
		Summary:  "The server does not list its tools in time",
		Explanation: "The CLI and the extension wait for the entry's timeout. The legacy " +
			"extension waits 5 seconds, and then shows the server as connected with no tools.",
	}
	ruleProtocol = diag.Rule{
		ID:       "server-protocol-version",
		Severity: diag.SeverityError,
		Summary:  "The server and Cline share no version of MCP",
		Explanation: "Every host opens with initialize, and knows the versions up to 2025-11-25. " +
			"A server that speaks only 2026-07-28 refuses that request. Use a release that still " +
			"serves older clients.",
	}
	ruleRefused = diag.Rule{
		ID:       "server-refused",
		Severity: diag.SeverityError,
		Summary:  "The server answers with an error",
		Explanation: "It runs, but refuses initialize or tools/list, so Cline gets no tools. The " +
			"finding quotes its reason.",
	}
	ruleBadAnswer = diag.Rule{
		ID:       "server-bad-answer",
		Severity: diag.SeverityError,
		Summary:  "The server's answer is not valid MCP",
		Explanation: "The extensions, and the CLI for a remote server, hold each answer to the " +
			"schemas of the TypeScript SDK and discard one that does not fit. The finding names " +
			"the fault.",
	}
	ruleNoCapability = diag.Rule{
		ID:       "server-no-tools-capability",
		Severity: diag.SeverityError,
		Summary:  "The server has tools but does not declare them",
		Explanation: "The extension asks for tools only if the answer to initialize declares the " +
			"tools capability. The other hosts ask anyway.",
	}
	ruleToolSchema = diag.Rule{
		ID:       "server-tool-schema",
		Severity: diag.SeverityError,
		Summary:  "A tool's definition makes Cline lose tools",
		Explanation: "One tool without an inputSchema of type object, or with a field of the " +
			"wrong type, makes the extensions refuse the whole list, and the CLI too for a " +
			"remote server. Over stdio the CLI drops only a tool that has no inputSchema, which " +
			"is a warning. An outputSchema that does not compile, as with a $ref to nothing, " +
			"costs the CLI every tool of a remote server. The proxy leaves a faulty outputSchema " +
			"out.",
	}
	rulePaged = diag.Rule{
		ID:       "server-paged-tools",
		Severity: diag.SeverityWarning,
		Summary:  "Some tools are beyond the first page",
		Explanation: "No host follows nextCursor, so the model never sees the later tools. It is " +
			"an error if the first page is empty.",
	}
	ruleNoTools = diag.Rule{
		ID:       "server-no-tools",
		Severity: diag.SeverityWarning,
		Summary:  "The server has no tools",
		Explanation: "Only the legacy extension lets the model use resources; the other hosts " +
			"give it tools alone. Some servers list their tools only once a key is set.",
	}
	ruleHiddenTool = diag.Rule{
		ID:       "server-hidden-tool",
		Severity: diag.SeverityNote,
		Summary:  "The CLI hides a tool from the model",
		Explanation: "A tool whose _meta.ui.visibility lacks model is meant for an MCP app's own " +
			"interface. The extensions list it all the same.",
	}
	ruleInvisible = diag.Rule{
		ID:       "server-invisible-characters",
		Severity: diag.SeverityWarning,
		Summary:  "A tool's description holds invisible characters",
		Explanation: "The model reads them and you do not, so they can carry instructions past a " +
			"review. Hide the tool with `clinectl mcp wrap NAME --deny-tool TOOL`, unless you " +
			"know why they are there.",
	}
	ruleHashedName = diag.Rule{
		ID:       "server-hashed-tool-name",
		Severity: diag.SeverityWarning,
		Summary:  "Cline rewrites a tool's name",
		Explanation: "A server__tool name of over 64 characters, or with others than letters, " +
			"digits, - and _, is cut and given a hash. The extension keys its approval rules by " +
			"the original name, so such a tool runs without a prompt. Give the server a short, " +
			"plain name.",
	}
	ruleUnknownApproval = diag.Rule{
		ID:       "server-unknown-approval",
		Severity: diag.SeverityWarning,
		Summary:  "autoApprove names a tool that the server lacks",
		Explanation: "The list holds the server's own tool names, matched exactly. A misspelt " +
			"name, a server__tool name or * approves nothing.",
	}
	ruleTransport = diag.Rule{
		ID:       "server-wrong-transport",
		Severity: diag.SeverityError,
		Summary:  "The server speaks another transport",
		Explanation: "Cline does not fall back from one transport to the other, and takes a url " +
			"without a type for SSE. Write the type that the finding names. A command that " +
			"listens on a port needs its stdio mode, or an entry with its URL.",
	}
	ruleLogin = diag.Rule{
		ID:       "server-login",
		Severity: diag.SeverityNote,
		Summary:  "The server asks for an OAuth login",
		Explanation: "There is no verdict until you log in, with clinectl mcp login or in Cline. " +
			"Where the authorization server registers no clients, the entry needs the " +
			"oauthClient.clientId of an app that you register, and the finding is a warning.",
	}
	ruleUnauthorized = diag.Rule{
		ID:       "server-unauthorized",
		Severity: diag.SeverityError,
		Summary:  "The server answers 401 or 403",
		Explanation: "It wants a key that the entry does not send, or rejects the one that it " +
			"does. Cline attempts no OAuth login for an entry that has an Authorization header.",
	}
	ruleHTTPStatus = diag.Rule{
		ID:       "server-http-status",
		Severity: diag.SeverityError,
		Summary:  "The URL answers, but not as an MCP server",
		Explanation: "A 404, a 405 or a web page means a wrong path: most servers listen at /mcp " +
			"or /sse. A status from 500 up is the server's own failure.",
	}
	ruleTLS = diag.Rule{
		ID:       "server-tls",
		Severity: diag.SeverityError,
		Summary:  "The TLS connection fails",
		Explanation: "The certificate is expired, for another name or from an unknown authority, " +
			"or the port does not speak TLS. Cline and clinectl both trust the authorities in " +
			"the file that NODE_EXTRA_CA_CERTS names.",
	}
	ruleUnreachable = diag.Rule{
		ID:       "server-unreachable",
		Severity: diag.SeverityError,
		Summary:  "Nothing answers at the URL",
		Explanation: "The connection is refused, or the host name is unknown. Cline does not " +
			"start a remote server: it must be running already.",
	}
	ruleResultCut = diag.Rule{
		ID:       "server-result-cut",
		Severity: diag.SeverityWarning,
		Summary:  "Cline would cut a tool's result",
		Explanation: "The CLI and the extension give the model 8,000 characters of a result, " +
			"counted as JSON with its structured content and images, and the legacy extension " +
			"409,600 of its text. Have the tool filter or page what it returns. Behind " +
			"clinectl's proxy the model can read the rest. clinectl mcp call reports this.",
	}
	ruleResultImage = diag.Rule{
		ID:       "server-result-image",
		Severity: diag.SeverityWarning,
		Summary:  "The model would get an image as text",
		Explanation: "The CLI and the extension send an image in a tool's result as base64 text, " +
			"which the model cannot see. Have the tool save the image, so that the model can " +
			"open the file. clinectl mcp call reports this.",
	}
	ruleProviderSchema = diag.Rule{
		ID:       "server-provider-schema",
		Severity: diag.SeverityError,
		Summary:  "A model's provider refuses a tool's schema",
		Explanation: "Cline sends each schema to the provider, and one that is refused fails " +
			"every request. OpenAI refuses an array without items. OpenAI and Anthropic refuse " +
			"oneOf, anyOf or allOf at the top. Gemini may refuse an array without items, a " +
			"required name that is no property, or an object without properties. It is an error " +
			"if Cline is set to use OpenAI or Anthropic and that provider refuses it, and " +
			"otherwise a warning or a note. `clinectl mcp wrap NAME` repairs all but the object " +
			"without properties.",
	}
)

// ManagedRule returns the rule of ManagedFindings, which doctor reports with a repair.
func ManagedRule() diag.Rule { return ruleManagedPath }
