package store

import (
	"context"
	"errors"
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
	// Explain returns a file as a diff is to show it. It may be nil.
	Explain func(data []byte) []byte
	Masker  Masker // keeps credentials out of the history; may be nil
}

// Preview returns what Apply would do now, with diffs. It writes nothing.
func (s Store) Preview(changes ...Change) ([]Result, error) {
	steps, err := plan(changes)
	if err != nil {
		return []Result{}, err
	}
	return results(steps, s.diff), nil
}

// Foresee is Preview without the cost of diffs, for a caller that wants the files' new content.
func Foresee(changes ...Change) ([]Result, error) {
	steps, err := plan(changes)
	return results(steps, noDiff), err
}

// Apply makes the changes as one undoable command: all of them, or none if an edit refuses or a write
// fails. Command is the line that the history shows, with credentials masked. On an error the results
// are the changes that could not be taken back.
func (s Store) Apply(ctx context.Context, command string, changes ...Change) ([]Result, error) {
	return s.apply(ctx, recordFile{Command: command}, changes)
}

// ApplyUnrecorded is Apply for a change that the person did not make, and so would not expect undo to take back.
func (s Store) ApplyUnrecorded(ctx context.Context, command string, changes ...Change) error {
	_, err := s.apply(ctx, recordFile{Command: command, Unrecorded: true}, changes)
	return err
}

// apply plans the changes under the locks, and makes them as the steps of record.
func (s Store) apply(ctx context.Context, record recordFile, changes []Change) ([]Result, error) {
	if _, err := s.Recover(ctx); err != nil {
		return []Result{}, err
	}
	// A first pass without locks: a refused or needless command then creates nothing and waits for no one.
	draft, err := plan(changes)
	if err != nil || len(draft) == 0 {
		return []Result{}, err
	}
	unlock, err := s.lockOwn(ctx)
	if err != nil {
		return []Result{}, err
	}
	defer unlock()
	if _, err := s.recoverLocked(ctx); err != nil { // the command that this one waited for may have been killed
		return []Result{}, err
	}
	unlockSettings, err := s.lockSettings(ctx, settingsPaths(changes))
	if err != nil {
		return []Result{}, err
	}
	entry := journal{store: s, recordFile: record}
	defer entry.pruneEmptyParents() // after the unlock: Cline's lock lies in those folders
	defer unlockSettings()
	if entry.Steps, err = plan(changes); err != nil || len(entry.Steps) == 0 {
		return []Result{}, err
	}
	// Taking Cline's lock has created the missing folders, so only the draft knows that they are new.
	for _, drafted := range draft {
		if drafted.Kind != kindSettings {
			continue
		}
		if i := slices.IndexFunc(entry.Steps, func(st step) bool { return st.Path == drafted.Path }); i >= 0 {
			entry.Steps[i].NewDir = drafted.NewDir
		}
	}
	err = entry.run()
	return results(entry.Steps[:entry.made], noDiff), err
}

func settingsPaths(changes []Change) (paths []string) {
	for _, change := range changes {
		if change.kind == kindSettings {
			paths = append(paths, change.path)
		}
	}
	return paths
}

// writeError is the error for a step that failed, after the steps in left could not be taken back.
func writeError(failed step, err error, left []step) error {
	failure := diag.Fail("cannot write %s: %w; %s", failed.Path, platform.Cause(err), changedSoFar(left))
	switch {
	case len(left) > 0:
		return failure.WithHint("fix the cause, then take the partial change back with: clinectl undo")
	case errors.Is(err, platform.ErrInUse):
		return failure.WithHint(inUseHint)
	}
	return failure.WithHint("check the free space and the folder's permissions, then run the command again")
}

const inUseHint = "close the program that has it open, then run the command again"

func noDiff(step) string { return "" }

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
