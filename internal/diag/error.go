package diag

import (
	"errors"
	"fmt"
)

// Exit is a process exit code.
type Exit int

// The exit codes other than 0. Scripts rely on them.
const (
	ExitRefused Exit = 1 // the answer is no
	ExitUsage   Exit = 2 // wrong usage
	ExitFailed  Exit = 3 // could not run
)

// Error is a failure with its exit code and a next step. Any other error counts as ExitFailed.
type Error struct {
	Exit Exit
	Hint string
	err  error
}

// Refuse returns an error for "the answer is no". Like fmt.Errorf, it takes %w.
func Refuse(format string, args ...any) *Error {
	return &Error{Exit: ExitRefused, err: fmt.Errorf(format, args...)}
}

// Usage returns an error for a wrong command line.
func Usage(format string, args ...any) *Error {
	return &Error{Exit: ExitUsage, err: fmt.Errorf(format, args...)}
}

// Fail returns an error for "could not run".
func Fail(format string, args ...any) *Error {
	return &Error{Exit: ExitFailed, err: fmt.Errorf(format, args...)}
}

// WithHint sets the next step: a command that can be pasted, where there is one.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// Explained is a failure that comes with the findings behind it.
type Explained struct {
	Err      error
	Findings []Finding
}

func (e Explained) Error() string { return e.Err.Error() }

func (e Explained) Unwrap() error { return e.Err }

// HintOf returns the next step that an error suggests, if it has one.
func HintOf(err error) string {
	if known, isKnown := errors.AsType[*Error](err); isKnown {
		return known.Hint
	}
	return ""
}
