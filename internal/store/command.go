package store

import (
	"context"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/platform"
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
	made, err := c.Store.Apply(ctx, c.line(), changes...)
	if err != nil && len(made) > 0 {
		err = PartialError{Err: err, Made: made}
	}
	return made, err
}

// line returns the command as the history shows it. Among clinectl's own flags, --secret takes a name, and --input any value.
func (c Command) line() string {
	shown := redact.Args(c.Args)
	for i, arg := range c.Args {
		if arg == "--" {
			break
		}
		flag, value, joined := strings.Cut(arg, "=")
		at, prefix := i, flag+"="
		if !joined && i+1 < len(c.Args) {
			at, prefix, value = i+1, "", c.Args[i+1]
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

// Foresee is Preview without the cost of diffs, for a caller that wants the files' new content.
func Foresee(changes ...Change) ([]Result, error) {
	steps, err := plan(changes)
	return results(steps, func(step) string { return "" }), err
}

// CheckInside refuses the paths of a project that lead out of it.
func CheckInside(root string, paths ...string) error {
	for _, path := range paths {
		if platform.LeadsOutside(root, path) {
			return diag.Refuse("%s is behind a link that leads outside the project; nothing was changed", path).
				WithHint("replace the link with a file or folder of the project's own")
		}
	}
	return nil
}
