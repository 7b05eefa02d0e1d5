package doctor

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/store"
)

// Fix shows each repair, asks where it can, and makes the accepted ones as one command. It returns their summaries.
func (d Doctor) Fix(ctx context.Context, manager servers.Manager, found Report, show func(Repair)) ([]string, store.Outcome, error) {
	asksEach := manager.Prompter.CanAsk() && !manager.DryRun
	plan, err := d.PlanRepairs(ctx, found, func(repair Repair) (bool, error) {
		if repair.AskOnly && !asksEach {
			repair.Note = "Left out: it may drop a later edit. To decide, run clinectl doctor --fix in a terminal, without --yes."
		}
		if show(repair); asksEach {
			return manager.Prompter.Confirm(ctx, "Make this repair?", false)
		}
		return !repair.AskOnly, nil
	})
	if err == nil && len(plan.Repairs) > 0 && !asksEach && !manager.DryRun {
		err = manager.Prompter.Consent(ctx, "") // all have been shown, and --yes alone can answer
	}
	if err == nil && !manager.DryRun {
		err = plan.Tidy(ctx)
	}
	if err != nil {
		return nil, store.Outcome{}, diag.Explained{Err: err, Findings: found.Findings}
	}
	pending := manager.NewSecrets()
	pending.Values = plan.Secrets
	written, err := manager.Write(ctx, pending, skillindex.Follow(d.Env, plan.Changes)...)
	return plan.Repairs, written.Outcome, err
}
