// Package policy judges a repository's servers by what its team allows them to run or contact. It starts and fetches nothing.
package policy

import (
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// Rule is the rule of a breach.
var Rule = diag.Rule{
	ID: "project-policy", Severity: diag.SeverityError,
	Summary: "A project's server breaks the policy in .cline/clinectl.yaml",
	Explanation: "`servers.allow` names what the repository's servers may run or contact, and `servers.pinned` asks for exact versions. " +
		"What clinectl cannot read is not allowed. `lint` fails on a breach, and `mcp sync` leaves the server out.",
}

// Policy is the servers section of clinectl.yaml. The zero value allows everything.
type Policy struct {
	Pinned bool
	Allow  []Pattern // nil allows all; an empty list, nothing
}

// Check returns a finding for each way in which a server, as the project's file has it, breaks the policy.
func (p Policy) Check(server config.Server) []diag.Finding {
	if !p.Pinned && p.Allow == nil {
		return nil
	}
	if server.Command == "" && server.URL == "" {
		return nil
	}
	j := judgement{Policy: p, server: server}
	if server.Type == config.Stdio {
		j.checkCommand(server.Launch())
	} else {
		j.checkAddress(server.URL)
	}
	return j.findings
}

// judgement collects the breaches of one server.
type judgement struct {
	Policy
	server   config.Server
	findings []diag.Finding
}

// breach reports what is wrong with a subject: a package, a path, an option or the like.
// The texts quote the entry, so its credentials are masked.
func (j *judgement) breach(subject, cause, hint string) {
	message := fmt.Sprintf("server %q breaks the policy: %s", j.server.Name, redact.Text(cause))
	finding := Rule.Finding(nil, message, redact.Text(hint))
	finding.Server = j.server.Name
	finding.Subject = redact.Text(subject)
	j.findings = append(j.findings, finding)
}

// allows reports whether a pattern of this kind matches one of the spellings of a name.
func (j *judgement) allows(kind string, spellings ...string) bool {
	return slices.ContainsFunc(j.Allow, func(pattern Pattern) bool {
		return pattern.kind == kind && slices.ContainsFunc(spellings, pattern.matches)
	})
}

// require reports a name that no pattern allows in any of its spellings.
func (j *judgement) require(kind, verb string, spellings ...string) {
	if j.Allow == nil || j.allows(kind, spellings...) {
		return
	}
	j.refuseName(kind, verb, spellings[0])
}

func (j *judgement) refuseName(kind, verb, name string) {
	cause := fmt.Sprintf("it %s %s, which is not allowed", verb, name)
	j.breach(kind+":"+name, cause, "remove it, or "+allowHint(kind, name))
}

func allowHint(kind, name string) string {
	return fmt.Sprintf("add %q to servers.allow", kind+":"+name)
}

func (j *judgement) checkAddress(address string) {
	matches := func(pattern Pattern) bool { return pattern.matchesURL(address) }
	if j.Allow == nil || slices.ContainsFunc(j.Allow, matches) {
		return
	}
	cause := fmt.Sprintf("it contacts %s, which is not allowed", redact.URL(address))
	j.breach(redact.URL(address), cause, "remove it, or add a pattern for that URL to servers.allow")
}
