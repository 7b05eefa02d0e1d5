// Package ui is the terminal: what it can show, progress, and questions.
package ui

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// Console is the three standard streams. Data goes to Out; progress, questions and errors go to Err.
type Console struct {
	In       *os.File
	Out, Err diag.Printer
	// Interactive is true when a person can be asked: both In and Err are a terminal.
	Interactive bool
	// Accessible asks in plain lines, for screen readers and terminals that cannot redraw.
	Accessible bool
}

// NewConsole looks at what the streams are connected to.
func NewConsole(env platform.Env, in *os.File, out, err io.Writer) Console {
	dumb := env.Get("TERM") == "dumb"
	printer := func(w io.Writer) diag.Printer {
		width := terminalWidth(w)
		color := width > 0 && !dumb && env.Get("NO_COLOR") == "" && enableColor(w)
		return diag.Printer{W: w, Width: width, Columns: width, Short: env.Short, Color: color}
	}
	console := Console{In: in, Out: printer(out), Err: printer(err), Accessible: dumb || env.Get("ACCESSIBLE") != ""}
	console.Interactive = console.Err.Width > 0 && console.InIsTerminal()
	return console
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	width, _, err := term.GetSize(descriptor(w))
	if err != nil {
		return 0
	}
	const unsized = 80
	return cmp.Or(width, unsized)
}

// InIsTerminal reports whether reading In would wait for a person.
func (c Console) InIsTerminal() bool { return term.IsTerminal(int(c.In.Fd())) }

// descriptor is -1 for anything but a file.
func descriptor(stream io.Writer) int {
	if file, ok := stream.(interface{ Fd() uintptr }); ok {
		return int(file.Fd())
	}
	return -1
}
