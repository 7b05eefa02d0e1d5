package ui

import (
	"context"
	"errors"
	"io"
	"os"

	"charm.land/huh/v2"
	"golang.org/x/term"

	"clinectl/internal/diag"
)

// Run shows a form. Ctrl-C, and the end of input, give context.Canceled. Call it only when Interactive.
func (c Console) Run(ctx context.Context, groups ...*huh.Group) error {
	form := huh.NewForm(groups...).WithOutput(c.Err.W).WithTheme(huh.ThemeFunc(huh.ThemeBase16))
	if c.Accessible {
		return c.runAccessible(ctx, form)
	}
	err := form.WithInput(c.In).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) || ctx.Err() != nil {
		return context.Canceled
	}
	return err
}

// In accessible mode huh ignores the context, and takes the end of input for an answer.
func (c Console) runAccessible(ctx context.Context, form *huh.Form) error {
	in, done := &byteReader{File: c.In}, make(chan error, 1)
	restore := saveTerminal(c.In)
	go func() { done <- form.WithAccessible(true).WithInput(in).Run() }()
	select {
	case <-ctx.Done():
		restore()
		return context.Canceled
	case err := <-done:
		if in.ended {
			return context.Canceled
		}
		return err
	}
}

// saveTerminal returns what puts the terminal back, should a password prompt be left with echo off.
func saveTerminal(in *os.File) (restore func()) {
	state, err := term.GetState(int(in.Fd()))
	return func() {
		if err == nil {
			_ = term.Restore(int(in.Fd()), state)
		}
	}
}

// byteReader reads one byte at a time: huh makes a new scanner for each field, and would lose what the last one had buffered.
type byteReader struct {
	*os.File
	ended bool
}

func (r *byteReader) Read(buffer []byte) (int, error) {
	n, err := r.File.Read(buffer[:min(len(buffer), 1)])
	r.ended = r.ended || errors.Is(err, io.EOF)
	return n, err
}

// Confirm asks a yes-or-no question. Enter gives preset.
func (c Console) Confirm(ctx context.Context, question string, preset bool) (bool, error) {
	err := c.Run(ctx, huh.NewGroup(huh.NewConfirm().Title(diag.SafeLine(question)).Value(&preset)))
	return preset && err == nil, err
}

// Ask asks for one line of text, until check accepts it. Enter gives preset.
func (c Console) Ask(ctx context.Context, question, preset string, check func(string) error) (string, error) {
	if err := c.Run(ctx, huh.NewGroup(huh.NewInput().Title(diag.SafeLine(question)).Value(&preset).Validate(check))); err != nil {
		return "", err
	}
	return preset, check(preset)
}

// AskHidden asks for a credential, which is not shown and cannot be empty.
func (c Console) AskHidden(ctx context.Context, question string) (string, error) {
	var answer string
	check := huh.ValidateNotEmpty()
	field := huh.NewInput().Title(diag.SafeLine(question)).EchoMode(huh.EchoModePassword).Value(&answer).Validate(check)
	if err := c.Run(ctx, huh.NewGroup(field)); err != nil {
		return "", err
	}
	if answer == "" { // a password prompt in accessible mode ends this way on Ctrl-D
		return "", context.Canceled
	}
	return answer, nil
}
