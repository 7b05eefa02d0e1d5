package store

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// Command is the store as one run of clinectl uses it.
type Command struct {
	Store  Store
	Args   []string // as typed, for the history
	DryRun bool
}

// PartialError is a failure after which some changes stand.
type PartialError struct {
	Err  error
	Made []Result
}

func (e PartialError) Error() string { return e.Err.Error() }

func (e PartialError) Unwrap() error { return e.Err }

// Apply makes the changes as one undoable command. A dry run returns their diffs instead.
func (c Command) Apply(ctx context.Context, changes ...Change) ([]Result, error) {
	if c.DryRun {
		return c.Store.Preview(changes...)
	}
	made, err := c.Store.Apply(ctx, diag.Shell(append([]string{"clinectl"}, redact.Args(c.Args)...)...), changes...)
	if err != nil && len(made) > 0 {
		err = PartialError{Err: err, Made: made}
	}
	return made, err
}

// Foresee is Preview without the cost of diffs, for a caller that wants the files' new content.
func Foresee(changes ...Change) ([]Result, error) {
	steps, err := plan(changes)
	return results(steps, func(step) string { return "" }), err
}
