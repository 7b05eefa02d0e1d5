package servers

import "clinectl/internal/diag"

var (
	ruleSecretUnset = diag.Rule{
		ID: "server-secret-unset", Severity: diag.SeverityWarning,
		Summary: "A server refers to a secret with no value",
		Explanation: "The proxy refuses to start the server until the secret is set with `clinectl secret set`. " +
			"Secrets are never shared through a project: each person sets their own.",
	}
	ruleLoginMoved = diag.Rule{
		ID: "server-login-moved", Severity: diag.SeverityWarning,
		Summary: "A server moved to another origin, and its OAuth login was dropped",
		Explanation: "Cline sends an entry's tokens to whatever URL the entry has. So every command keeps a login only while the " +
			"scheme, host and port stay the same. Log in again, or take the change back with `clinectl undo`.",
	}
	ruleFilterUnmatched = diag.Rule{
		ID: "server-filter-unmatched", Severity: diag.SeverityWarning,
		Summary: "A tool filter matches none of the server's tools",
		Explanation: "A filter takes the server's own names for its tools, without the prefix that Cline adds for the model. " +
			"One that matches nothing hides nothing, or with `--allow-tool` offers nothing.",
	}
	ruleScopeLimit = diag.Rule{
		ID: "scope-limit", Severity: diag.SeverityNote,
		Summary: "A host cannot follow a scope in full",
		Explanation: "The legacy extension cannot tell projects apart. An editor can switch a global server off for one " +
			"project only if it runs through the proxy. Where two projects have a server of one name, an editor " +
			"lists the second with its project's folder added to the name.",
	}
	ruleScopeDeleted = diag.Rule{
		ID: "scope-deleted", Severity: diag.SeverityWarning,
		Summary: "A project's or local server was deleted in an editor's panel",
		Explanation: "The panel deletes only the entry that leads editors to the server, so the CLI still gets it. " +
			"`mcp enable` brings the entry back, and `mcp remove` or `mcp disable` takes the server from the CLI too.",
	}
	ruleScopeSwitched = diag.Rule{
		ID: "scope-switched", Severity: diag.SeverityWarning,
		Summary:     "A project's own switch overrules the global one",
		Explanation: "After `enable` or `disable` with `--scope local`, Cline follows that switch in the project.",
	}
	ruleScopeHidden = diag.Rule{
		ID: "scope-hidden", Severity: diag.SeverityWarning,
		Summary:     "A global server hides a project's or local one",
		Explanation: "Of two servers with one name Cline gets the global one, in every project. Rename either.",
	}
	ruleLookupFailed = diag.Rule{
		ID: "server-lookup-failed", Severity: diag.SeverityError,
		Summary: "The versions of a server's package cannot be looked up",
		Explanation: "clinectl asks through npm, uv or pip with your own settings, or the index that the entry names. " +
			"Other servers are not held up.",
	}
	ruleUpdateFailed = diag.Rule{
		ID: "server-update-failed", Severity: diag.SeverityError,
		Summary:     "The new version of a server does not start",
		Explanation: "The entry stays as it is. The findings after this one give the cause; `--to` tries another version.",
	}
	ruleLeftAsItIs = diag.Rule{
		ID: "server-left-as-it-is", Severity: diag.SeverityWarning,
		Summary: "A server was left as it is, because the change would break it",
		Explanation: "clinectl starts each changed server as every host would, before it saves anything. " +
			"The findings after this one give the cause. The other servers were changed.",
	}
	ruleCostly = diag.Rule{
		ID: "context-large", Severity: diag.SeverityNote,
		Summary: "The servers' tools take a large part of every request",
		Explanation: "Cline sends every tool's definition with every request. This note comes at 20,000 tokens or 100 tools; " +
			"some providers refuse more than 128. `clinectl context` shows what would save most.",
	}
	ruleNoneReadOnly = diag.Rule{
		ID: "server-none-read-only", Severity: diag.SeverityWarning,
		Summary: "A server with --read-only marks no tool as read-only",
		Explanation: "`--read-only` offers the tools whose annotations have readOnlyHint, and many servers set no " +
			"annotations. For such a server, name the tools that only read with `--allow-tool`.",
	}
	ruleIndexGuarded = diag.Rule{
		ID: "index-guarded-by-hook", Severity: diag.SeverityNote,
		Summary: "A PreToolUse hook keeps tools outside an index",
		Explanation: "Behind an index, a hook sees only call_tool and could not stop a tool by its name. So where there " +
			"is such a hook, each tool that its server does not mark as read-only is listed under its own name, in the " +
			"brief form. The index then saves less.",
	}
	// RuleTooManyTools is reported by the package usage, which knows the least used servers.
	RuleTooManyTools = diag.Rule{
		ID: "context-too-many-tools", Severity: diag.SeverityError,
		Summary: "The model is offered more tools than its provider takes",
		Explanation: "OpenAI refuses a request with more than 128 tools, and the CLI adds up to 26 of its own. An index " +
			"offers all of a server's tools through two. It is an error if Cline is set to use OpenAI, and a note if " +
			"the provider is not known.",
	}
	ruleToolsChanged = diag.Rule{
		ID: "server-tools-changed", Severity: diag.SeverityWarning,
		Summary: "A server's tools differ from those that you accepted",
		Explanation: "A description steers the model, and an approval covers whatever has the tool's name. Read the difference, then " +
			"accept it with `clinectl mcp update NAME`. `clinectl mcp wrap NAME --lock-tools` withholds such tools until you do.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleSecretUnset, ruleLoginMoved, ruleFilterUnmatched, ruleScopeLimit, ruleScopeHidden, ruleCostly, ruleToolsChanged,
		ruleLookupFailed, ruleUpdateFailed, ruleScopeSwitched, ruleScopeDeleted, ruleLeftAsItIs,
		ruleNoneReadOnly, ruleIndexGuarded, RuleTooManyTools,
	}
}

func aboutServer(name string, finding diag.Finding) diag.Finding {
	finding.Server = name
	return finding
}
