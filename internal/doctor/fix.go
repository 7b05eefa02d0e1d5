package doctor

import (
	"context"
	"maps"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillops/skillindex"
)

// FixOptions say how the repairs are made.
type FixOptions struct {
	Found    Report // by the examination that came first
	NoVerify bool
	Show     func(Repair)
}

// Fixed is the result of Fix.
type Fixed struct {
	servers.Result
	Repairs []string // their summaries
}

// Fix shows the repairs, asks where it can, checks the servers that they change, and makes them as
// one command. A server that would fare worse gets none of its repairs.
func (d Doctor) Fix(ctx context.Context, manager servers.Manager, opts FixOptions) (Fixed, error) {
	fixed, err := d.fix(ctx, manager, opts)
	if err != nil {
		return Fixed{}, diag.Explained{Err: err, Findings: opts.Found.Findings}
	}
	return fixed, nil
}

func (d Doctor) fix(ctx context.Context, manager servers.Manager, opts FixOptions) (Fixed, error) {
	asker := repairAsker{manager: manager, show: opts.Show, answers: map[string]bool{}}
	accept := func(repair Repair) (bool, error) { return asker.accept(ctx, repair) }
	repairs, err := d.PlanRepairs(ctx, opts.Found, accept)
	if err != nil {
		return Fixed{}, err
	}
	if len(repairs.Repairs) > 0 && !asker.asksEach() { // all have been shown, and one yes covers them
		if _, err := manager.Ask(ctx, servers.Question{Kind: servers.Consent}); err != nil {
			return Fixed{}, err
		}
	}
	plan := d.serverPlan(manager, repairs, opts.NoVerify)
	if err := manager.Check(ctx, plan); err != nil {
		return Fixed{}, err
	}
	if checked := plan; len(checked.Skipped) > 0 {
		d.LeaveAlone = slices.Concat(d.LeaveAlone, checked.SkippedNames())
		if repairs, err = d.PlanRepairs(ctx, opts.Found, accept); err != nil {
			return Fixed{}, err
		}
		plan = d.serverPlan(manager, repairs, opts.NoVerify)
		plan.Checked = checked.Checked
		plan.Skipped = checked.Skipped
	}
	if !manager.DryRun {
		if err := repairs.Tidy(ctx); err != nil {
			return Fixed{}, err
		}
	}
	result, err := manager.Commit(ctx, plan)
	return Fixed{Result: result, Repairs: repairs.Repairs}, err
}

func (d Doctor) serverPlan(manager servers.Manager, repairs Plan, noVerify bool) *servers.Plan {
	request := servers.Request{NoVerify: noVerify, SkipFailing: true, Secrets: manager.NewSecrets()}
	request.Secrets.Values = maps.Clone(repairs.Secrets)
	return manager.PlanChanges(request, skillindex.Follow(d.Env, repairs.Changes))
}

// repairAsker shows each kind of repair once, and remembers the answer.
type repairAsker struct {
	manager servers.Manager
	show    func(Repair)
	answers map[string]bool // by the kind of repair
}

func (a repairAsker) asksEach() bool { return a.manager.MayAgree(servers.Risk) }

func (a repairAsker) accept(ctx context.Context, repair Repair) (bool, error) {
	if answer, asked := a.answers[repair.key()]; asked {
		return answer, nil
	}
	if repair.AskOnly && !a.asksEach() {
		repair.Note = "Left out: it may drop a later edit. " +
			"To decide, run clinectl doctor --fix in a terminal, without --yes."
	}
	a.show(repair)
	answer := !repair.AskOnly
	var err error
	if a.asksEach() {
		answer, err = a.manager.Ask(ctx, servers.Question{Kind: servers.Risk, Text: repair.question()})
	}
	a.answers[repair.key()] = answer
	return answer, err
}
