package doctor

import (
	"context"
	"maps"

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
	check := CheckOptions{Found: opts.Found, Request: servers.Request{NoVerify: opts.NoVerify}}
	check.Accept = func(repair Repair) (bool, error) { return asker.accept(ctx, repair) }
	if !asker.asksEach() { // all are shown first, and one yes covers them
		check.Request.Questions = []servers.Question{{Kind: servers.Consent}}
	}
	repairs, plan, err := d.CheckRepairs(ctx, manager, check)
	if err != nil {
		return Fixed{}, err
	}
	if !manager.DryRun {
		if err := repairs.Tidy(ctx); err != nil {
			return Fixed{}, err
		}
	}
	result, err := manager.Commit(ctx, plan)
	return Fixed{Result: result, Repairs: repairs.Repairs}, err
}

// CheckOptions say which repairs are planned, and how they are checked.
type CheckOptions struct {
	Found   Report          // what --verify saw, if anything
	Request servers.Request // its questions are asked if there is a repair
	Accept  func(Repair) (bool, error)
	// Restart is called before Accept gets the repairs again, without those of a server that has
	// failed the check. It may be nil.
	Restart func()
}

// CheckRepairs plans the accepted repairs, and checks the servers that they change. It writes nothing.
func (d Doctor) CheckRepairs(
	ctx context.Context, manager servers.Manager, opts CheckOptions,
) (Plan, *servers.Plan, error) {
	repairs, err := d.PlanRepairs(ctx, opts.Found, opts.Accept)
	if err != nil {
		return Plan{}, nil, err
	}
	for _, question := range opts.Request.Questions {
		if len(repairs.Repairs) == 0 {
			break
		}
		if _, err := manager.Ask(ctx, question); err != nil {
			return Plan{}, nil, err
		}
	}
	checked := d.serverPlan(manager, repairs, opts.Request)
	if err := manager.Check(ctx, checked); err != nil || len(checked.Skipped) == 0 {
		return repairs, checked, err
	}
	if opts.Restart != nil {
		opts.Restart()
	}
	d.leaveAlone = checked.SkippedNames()
	if repairs, err = d.PlanRepairs(ctx, opts.Found, opts.Accept); err != nil {
		return Plan{}, nil, err
	}
	plan := d.serverPlan(manager, repairs, opts.Request)
	plan.TakeCheckOf(checked)
	return repairs, plan, nil
}

func (d Doctor) serverPlan(manager servers.Manager, repairs Plan, request servers.Request) *servers.Plan {
	request.Questions = nil
	request.SkipFailing = true
	request.Secrets = manager.NewSecrets()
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
