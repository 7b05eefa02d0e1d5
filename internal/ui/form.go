package ui

import (
	"context"
	"errors"
	"io"
	"os"

	"charm.land/huh/v2"
	"golang.org/x/term"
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
