// Package cmd is the command line: each command parses its flags, calls one package, and prints.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// errReported means "the answer is no", and that the command has already printed why.
var errReported = errors.New("already reported")

// errOverLimit means that some input was too large to check, which the command has already printed.
var errOverLimit = errors.New("over a limit")

// Main runs clinectl on the process's arguments and streams, and returns the exit code.
func Main() int {
	env, err := platform.Current()
	a := &app{env: env, args: os.Args[1:], editing: new(atomic.Bool), Console: ui.NewConsole(env, os.Stdin, os.Stdout, os.Stderr)}
	if err != nil {
		return a.exit(err)
	}
	ctx := a.interruptible()
	root := newRoot(a)
	root.SetArgs(a.markDashedName(root))
	root.SetIn(a.In)
	root.SetOut(a.Out.W)
	root.SetErr(a.Err.W)
	command, err := root.ExecuteContextC(ctx)
	if _, ours := errors.AsType[*diag.Error](err); err != nil && !a.started && !ours {
		err = diag.Usage("%s", redact.Text(err.Error()))
	}
	if usage, ok := errors.AsType[*diag.Error](err); ok && usage.Exit == diag.ExitUsage && usage.Hint == "" {
		usage.Hint = fmt.Sprintf("see: %s --help", command.CommandPath())
	}
	if err != nil && ctx.Err() != nil {
		err = context.Canceled
	}
	return a.exit(err)
}

type errorJSON struct {
	Error struct {
		Message string `json:"message"`
		Hint    string `json:"hint"`
	} `json:"error"`
	Findings []diag.Finding `json:"findings,omitempty"`
	Changes  []store.Result `json:"changes,omitempty"` // made before the failure
}

// exit is the one place that turns an error into words and an exit code.
func (a *app) exit(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return int(diag.ExitRefused)
	case errors.Is(err, errOverLimit):
		return int(diag.ExitFailed)
	}
	code := int(diag.ExitFailed)
	report := errorJSON{}
	report.Error.Message = err.Error()
	if known, ok := errors.AsType[*diag.Error](err); ok {
		code = int(known.Exit)
		report.Error.Hint = known.Hint
	}
	if errors.Is(err, context.Canceled) {
		code = exitInterrupted
		report.Error.Message = "interrupted"
	}
	if explained, ok := errors.AsType[diag.Explained](err); ok {
		report.Findings = explained.Findings
	}
	if partial, ok := errors.AsType[store.PartialError](err); ok {
		report.Changes = partial.Made
	}
	// A usage error can come before the flags are parsed.
	ownArgs, _, _ := strings.Cut(strings.Join(a.args, "\x00"), "\x00--\x00")
	if a.json || !a.started && slices.Contains(strings.Split(ownArgs, "\x00"), "--json") {
		_ = a.Out.JSON(report)
	}
	a.Err.Findings(report.Findings)
	a.Err.Error(report.Error.Message, report.Error.Hint)
	return code
}
