package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// Store applies changes and remembers them.
type Store struct {
	Dir    string // clinectl's state folder
	Reveal bool   // show credentials in diffs
}

// Preview returns what Apply would do now, with diffs. It writes nothing.
func (s Store) Preview(changes ...Change) ([]Result, error) {
	steps, err := plan(changes)
	if err != nil {
		return []Result{}, err
	}
	return results(steps, func(st step) string { return st.diff(s.Reveal) }), nil
}

// Apply makes the changes as one undoable command, or none of them if an edit refuses. Command is
// the line that the history shows, with credentials masked. On an error the results are the changes
// that were made all the same.
func (s Store) Apply(ctx context.Context, command string, changes ...Change) ([]Result, error) {
	return s.apply(ctx, changes, func(steps []step) ([]step, error) {
		// The record comes first, so that a command killed half-way can still be undone.
		record, err := s.addRecord(command, steps)
		if err != nil {
			return nil, s.stateError(err)
		}
		done, err := commit(steps)
		if err != nil {
			s.shortenRecord(record, done)
		}
		return done, err
	})
}

// apply plans the changes under the locks and hands the steps to write, which returns those that it made.
func (s Store) apply(ctx context.Context, changes []Change, write func([]step) ([]step, error)) ([]Result, error) {
	// A first pass without locks: a refused or needless command then creates nothing and waits for no one.
	draft, err := plan(changes)
	if err != nil || len(draft) == 0 {
		return []Result{}, err
	}
	unlock, err := s.lock(ctx, changes)
	if err != nil {
		return []Result{}, err
	}
	defer unlock()
	steps, err := plan(changes)
	if err != nil || len(steps) == 0 {
		return []Result{}, err
	}
	// Cline's lock lies beside the file, so taking it has created the missing folders.
	for i, st := range steps {
		if j := slices.IndexFunc(draft, func(drafted step) bool { return drafted.Path == st.Path }); j >= 0 && st.Kind == kindSettings {
			steps[i].NewDir = draft[j].NewDir
		}
	}
	done, err := write(steps)
	return results(done, func(step) string { return "" }), err
}

// commit makes the steps in order and returns those that it made.
func commit(steps []step) ([]step, error) {
	for i, st := range steps {
		if err := st.commit(); err != nil {
			failure := diag.Fail("cannot write %s: %w; %s", st.Path, platform.Cause(err), changedSoFar(steps[:i]))
			if i > 0 {
				return steps[:i], failure.WithHint("mend the cause, then take the partial change back with: clinectl undo")
			}
			return nil, failure.WithHint("check the free space and the folder's permissions, then run the command again")
		}
	}
	return steps, nil
}

func changedSoFar(done []step) string {
	var paths []string
	for _, st := range done {
		if st.isShown() {
			paths = append(paths, st.Path)
		}
	}
	if paths == nil {
		return "nothing was changed"
	}
	return fmt.Sprintf("only %s changed", strings.Join(paths, " and "))
}

func results(steps []step, diff func(step) string) []Result {
	shown := []Result{}
	for _, st := range steps {
		if st.isShown() {
			shown = append(shown, Result{Path: st.Path, Action: st.action(), To: st.To, Diff: diff(st), Data: st.After["."].Data})
		}
	}
	return shown
}
