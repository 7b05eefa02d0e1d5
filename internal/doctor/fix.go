package doctor

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillindex"
	"clinectl/internal/store"
)

// Fix shows each repair, asks where it can, and makes the accepted ones as one command. It returns their summaries.
func (d Doctor) Fix(ctx context.Context, road servers.Road, found Report, show func(Repair)) ([]string, store.Outcome, error) {
	asksEach := road.Person.CanAsk() && !road.DryRun
	plan, err := d.PlanRepairs(ctx, found, func(repair Repair) (bool, error) {
		if repair.AskOnly && !asksEach {
			repair.Note = "Left out: it may drop a later edit. To decide, run clinectl doctor --fix in a terminal, without --yes."
		}
		if show(repair); asksEach {
			return road.Person.Confirm(ctx, "Make this repair?", false)
		}
		return !repair.AskOnly, nil
	})
	if err == nil && len(plan.Repairs) > 0 && !asksEach && !road.DryRun {
		err = road.Person.Consent(ctx, "") // all have been shown, and --yes alone can answer
	}
	if err == nil && !road.DryRun {
		err = plan.Tidy(ctx)
	}
	if err != nil {
		return nil, store.Outcome{}, diag.Explained{Err: err, Findings: found.Findings}
	}
	pending := road.NewSecrets()
	pending.Values = plan.Secrets
	written, err := road.Write(ctx, pending, skillindex.Follow(d.Env, plan.Changes)...)
	return plan.Repairs, written.Outcome, err
}
