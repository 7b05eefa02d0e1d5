package doctor

import (
	"context"
	"maps"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillops/skillindex"
)

// FixOptions say how the fixes are made.
type FixOptions struct {
	Found    Report // by the examination that came first
	NoVerify bool
	Show     func(Fix)
}

// Fixed is the result of MakeFixes.
type Fixed struct {
	servers.Result
	Summaries []string
}

// MakeFixes shows the fixes, asks where it can, checks the servers that they change, and makes them as
// one command. A server that would fare worse gets none of its fixes.
func (d Doctor) MakeFixes(ctx context.Context, manager servers.Manager, opts FixOptions) (Fixed, error) {
	fixed, err := d.makeFixes(ctx, manager, opts)
	if err != nil {
		return Fixed{}, diag.Explained{Err: err, Findings: opts.Found.Findings}
	}
	return fixed, nil
}

func (d Doctor) makeFixes(ctx context.Context, manager servers.Manager, opts FixOptions) (Fixed, error) {
	asker := fixAsker{manager: manager, show: opts.Show, answers: map[string]bool{}}
	check := CheckOptions{Found: opts.Found, Request: servers.Request{NoVerify: opts.NoVerify}}
	check.Accept = func(fix Fix) (bool, error) { return asker.accept(ctx, fix) }
	if !asker.asksEach() { // all are shown first, and one yes covers them
		check.Request.Questions = []servers.Question{{Kind: servers.Consent}}
	}
	fixes, plan, err := d.CheckFixes(ctx, manager, check)
	if err != nil {
		return Fixed{}, err
	}
	if !manager.DryRun {
		if err := fixes.Tidy(ctx); err != nil {
			return Fixed{}, err
		}
	}
	result, err := manager.Commit(ctx, plan)
	return Fixed{Result: result, Summaries: fixes.Summaries}, err
}

// CheckOptions say which fixes are planned, and how they are checked.
type CheckOptions struct {
	Found   Report          // what --verify saw, if anything
	Request servers.Request // its questions are asked if there is a fix
	Accept  func(Fix) (bool, error)
	// Restart is called before Accept gets the fixes again, without those of a server that has
	// failed the check. It may be nil.
	Restart func()
}

// CheckFixes plans the accepted fixes, and checks the servers that they change. It writes nothing.
func (d Doctor) CheckFixes(
	ctx context.Context, manager servers.Manager, opts CheckOptions,
) (ChosenFixes, *servers.Plan, error) {
	fixes, err := d.ChooseFixes(ctx, opts.Found, opts.Accept)
	if err != nil {
		return ChosenFixes{}, nil, err
	}
	for _, question := range opts.Request.Questions {
		if len(fixes.Summaries) == 0 {
			break
		}
		if _, err := manager.Ask(ctx, question); err != nil {
			return ChosenFixes{}, nil, err
		}
	}
	checked := d.serverPlan(manager, fixes, opts.Request)
	if err := manager.Check(ctx, checked); err != nil || len(checked.Skipped) == 0 {
		return fixes, checked, err
	}
	if opts.Restart != nil {
		opts.Restart()
	}
	d.leaveAlone = checked.SkippedNames()
	if fixes, err = d.ChooseFixes(ctx, opts.Found, opts.Accept); err != nil {
		return ChosenFixes{}, nil, err
	}
	plan := d.serverPlan(manager, fixes, opts.Request)
	plan.TakeCheckOf(checked)
	return fixes, plan, nil
}

func (d Doctor) serverPlan(manager servers.Manager, fixes ChosenFixes, request servers.Request) *servers.Plan {
	request.Questions = nil
	request.SkipFailing = true
	request.Secrets = manager.NewSecrets()
	request.Secrets.Values = maps.Clone(fixes.Secrets)
	return manager.PlanChanges(request, skillindex.Follow(d.Env, fixes.Changes))
}

// fixAsker shows each kind of fix once, and remembers the answer.
type fixAsker struct {
	manager servers.Manager
	show    func(Fix)
	answers map[string]bool // by the kind of fix
}

func (a fixAsker) asksEach() bool { return a.manager.MayAgree(servers.Risk) }

func (a fixAsker) accept(ctx context.Context, fix Fix) (bool, error) {
	if answer, asked := a.answers[fix.key()]; asked {
		return answer, nil
	}
	if fix.AskOnly && !a.asksEach() {
		fix.Note = "Left out: it may drop a later edit. " +
			"To decide, run clinectl doctor --fix in a terminal, without --yes."
	}
	a.show(fix)
	answer := !fix.AskOnly
	var err error
	if a.asksEach() {
		answer, err = a.manager.Ask(ctx, servers.Question{Kind: servers.Risk, Text: fix.question()})
	}
	a.answers[fix.key()] = answer
	return answer, err
}
