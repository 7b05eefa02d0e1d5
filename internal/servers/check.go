package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// Checked is what is known about a server before it is saved.
type Checked struct {
	Name     string
	Refused  bool          // it works on no host, and must not be saved
	Probe    *probe.Result // nil if it was not started
	Findings []diag.Finding
}

// candidate is an entry as a plan would save it.
type candidate struct {
	config.Server // as Cline reads it, so a wrapped one starts the proxy
	login         config.Login
	hosts         host.Set
}

// Check says what would mislead in each entry that the plan saves and, unless NoVerify, starts or dials it.
// A server that works on no host refuses the plan; a sync goes on without it.
func (m Manager) Check(ctx context.Context, plan *Plan) error {
	entries, err := m.candidates(plan, plan.toCheck)
	if err == nil {
		err = m.askMissingSecrets(ctx, plan.Secrets, entries)
	}
	if err == nil {
		plan.Checked, err = m.try(ctx, plan, entries)
	}
	if err == nil {
		err = m.offerProxy(ctx, plan)
	}
	if err != nil {
		return err
	}
	for _, checked := range plan.Checked {
		m.hideInFindings(plan.Hidden, checked.Findings)
	}
	if plan.sync == nil || len(plan.Edits) > 0 {
		return refusal(plan.Checked)
	}
	plan.leaveOutRefused()
	return nil
}

// candidates returns the named entries as the plan would leave them.
func (m Manager) candidates(plan *Plan, names []string) ([]candidate, error) {
	if len(names) == 0 {
		return nil, nil
	}
	after, err := m.foresee(plan)
	if err != nil {
		return nil, err
	}
	entries := make([]candidate, len(names))
	for i, name := range names {
		entries[i] = m.candidateIn(ownFiles(after, plan.Scope), name)
	}
	return entries, nil
}

// candidateIn takes the first copy of an entry, which speaks only for the hosts whose copy is the same.
func (m Manager) candidateIn(files live.Files, name string) (c candidate) {
	for i, file := range files.Holding(name) {
		entry, _ := file.Doc.Lookup(name)
		if i == 0 {
			c.Server, c.login = file.AsStarted(m.Env, entry.Server()), entry.Login()
		}
		if i == 0 || entry.Server().SameLaunch(c.Server) {
			c.hosts = c.hosts.Union(file.Hosts)
		}
	}
	return c
}

func (m Manager) try(ctx context.Context, plan *Plan, entries []candidate) ([]Checked, error) {
	checked := make([]Checked, len(entries))
	var toStart []candidate
	var places []int
	for i, entry := range entries {
		missing, err := plan.Secrets.Missing(wrap.SecretNames(entry.Server)...)
		if err != nil {
			return nil, err
		}
		checked[i] = Checked{Name: entry.Name, Findings: m.advice(entry)}
		switch starts := !plan.NoVerify && !entry.Disabled; {
		case len(missing) > 0:
			checked[i].lacks(missing, entry.hosts, starts && !m.DryRun) // a dry run asks for no secret
		case starts:
			toStart, places = append(toStart, entry), append(places, i)
		}
	}
	for i, result := range m.verifyAll(ctx, toStart, plan.Secrets.Values) {
		checked[places[i]].add(result, len(entries) > 1)
	}
	return checked, ctx.Err()
}

func (m Manager) verifyAll(ctx context.Context, entries []candidate, pending map[string]string) []probe.Result {
	if len(entries) == 0 {
		return nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	defer m.Prompter.Progress("Starting " + strings.Join(names, ", ") + " (a first download can be slow)")()
	return probe.Each(entries, func(entry candidate) probe.Result { return m.verify(ctx, entry, pending) })
}

// verify starts an entry with its login, and with those of the secrets not stored yet that are its own.
func (m Manager) verify(ctx context.Context, entry candidate, pending map[string]string) probe.Result {
	env, server := wrap.Lend(m.Env, entry.Server, pending)
	return probe.Verify(ctx, env, server, probe.Options{Hosts: entry.hosts, Login: entry.login})
}

func (m Manager) advice(entry candidate) []diag.Finding {
	inner := wrap.Inner(entry.Server)
	findings := config.Warnings(inner, config.LintOptions{Hosts: entry.hosts, Proxied: wrap.IsWrapped(entry.Server), Lookup: m.Env.Lookup})
	findings = append(findings, probe.ManagedFindings(m.Env, inner, entry.hosts)...)
	for i := range findings {
		findings[i].Server = entry.Name
	}
	return findings
}

func (c *Checked) lacks(missing []string, hosts host.Set, refuse bool) {
	finding := secretsUnset(c.Name, missing, hosts)
	if c.Refused = refuse; refuse {
		finding.Severity = diag.SeverityError
	}
	c.Findings = append(c.Findings, finding)
}

func secretsUnset(name string, missing []string, hosts host.Set) diag.Finding {
	unset := secrets.NotSet(missing...)
	return aboutServer(name, ruleSecretUnset.Finding(hosts.Names(), fmt.Sprintf("%q cannot start: %v", name, unset), unset.Hint))
}

// add takes in what a start showed. A fault on some hosts only is a warning: the server is still of use.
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

func refusal(all []Checked) error {
	var names []string
	var findings []diag.Finding
	for _, checked := range all {
		if checked.Refused {
			names, findings = append(names, checked.Name), append(findings, checked.Findings...)
		}
	}
	if names == nil {
		return nil
	}
	hint := "mend the cause, or save it unchecked with --no-verify"
	if slices.ContainsFunc(findings, proxyMends) {
		hint = "mend the cause, or run the command again with --yes to have the proxy do so"
	}
	refused := diag.Refuse("Cline cannot use %s on any host; nothing was written", strings.Join(names, " or "))
	return diag.Explained{Err: refused.WithHint("%s", hint), Findings: findings}
}

func (plan *Plan) leaveOutRefused() {
	refused := map[string]bool{}
	for _, checked := range plan.Checked {
		refused[checked.Name] = checked.Refused
	}
	plan.sync.ready = slices.DeleteFunc(plan.sync.ready, func(it project.Item) bool { return refused[it.Name] })
	needed := slices.Clone(plan.logins)
	for _, it := range plan.sync.ready {
		needed = append(needed, wrap.SecretNames(it.Server)...)
	}
	plan.Secrets.Keep(needed)
}
