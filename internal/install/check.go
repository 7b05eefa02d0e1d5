package install

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/host"
	"clinectl/internal/probe"
	"clinectl/internal/secrets"
	"clinectl/internal/wrap"
	"clinectl/platform"
)

var ruleSecretUnset = diag.Rule{
	ID: "server-secret-unset", Severity: diag.SeverityWarning,
	Summary:     "A server was saved that refers to a secret with no value",
	Explanation: "The proxy refuses to start the server until the secret is set with `clinectl secret set`. Secrets are never shared through a project: each person sets their own.",
}

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleSecretUnset, ruleManaged} }

// Checked is what is known about a server before it is saved.
type Checked struct {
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
		checked[i].Findings = advice(env, entry, hosts, missing)
		if verify && !entry.Disabled && len(missing) == 0 {
			toStart, started = append(toStart, entry), append(started, &checked[i])
		}
	}
	if len(toStart) == 0 {
		return checked, nil
	}
	for i, result := range probe.VerifyAll(ctx, env, toStart, probe.Options{Hosts: hosts}) {
		started[i].add(result)
	}
	return checked, ctx.Err()
}

func (c *Checked) add(result probe.Result) {
	c.Probe, c.Refused = &result, result.WorksNowhere()
	for _, finding := range result.Findings {
		if finding.Severity == diag.SeverityError && !c.Refused {
			finding.Severity = diag.SeverityWarning
		}
		if !slices.ContainsFunc(c.Findings, func(known diag.Finding) bool { return known.Rule == finding.Rule }) || c.Refused {
			c.Findings = append(c.Findings, finding)
		}
	}
}

func missingSecrets(env platform.Env, entry config.Server) ([]string, error) {
	names := wrap.SecretNames(entry)
	if len(names) == 0 {
		return nil, nil
	}
	return secrets.Store{Env: env}.Missing(names...)
}

func advice(env platform.Env, entry config.Server, hosts host.Set, missing []string) []diag.Finding {
	inner := wrap.Inner(entry)
	findings := config.Warnings(inner, config.LintOptions{Hosts: hosts, Proxied: wrap.IsWrapped(entry), Lookup: env.Lookup})
	findings = append(findings, managedFindings(env, inner, hosts)...)
	if len(missing) > 0 {
		unset := secrets.NotSet(missing...)
		findings = append(findings, ruleSecretUnset.Finding(hosts.Names(), unset.Error(), unset.Hint))
	}
	for i := range findings {
		findings[i].Server = entry.Name
	}
	return findings
}
