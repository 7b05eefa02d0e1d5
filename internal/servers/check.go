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
)

// Checked is what is known about a server before it is saved.
type Checked struct {
	Name     string
	Refused  bool          // it does not meet the requirement, and must not be saved
	Probe    *probe.Result // nil if it was not started
	Findings []diag.Finding
	ByProxy  bool // the person took the offer to run it through the proxy

	require Requirement
	before  *probe.Result // of the entry as it is now; nil unless the two had to be compared
	lost    host.Set      // the hosts on which it works now, and would not after the change
}

// Check starts or dials each entry that the plan changes, as every host would, unless NoVerify.
// A server that fails refuses the whole plan; a sync, and a plan with SkipFailing, go on without it.
func (m Manager) Check(ctx context.Context, plan *Plan) error {
	entries, err := m.changedEntries(plan)
	if err != nil {
		return m.hideInError(plan.Hidden, err)
	}
	m.offerGeneralSecrets(ctx, plan, entries)
	var mustWork []candidate
	for _, entry := range entries {
		if entry.require == Working {
			mustWork = append(mustWork, entry.candidate)
		}
	}
	if err := m.askMissingSecrets(ctx, plan.Secrets, mustWork); err != nil {
		return err
	}
	if plan.Checked, err = m.try(ctx, plan, entries); err != nil {
		return err
	}
	if err := m.offerProxy(ctx, plan); err != nil {
		return err
	}
	if err := m.applyChoices(ctx, plan, entries); err != nil {
		return err
	}
	for _, checked := range plan.Checked {
		m.hideInFindings(plan.Hidden, checked.Findings)
	}
	return m.dealWithFailures(ctx, plan)
}

// try says what would mislead in each entry, and starts those that may be started.
func (m Manager) try(ctx context.Context, plan *Plan, entries []changedEntry) ([]Checked, error) {
	checked := make([]Checked, len(entries))
	var toStart []candidate
	var places []int
	for i, entry := range entries {
		checked[i] = Checked{Name: entry.Name, require: entry.require}
		if entry.require == Working {
			checked[i].Findings = m.advice(entry.candidate)
		}
		starts := !plan.NoVerify && !entry.Disabled && !slices.Contains(plan.awaitingConsent, entry.Name)
		if starts && !entry.mayStart && entry.require == Working {
			return nil, m.MayStart()
		}
		owner := wrap.OwnerOf(entry.Server)
		missing, err := plan.Secrets.Missing(owner, wrap.SecretNames(entry.Server)...)
		if err != nil {
			return nil, err
		}
		if len(missing) > 0 {
			// A dry run asks for no secret, so it cannot hold a missing one against the server.
			refuses := entry.require == Proven || entry.require == Working && !m.DryRun
			unset := plan.Secrets.ExplainMissing(owner, missing...)
			checked[i].addUnset(unset, entry.hosts, starts && refuses)
		} else if starts && entry.mayStart {
			toStart = append(toStart, entry.candidate)
			places = append(places, i)
		}
	}
	for i, result := range m.verifyAll(ctx, toStart, plan.Secrets.Values) {
		checked[places[i]].Probe = &result
	}
	m.startOldEntries(ctx, entries, checked, plan.Secrets.Values)
	for i := range checked {
		checked[i].judge(m.Env.Cline.Absent(), len(entries) > 1)
	}
	return checked, ctx.Err()
}

// startOldEntries starts, as it is now, each server that must fare no worse and has shown a fault.
// Only that tells whether the change is to blame.
func (m Manager) startOldEntries(
	ctx context.Context, entries []changedEntry, checked []Checked, unsaved map[string]string,
) {
	var toStart []candidate
	var places []int
	for i, entry := range entries {
		result := checked[i].Probe
		hasFault := result != nil && len(entry.hosts.Without(result.Where(diag.Yes))) > 0
		isCompared := entry.require == NoWorse || entry.require == Proven
		if hasFault && isCompared && entry.before != nil {
			toStart = append(toStart, *entry.before)
			places = append(places, i)
		}
	}
	for i, result := range m.verifyAll(ctx, toStart, unsaved) {
		checked[places[i]].before = &result
	}
}

