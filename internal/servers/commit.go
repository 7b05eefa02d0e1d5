package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// Result is what a command changed, or under a dry run would change.
type Result struct {
	store.Outcome
	Findings []diag.Finding
	Verified []Verified       // the new or newly described servers that were started
	Skipped  []string         // the servers that failed the check, and stay as they are
	Stored   []secrets.Stored // the secrets that got a value
	Failed   bool             // the answer is no, though something may have been saved
}

// Verified is what starting a server showed, and what its tools add to each request.
type Verified struct {
	probe.Result
	Cost Cost
}

// Commit writes a plan and its secrets as one command.
// The findings say what keeps a host from seeing the result.
func (m Manager) Commit(ctx context.Context, plan *Plan) (Result, error) {
	m.Args = slices.Clone(m.Args)
	for i, arg := range m.Args {
		m.Args[i] = masker(plan.Hidden)(arg)
	}
	if err := m.claimSecrets(ctx, plan); err != nil {
		return Result{}, err
	}
	changes := m.changes(plan)
	if plan.files[0].Target != "" { // Cline does not read another --file, so its servers are others
		changes = append(changes, m.acceptTools(plan)...)
	}
	agreesToPlugin := plan.MayScope != nil && *plan.MayScope && !scope.IsSetUp(m.Env)
	result, err := m.write(ctx, plan.Secrets, changes)
	if err != nil {
		return Result{}, err
	}
	m.forgetRemovedLogins(ctx, plan)
	if agreesToPlugin {
		m.installCompanion(ctx)
	}
	after := plan.files.After(result.Changes)
	for name, toolList := range plan.toolLists() {
		entry, _ := after.Entry(name)
		m.Remember(entry, toolList)
	}
	m.sayKeptOptions(plan)
	m.reportCheck(plan, after, &result)
	if plan.ofWholeFiles { // its maker examines the files by itself
		result.Findings = m.heedConfig(result.Findings)
		return result, nil
	}
	m.reportLoading(plan, after, &result)
	result.Findings = append(result.Findings, plan.sideEffects(after)...)
	if plan.sync != nil {
		plan.sync.report(plan, &result)
	}
	result.Findings = diag.List(result.Findings)
	m.hideInFindings(plan.Hidden, result.Findings)
	m.hideInDiffs(plan.Hidden, result.Changes)
	return result, nil
}

// reportCheck adds what the check found to the result.
func (m Manager) reportCheck(plan *Plan, after live.Files, result *Result) {
	result.Skipped = plan.SkippedNames()
	for _, skipped := range plan.Skipped {
		result.Findings = append(result.Findings, skipped.whySkipped()...)
	}
	for _, checked := range plan.Checked {
		result.Findings = append(result.Findings, checked.Findings...)
		result.Failed = result.Failed || checked.Refused
		if checked.Probe == nil {
			continue
		}
		entry, _ := after.Entry(checked.Name)
		if entry.Proxy.LockTools && !m.DryRun { // the lock has outlived this change
			result.Findings = append(result.Findings, ChangedTools(m.Env, after, *checked.Probe)...)
		}
		if checked.require != Working {
			continue
		}
		verified := Verified{Result: *checked.Probe}
		if verified.ToolList != nil {
			verified.Cost = CostOf(entry, verified.ToolList.Tools)
		}
		result.Verified = append(result.Verified, verified)
	}
}

// reportLoading adds whatever keeps a host from loading what was saved.
func (m Manager) reportLoading(plan *Plan, after live.Files, result *Result) {
	result.Findings = append(result.Findings, m.scopeNotes(plan, after)...)
	result.Findings = append(result.Findings, blocked(after, m.Env.Lookup, plan.adds)...)
	if len(result.Changes) > 0 && !m.isNarrowed() {
		result.Findings = append(result.Findings, live.Unseen(m.Env)...)
	}
	result.Findings = m.heedConfig(result.Findings)
	for _, finding := range result.Findings {
		if live.IsBlocked(finding) && finding.Severity == diag.SeverityError {
			result.Failed = true
		}
	}
}

// unchanged is the result of a command that had no file to write.
func (m Manager) unchanged() Result { return Result{Outcome: store.Outcome{DryRun: m.DryRun}} }

// write stores the secrets and makes the changes, or does neither.
func (m Manager) write(
	ctx context.Context, pending *secrets.Batch, changes []store.Change,
) (result Result, err error) {
	result.Stored, err = pending.Commit(ctx, func(owners ...store.Change) (err error) {
		m.historyMasker().learn(pending.ByID)
		result.Outcome, err = m.Apply(ctx, slices.Concat(owners, changes)...)
		return err
	})
	if len(result.Stored) > 0 {
		m.maskRecords(ctx, pending.ByID)
	}
	for _, secret := range result.Stored {
		switch place := pending.Store.Describe(secret.Backend); {
		case m.DryRun:
			m.say("Would store the secret %s in %s.", secret.Name, place)
		case secret.Replaced:
			m.say("Replaced the secret %s in %s. Undo brings the old value back.", secret.Name, place)
		default:
			m.say("Stored the secret %s in %s.", secret.Name, place)
		}
	}
	return result, err
}

// blocked names the entries that make a host refuse a file. For a new server that no host will load they are errors: saved is not loaded.
func blocked(after live.Files, lookup config.Lookup, adds bool) []diag.Finding {
	findings := after.Blocked(lookup)
	if adds && !slices.ContainsFunc(after, func(file live.File) bool { return len(file.Loading(findings)) > 0 }) {
		for i := range findings {
			findings[i].Severity = diag.SeverityError
		}
	}
	return findings
}

// heedConfig applies the project's clinectl.yaml. One that cannot be read changes nothing here; lint and doctor report it.
func (m Manager) heedConfig(findings []diag.Finding) []diag.Finding {
	if len(findings) == 0 {
		return findings
	}
	decided, err := m.Config()
	if err != nil {
		return findings
	}
	return decided.Filter(findings)
}

// sideEffects warns of what the plan did to an entry beyond what was asked.
func (plan *Plan) sideEffects(after live.Files) (findings []diag.Finding) {
	edited := map[string]Edit{}
	for _, edit := range plan.Edits {
		edited[edit.Name] = edit
		if edit.remove {
			findings = append(findings, plan.records.Returning(plan.files, edit.Name)...)
		}
	}
	synced := plan.sync.readyNames()
	for _, name := range plan.files.Names() {
		edit, touched := edited[name]
		if !touched && !synced[name] || len(after.Holding(name)) == 0 {
			continue
		}
		holder := plan.files.Holding(name)[0]
		was, _ := holder.Doc.Lookup(name)
		now, _ := after.Find(name)
		findings = append(findings, loginDropped(was, now)...)
		if edit.change != nil {
			findings = append(findings, plan.records.Detached(holder.SettingsFile, was, now)...)
		}
	}
	return findings
}

func loginDropped(was, now config.Entry) []diag.Finding {
	before, _ := live.Decode(was) // a damaged description has no login to lose
	after, _ := live.Decode(now)
	if !before.IsLoggedIn() || after.IsLoggedIn() || before.SharesLogin(after.Server) {
		return nil
	}
	message := fmt.Sprintf("%q no longer contacts %s, so its OAuth login for that origin was dropped", was.Name, config.Origin(before.URL))
	return []diag.Finding{aboutServer(was.Name, ruleLoginMoved.Finding(nil, message, "log in again, or take it back with: clinectl undo"))}
}
