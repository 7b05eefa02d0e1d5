package servers

import (
	"context"

	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// Undone is the result of Undo.
type Undone struct {
	Result
	Record store.Record
}

// Undo takes back the command with this id, or the last one if id is 0. The servers that change are
// checked, but a fault never stops it: the way back is always open.
func (m Manager) Undo(ctx context.Context, id int, noVerify bool) (Undone, error) {
	var plan *Plan
	prepare := func(reverse []store.Change) ([]store.Change, error) {
		plan = m.PlanChanges(Request{Require: Nothing, NoVerify: noVerify}, scope.IgnoreDerived(m.Env, reverse))
		if err := m.Check(ctx, plan); err != nil {
			return nil, err
		}
		return m.changes(plan), nil
	}
	record, outcome, err := m.Command.Undo(ctx, id, prepare)
	undone := Undone{Result: Result{Outcome: outcome}, Record: record}
	if err != nil || plan == nil {
		return undone, err
	}
	for _, checked := range plan.Checked {
		undone.Findings = append(undone.Findings, checked.Findings...)
	}
	undone.Findings = m.heedConfig(undone.Findings)
	return undone, nil
}
