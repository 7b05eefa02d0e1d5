package store

import (
	"context"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// Command is the store as one run of clinectl uses it. Its methods decide what a dry run leaves out.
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

// Outcome is what a command changed, or under a dry run would change.
type Outcome struct {
	Changes []Result `json:"changes,omitzero"`
	DryRun  bool     `json:"dryRun,omitempty"`
}

// Apply makes the changes as one undoable command. A dry run returns their diffs instead.
func (c Command) Apply(ctx context.Context, changes ...Change) (Outcome, error) {
	if c.DryRun {
		return c.outcome(c.Store.Preview(changes...))
	}
	return c.outcome(c.Store.Apply(ctx, c.line(), changes...))
}

func (c Command) outcome(changes []Result, err error) (Outcome, error) {
	if err != nil && len(changes) > 0 {
		err = PartialError{Err: err, Made: changes}
	}
	return Outcome{Changes: changes, DryRun: c.DryRun}, err
}

// Ask puts a question that comes before a write. A dry run has nothing to agree to, so it takes the assumed answer.
func (c Command) Ask(assumed bool, ask func() (bool, error)) (bool, error) {
	if c.DryRun {
		return assumed, nil
	}
	return ask()
}

// Recover is Store.Recover. A dry run leaves a killed command as it is.
func (c Command) Recover(ctx context.Context) (Recovery, error) {
	if c.DryRun {
		return Recovery{}, nil
	}
	return c.Store.Recover(ctx)
}

// Undo takes back the command with this id, or the last one if id is 0, and drops it from the history.
// Prepare gets the changes that would do so, and returns those to make.
func (c Command) Undo(
	ctx context.Context, id int, prepare func(reverse []Change) ([]Change, error),
) (Record, Outcome, error) {
	// After a kill, the last command is the killed one. If the recovery takes that back, the one
	// before it must stay.
	recovered, err := c.Recover(ctx)
	if err != nil || id == 0 && recovered.tookBack() {
		done, err := c.outcome(recovered.Changes, err)
		return Record{Command: recovered.Command, Changes: []Result{}}, done, err
	}
	record, err := c.Store.findRecord(id)
	if err != nil {
		return Record{}, Outcome{}, err
	}
	changes, err := prepare(record.reverse())
	if err != nil {
		return Record{}, Outcome{}, err
	}
	if c.DryRun {
		done, err := c.outcome(c.Store.Preview(changes...))
		return record.summary(), done, err
	}
	made, err := c.Store.undo(ctx, record, changes)
	if err == nil && id != 0 {
		err = c.Store.forgetUndone(ctx, record)
	}
	done, err := c.outcome(made, err)
	return record.summary(), done, err
}

// ClearHistory deletes every record, readable or not, and with them the old copies of people's files. It returns their number.
func (c Command) ClearHistory(ctx context.Context) (int, Outcome, error) {
	ids, err := c.Store.recordIDs()
	if err == nil && !c.DryRun {
		err = c.Store.clearHistory(ctx)
	}
	return len(ids), Outcome{Changes: []Result{}, DryRun: c.DryRun}, err
}

// line returns the command as the history shows it. Among clinectl's own flags, --secret takes a name, and --input any value.
func (c Command) line() string {
	shown := redact.Args(c.Args)
	for i, arg := range c.Args {
		if arg == "--" {
			break
		}
		flag, value, joined := strings.Cut(arg, "=")
		at := i
		prefix := flag + "="
		if !joined && i+1 < len(c.Args) {
			at = i + 1
			prefix = ""
			value = c.Args[i+1]
		}
		id, _, hasValue := strings.Cut(value, "=")
		if flag == "--secret" && !hasValue {
			shown[at] = c.Args[at]
		} else if flag == "--input" && hasValue {
			shown[at] = prefix + id + "=" + redact.Mask
		}
	}
	return diag.Shell(append([]string{"clinectl"}, shown...)...)
}
