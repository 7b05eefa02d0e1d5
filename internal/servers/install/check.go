package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/wrap"
	"clinectl/platform"
)

var ruleSecretUnset = diag.Rule{
	ID: "server-secret-unset", Severity: diag.SeverityWarning,
	Summary:     "A server refers to a secret with no value",
	Explanation: "The proxy refuses to start the server until the secret is set with `clinectl secret set`. Secrets are never shared through a project: each person sets their own.",
}

var ruleLoginMoved = diag.Rule{
	ID: "server-login-moved", Severity: diag.SeverityWarning,
	Summary:     "An entry's OAuth login now goes to another origin",
	Explanation: "`mcp set` keeps an entry's `oauth` field, and Cline sends its tokens to whatever URL the entry has. `mcp add --force` drops the login when the URL changes.",
}

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleSecretUnset, ruleLoginMoved} }

// IsSecretUnset reports whether a finding says that a server's secret has no value.
func IsSecretUnset(finding diag.Finding) bool { return finding.Rule == ruleSecretUnset.ID }

// Checked is what is known about a server before it is saved.
type Checked struct {
	Name     string
	Refused  bool          // it works on no host, and must not be saved
	Probe    *probe.Result // nil if it was not started
	Findings []diag.Finding
}

// Check says what would mislead in each entry and, with verify, starts or dials it.
// A fault on some hosts only is a warning: the server is still of use.
func Check(ctx context.Context, env platform.Env, entries []config.Server, hosts host.Set, verify bool) ([]Checked, error) {
	checked := make([]Checked, len(entries))
	var toStart []config.Server
	var started []*Checked
	for i, entry := range entries {
		missing, err := missingSecrets(env, entry)
		if err != nil {
			return nil, err
		}
		checked[i] = Checked{Name: entry.Name, Findings: advice(env, entry, hosts)}
		switch starts := verify && !entry.Disabled; {
		case len(missing) > 0:
			checked[i].lacks(missing, hosts, starts)
		case starts:
			toStart, started = append(toStart, entry), append(started, &checked[i])
		}
	}
	if len(toStart) == 0 {
		return checked, nil
	}
	for i, result := range probe.VerifyAll(ctx, env, toStart, probe.Options{Hosts: hosts}) {
		started[i].add(result, len(entries) > 1)
	}
	return checked, ctx.Err()
}

func (c *Checked) lacks(missing []string, hosts host.Set, refuse bool) {
	unset := secrets.NotSet(missing...)
	finding := ruleSecretUnset.Finding(hosts.Names(), fmt.Sprintf("%q cannot start: %v", c.Name, unset), unset.Hint)
	if finding.Server, c.Refused = c.Name, refuse; refuse {
		finding.Severity = diag.SeverityError
	}
	c.Findings = append(c.Findings, finding)
}

// LoginMoved warns when an edit points an entry that holds a login at another server.
func LoginMoved(before, after config.Entry) []diag.Finding {
	from, to := config.Origin(before.Server().URL), config.Origin(after.Server().URL)
	if from == to || after.Server().URL == "" || !config.Field(config.Field(after.Value, "oauth"), "tokens").Exists() {
		return nil
	}
	finding := ruleLoginMoved.Finding(host.SDK.Names(), fmt.Sprintf("%q keeps its OAuth login for %s, and Cline will send those tokens to %s", after.Name, from, to),
		"if that is another service, drop the login by adding it afresh: clinectl mcp add --force "+diag.Shell(after.Name)+" URL")
	finding.Server = after.Name
	return []diag.Finding{finding}
}

func (c *Checked) add(result probe.Result, amongOthers bool) {
	c.Probe, c.Refused = &result, result.WorksNowhere()
	for _, finding := range result.Findings {
		if amongOthers {
			finding.Message = c.Name + ": " + finding.Message
		}
		if finding.Severity == diag.SeverityError && !c.Refused {
			finding.Severity = diag.SeverityWarning
		}
		if !slices.ContainsFunc(c.Findings, func(known diag.Finding) bool { return topic(known) == topic(finding) }) || c.Refused {
			c.Findings = append(c.Findings, finding)
		}
	}
}

// topic is a rule's id without its area: settings-unexpanded and server-unexpanded say the same.
func topic(finding diag.Finding) string {
	_, name, _ := strings.Cut(finding.Rule, "-")
	return name
}

func missingSecrets(env platform.Env, entry config.Server) ([]string, error) {
	names := wrap.SecretNames(entry)
	if len(names) == 0 {
		return nil, nil
	}
	return secrets.Store{Env: env}.Missing(names...)
}

func advice(env platform.Env, entry config.Server, hosts host.Set) []diag.Finding {
	inner := wrap.Inner(entry)
	findings := config.Warnings(inner, config.LintOptions{Hosts: hosts, Proxied: wrap.IsWrapped(entry), Lookup: env.Lookup})
	findings = append(findings, probe.ManagedFindings(env, inner, hosts)...)
	for i := range findings {
		findings[i].Server = entry.Name
	}
	return findings
}
