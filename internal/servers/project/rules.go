package project

import (
	"fmt"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/policy"
)

var (
	ruleDrift = diag.Rule{
		ID: "project-drift", Severity: diag.SeverityWarning,
		Summary: "Cline does not have the project's servers as the project describes them",
		Explanation: "Cline does not read .cline/mcp.json. What only takes tools away holds at once. " +
			"Any other change waits until you accept it with `clinectl mcp sync`.",
	}
	ruleClash = diag.Rule{
		ID: "project-name-clash", Severity: diag.SeverityError,
		Summary: "Another server has the name of a project's server",
		Explanation: "Your own server, global or local, is never replaced: rename or remove it. A project's entry that you edited " +
			"counts as your own. Projects clash only where one keeps its servers global; " +
			"`clinectl mcp sync --take-over` then replaces the other's.",
	}
	ruleInvalid = diag.Rule{
		ID: "project-entry-invalid", Severity: diag.SeverityError,
		Summary: "An entry of the project's file cannot be synced",
		Explanation: "Sync leaves the entry out, and Cline keeps the form that was synced last. " +
			"`clinectl lint --fix` repairs most such entries.",
	}
	ruleGlobal = diag.Rule{
		ID: "project-servers-global", Severity: diag.SeverityNote,
		Summary: "A project's servers show in every project",
		Explanation: "The legacy extension never says which project it is in, so there a synced server runs wherever you open Cline. " +
			"On the other hosts that is so after `sync --everywhere`, and until a `clinectl mcp sync` has set up scopes.",
	}
	rulePersonalPath = diag.Rule{
		ID: "project-personal-path", Severity: diag.SeverityWarning,
		Summary:     "A project's server names a path in one person's home folder",
		Explanation: "It works on one machine at most. A relative path starts at the project's root, as does `${workspaceFolder}`.",
	}
	ruleGone = diag.Rule{
		ID: "project-gone", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A global server belongs to a project whose folder is gone",
		Explanation: "Cline still tries to start it. The fix takes it out of Cline's settings, and keeps what you had " +
			"set on it. If the project has moved, run `clinectl mcp sync` there.",
	}
	ruleAway = diag.Rule{
		ID: "project-away", Severity: diag.SeverityNote,
		Summary: "A project's folder is not where it was",
		Explanation: "Its servers, consent and secrets are kept. They follow a folder that has moved, or is on a disk " +
			"that comes back. A new clone gets them with `clinectl mcp sync --adopt`, " +
			"and `clinectl mcp forget` deletes them.",
	}
	ruleSharedSecret = diag.Rule{
		ID: "project-secret-shared", Severity: diag.SeverityNote,
		Summary: "Several projects have one value for a secret",
		Explanation: "Earlier versions of clinectl gave a secret to every project that named it, and the upgrade " +
			"has kept that. `clinectl secret set` in a project gives it a value of its own. Doctor says this once.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleDrift, ruleClash, ruleInvalid, ruleGlobal, rulePersonalPath, ruleGone, ruleAway, ruleSharedSecret,
		policy.Rule,
	}
}

// SharedSecret is the finding for a secret whose value the named users have in common.
func SharedSecret(name string, users []string) diag.Finding {
	message := fmt.Sprintf("the secret %s has one value for %s, as it had before the upgrade", name, strings.Join(users, " and "))
	return ruleSharedSecret.Finding(nil, message, "to give a project its own, run there: clinectl secret set "+diag.Shell(name))
}
