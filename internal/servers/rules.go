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
)

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleSecretUnset, ruleLoginMoved, ruleFilterUnmatched} }

func aboutServer(name string, finding diag.Finding) diag.Finding {
	finding.Server = name
	return finding
}
