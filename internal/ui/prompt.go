package ui

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/term"

	"clinectl/internal/diag"
)

// The questions in this file are for an Interactive console. Each is drawn by huh (field.go) or asked in
// plain lines (plain.go). Ctrl-C and the end of input give context.Canceled. Their text is made safe here.

// ErrBack is the answer to a question that the person stepped back from.
var ErrBack = errors.New("went back")

// Question asks for text.
type Question struct {
	Title, Help string
	Preset      string                    // what Enter alone gives
	Hidden      bool                      // for a credential
	Check       func(answer string) error // may be nil; it runs at every key
	Back        bool                      // Esc gives ErrBack
}

// Menu asks for a choice among options, of which there is at least one.
type Menu struct {
	Title, Help string
	Options     []Option
	Back        bool // Esc gives ErrBack
	// Total sums up the ticked options of SelectMany, at every key. It may be nil.
	Total func(ticked []int) string
}

// Option is one line of a Menu.
type Option struct {
	Label, Detail string
	Ticked        bool // at first, for SelectMany
}

func (m Menu) ticked() (indexes []int) {
	for i, option := range m.Options {
		if option.Ticked {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// drawsForms reports whether huh can be used. On a terminal that reports no size it would draw nothing.
func (c Console) drawsForms() bool {
	width, height, err := term.GetSize(descriptor(c.Err.W))
	return !c.Accessible && err == nil && width > 0 && height > 0
}

func (q Question) check(answer string) error {
	if q.Check == nil {
		return nil
	}
	return q.Check(strings.TrimSpace(answer))
}

// Input asks for one line, until the question's check accepts it. The answer has no space around it.
func (c Console) Input(ctx context.Context, q Question) (string, error) {
	ask := c.plainInput
	if c.drawsForms() {
		ask = c.drawInput
	}
	answer, err := ask(ctx, q)
	return strings.TrimSpace(answer), err
}

// Paste asks for text of several lines, until the question's check accepts it.
func (c Console) Paste(ctx context.Context, q Question) (string, error) {
	if c.drawsForms() {
		return c.drawPaste(ctx, q)
	}
	return c.plainPaste(ctx, q)
}

// Select returns the index of the chosen option. Enter alone gives the first.
func (c Console) Select(ctx context.Context, menu Menu) (int, error) {
	if c.drawsForms() {
		return c.drawSelect(ctx, menu)
	}
	return c.plainSelect(ctx, menu)
}

// SelectMany returns the indexes of the ticked options, in order.
func (c Console) SelectMany(ctx context.Context, menu Menu) ([]int, error) {
	ask := c.plainSelectMany
	if c.drawsForms() {
		ask = c.drawSelectMany
	}
	ticked, err := ask(ctx, menu)
	slices.Sort(ticked)
	return slices.Compact(ticked), err
}

// Confirm asks a yes-or-no question. Enter gives preset.
func (c Console) Confirm(ctx context.Context, question string, preset bool) (bool, error) {
	ask := c.plainConfirm
	if c.drawsForms() {
		ask = c.drawConfirm
	}
	agreed, err := ask(ctx, question, preset)
	if err != nil {
		return false, err
	}
	c.Answered(question, map[bool]string{true: "Yes", false: "No"}[agreed])
	return agreed, nil
}

// Ask is Input for a question that needs no help, and leaves its answer on the screen.
func (c Console) Ask(ctx context.Context, question, preset string, check func(string) error) (string, error) {
	answer, err := c.Input(ctx, Question{Title: question, Preset: preset, Check: check})
	if err == nil {
		c.Answered(question, answer)
	}
	return answer, err
}

// AskHidden asks for a credential, which is not shown and cannot be empty.
func (c Console) AskHidden(ctx context.Context, question string) (string, error) {
	return c.Input(ctx, Question{Title: question, Hidden: true, Check: Required})
}

// Required is the check of a question that must have an answer.
func Required(answer string) error {
	if answer == "" {
		return errors.New("this needs an answer")
	}
	return nil
}

// Answered keeps an answer in view: a drawn question is erased when it ends, where a plain one stays.
func (c Console) Answered(question, answer string) {
	if c.drawsForms() {
		c.Err.Line("%s %s", diag.Dim.Of(question), answer)
	}
}