func (m Manager) verifyAll(
	ctx context.Context, entries []candidate, unsaved map[string]string,
) []probe.Result {
	if len(entries) == 0 {
		return nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	stop := m.Prompter.Progress("Starting " + strings.Join(names, ", ") + " (a first download can be slow)")
	defer stop()
	return probe.Each(entries, func(entry candidate) probe.Result {
		return m.verify(ctx, entry, unsaved)
	})
}

// verify starts an entry with its login, and with those of the unsaved secrets that are its own.
func (m Manager) verify(ctx context.Context, entry candidate, unsaved map[string]string) probe.Result {
	env, server := wrap.WithUnsavedSecrets(m.Env, entry.Server, unsaved)
	return verifyAfterDownload(ctx, env, server, probe.Options{Hosts: entry.hosts, Login: entry.login, DryRun: m.DryRun})
}

// advice returns what can be said against an entry without starting it.
func (m Manager) advice(entry candidate) []diag.Finding {
	inner := wrap.Inner(entry.Server)
	findings := config.Warnings(inner, config.LintOptions{
		Hosts:   entry.hosts,
		Proxied: wrap.IsWrapped(entry.Server),
		Lookup:  m.Env.Lookup,
	})
	findings = append(findings, probe.ManagedFindings(m.Env, inner, entry.hosts)...)
	for i := range findings {
		findings[i].Server = entry.Name
	}
	return findings
}

func (c *Checked) addUnset(unset *diag.Error, hosts host.Set, refuse bool) {
	message := fmt.Sprintf("%q cannot start: %v", c.Name, unset)
	finding := aboutServer(c.Name, ruleSecretUnset.Finding(hosts.Names(), message, unset.Hint))
	if refuse {
		c.Refused = true
		finding.Severity = diag.SeverityError
	}
	c.Findings = append(c.Findings, finding)
}

// judge holds what the start showed against the requirement. A host that is not installed cannot
// be lost. The faults of a server that is saved all the same become warnings.
func (c *Checked) judge(notInstalled host.Set, amongOthers bool) {
	if c.Probe == nil {
		return
	}
	if c.before != nil {
		c.lost = c.before.Where(diag.Yes).Without(c.Probe.Where(diag.Yes)).Without(notInstalled)
	}
	c.Refused = len(c.lost) > 0 || !c.require.isMetBy(*c.Probe)
	findings := c.Probe.Findings
	if len(c.lost) > 0 { // a fault that the old entry has on other hosts is often the cause
		findings = slices.Concat(c.otherOldFaults(), findings)
	}
	for _, finding := range findings {
		if c.require != Working && !c.Refused && finding.Severity != diag.SeverityError {
			continue // the person did not describe this server, so only its faults are news
		}
		if amongOthers {
			finding.Message = c.Name + ": " + finding.Message
		}
		if finding.Severity == diag.SeverityError && !c.Refused {
			finding.Severity = diag.SeverityWarning
		}
		if c.Refused || !c.hasTopic(topic(finding)) {
			c.Findings = append(c.Findings, finding)
		}
	}
}

// isMetBy reports whether a server meets the part of a requirement that needs no comparison.
func (r Requirement) isMetBy(result probe.Result) bool {
	switch r {
	case Working:
		return !result.WorksNowhere()
	case Proven:
		return !result.Login && len(result.Where(diag.Yes)) > 0
	default:
		return true
	}
}

// otherOldFaults returns the faults that only the start of the old entry showed.
func (c *Checked) otherOldFaults() []diag.Finding {
	return slices.DeleteFunc(slices.Clone(c.before.Findings), func(old diag.Finding) bool {
		sameRule := func(now diag.Finding) bool { return now.Rule == old.Rule }
		return old.Severity != diag.SeverityError || slices.ContainsFunc(c.Probe.Findings, sameRule)
	})
}

func (c *Checked) hasTopic(name string) bool {
	return slices.ContainsFunc(c.Findings, func(known diag.Finding) bool { return topic(known) == name })
}

// topic is a rule's id without its area: settings-unexpanded and server-unexpanded say the same.
func topic(finding diag.Finding) string {
	_, name, _ := strings.Cut(finding.Rule, "-")
	return name
}
