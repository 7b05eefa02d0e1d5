package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/project"
)

// dealWithFailures refuses the plan, or takes the servers that failed the check out of it.
func (m Manager) dealWithFailures(ctx context.Context, plan *Plan) error {
	failed := map[string]bool{}
	for _, checked := range plan.Checked {
		if checked.Refused {
			failed[checked.Name] = true
		}
	}
	switch {
	case plan.sync != nil && len(plan.Edits) == 0 && !plan.SkipFailing:
		plan.syncWithout(failed)
		return nil
	case len(failed) == 0:
		return nil
	case plan.SkipFailing && plan.ofWholeFiles && plan.earlier == nil: // only its maker can plan again
		plan.setAside(failed)
		return nil
	case plan.SkipFailing:
		return m.planWithout(ctx, plan, failed)
	}
	return refusal(plan.Checked)
}

func refusal(all []Checked) error {
	var reasons []string
	var unusable []string
	var findings []diag.Finding
	for _, checked := range all {
		if !checked.Refused {
			continue
		}
		findings = append(findings, checked.Findings...)
		if len(checked.lost) > 0 {
			reasons = append(reasons, checked.wouldBreak())
		} else {
			unusable = append(unusable, checked.Name)
		}
	}
	if len(unusable) > 0 {
		reasons = append(reasons, "Cline cannot use "+strings.Join(unusable, " or ")+" on any host")
	}
	hint := "repair the cause, or save it unchecked with --no-verify"
	if slices.ContainsFunc(findings, proxyRepairs) {
		hint = "repair the cause, or run the command again with --yes to have the proxy do so"
	}
	refused := diag.Refuse("%s; nothing was written", strings.Join(reasons, "; "))
	return diag.Explained{Err: refused.WithHint("%s", hint), Findings: findings}
}

func (c *Checked) wouldBreak() string {
	return fmt.Sprintf("%s works now, and after this change it would not work on %s", c.Name, c.lost)
}

// syncWithout leaves the failed servers out of a sync, with the secrets that only they need.
func (plan *Plan) syncWithout(failed map[string]bool) {
	plan.sync.ready = slices.DeleteFunc(plan.sync.ready, func(it project.Item) bool {
		return failed[it.Name]
	})
	needed := slices.Clone(plan.logins)
	for _, it := range plan.sync.all {
		if !failed[it.Name] {
			needed = append(needed, wrap.SecretNames(it.Server)...)
		}
	}
	plan.Secrets.Keep(needed)
}

// planWithout plans the request again without the edits of some servers.
// What the check has found out about the others stays.
func (m Manager) planWithout(ctx context.Context, plan *Plan, left map[string]bool) error {
	request := plan.request
	request.MayScope = plan.MayScope
	request.Edits = slices.DeleteFunc(slices.Clone(request.Edits), func(edit Edit) bool {
		isSwitch := edit.enables || edit.disables // it is never what has failed
		return left[edit.Name] && !isSwitch
	})
	var rest *Plan
	var err error
	if plan.earlier != nil {
		rest, err = m.Then(plan.earlier, request)
	} else {
		rest, err = m.Plan(ctx, request)
	}
	if err != nil {
		return err
	}
	plan.setAside(left)
	rest.TakeCheckOf(plan)
	*plan = *rest
	return m.dropUnusedSecrets(plan)
}

// TakeCheckOf gives a plan what the check found in an earlier form of it.
func (plan *Plan) TakeCheckOf(checked *Plan) {
	plan.Checked = checked.Checked
	plan.Skipped = checked.Skipped
	plan.awaitingConsent = checked.awaitingConsent
}

// setAside moves the named servers from Checked to Skipped.
func (plan *Plan) setAside(names map[string]bool) {
	var passed []Checked
	for _, checked := range plan.Checked {
		if names[checked.Name] {
			plan.Skipped = append(plan.Skipped, checked)
		} else {
			passed = append(passed, checked)
		}
	}
	plan.Checked = passed
}

// dropUnusedSecrets keeps the plan from storing a value to which no entry will refer.
func (m Manager) dropUnusedSecrets(plan *Plan) error {
	after, err := m.foresee(plan)
	if err != nil {
		return err
	}
	var used []string
	for _, file := range after {
		for _, entry := range file.Whole.Entries {
			spec, _, _ := wrap.Read(entry.Server()) // a damaged description names no secret
			used = append(used, spec.Secrets()...)
		}
	}
	plan.Secrets.Keep(used)
	return nil
}

// Left is a server that stays as it is, and why.
type Left struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Hint   string `json:"hint,omitempty"`
}

// WhyLeft says in one sentence why a server failed the check.
func (c *Checked) WhyLeft() Left {
	name := diag.Shell(c.Name)
	left := Left{Name: c.Name, Reason: "it does not work now", Hint: "see why with: clinectl mcp verify " + name}
	switch {
	case c.Probe != nil && c.Probe.Login:
		left.Reason = "it waits for a login"
		left.Hint = "log in with clinectl mcp login " + name + ", then run clinectl setup again"
		return left
	case len(c.lost) > 0:
		left.Reason = fmt.Sprintf("it works now, and would no longer work on %s", c.lost)
		left.Hint = ""
	case c.before == nil && c.require == Working:
		left.Hint = "see why with: clinectl mcp import CLIENT --only " + name
	}
	findings := c.Findings
	if c.before != nil && c.before.WorksNowhere() { // the proxy would only repeat the cause
		findings = c.before.Findings
	}
	isError := func(f diag.Finding) bool { return f.Severity == diag.SeverityError }
	if i := slices.IndexFunc(findings, isError); i >= 0 {
		cause, _, _ := strings.Cut(strings.TrimPrefix(findings[i].Message, c.Name+": "), "\n")
		left.Reason += ": " + cause
	}
	return left
}

// whySkipped returns the findings that say why a server stays as it is.
func (c *Checked) whySkipped() []diag.Finding {
	message := c.Name + " was left out, because Cline could not use it on any host"
	if len(c.lost) > 0 {
		message = c.wouldBreak() + ", so it stays as it is"
	}
	findings := []diag.Finding{aboutServer(c.Name, ruleLeftAsItIs.Finding(c.lost.Names(), message, ""))}
	for _, cause := range c.Findings {
		if cause.Severity == diag.SeverityError {
			cause.Severity = diag.SeverityWarning
			findings = append(findings, cause)
		}
	}
	return findings
}
