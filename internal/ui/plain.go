package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"clinectl/internal/diag"
)

// huh's own accessible mode is not used. It prints colour codes to a dumb terminal, leaves out help
// and presets, refuses Enter on a preset that has a check, and takes the end of input for an answer.

// backWord stands in for Esc, which a line cannot hold.
const backWord = "<"

func (c Console) plainInput(ctx context.Context, q Question) (string, error) {
	c.plainHelp(q.Help, q.Back)
	prompt := diag.SafeLine(q.Title)
	switch {
	case q.Hidden:
		prompt += " (not shown)"
	case q.Preset != "":
		prompt += " [" + diag.SafeLine(q.Preset) + "]"
	}
	if !strings.HasSuffix(prompt, "?") && !strings.HasSuffix(prompt, ":") {
		prompt += ":"
	}
	for {
		answer, err := c.readLine(ctx, prompt+" ", q.Hidden)
		answer = strings.TrimSpace(answer)
		switch {
		case err != nil:
			c.Err.Line("")
			return "", context.Canceled
		case q.Back && answer == backWord:
			return "", ErrBack
		case answer == "":
			answer = q.Preset
		}
		if err = q.check(answer); err == nil {
			return answer, nil
		}
		c.Err.Line("Not accepted: %s", err)
	}
}

func (c Console) plainHelp(help string, back bool) {
	c.Err.Prose("", diag.Plain.Of(help))
	if back {
		c.Err.Line("Answer %s to go back.", backWord)
	}
}

// plainPaste reads up to Ctrl-D. Any earlier end would let the rest of the paste answer the next questions.
func (c Console) plainPaste(ctx context.Context, q Question) (string, error) {
	c.plainHelp(q.Help, false)
	for {
		c.Err.Line("%s, then press Enter and Ctrl-D:", q.Title)
		text, err := c.read(ctx, func() ([]byte, error) { return io.ReadAll(c.In) })
		switch {
		case err != nil || text == "":
			return "", context.Canceled
		case q.Back && strings.TrimSpace(text) == "":
			return "", ErrBack
		}
		if err = q.check(text); err == nil {
			return text, nil
		}
		c.Err.Line("Not accepted: %s", err)
	}
}

func (c Console) plainConfirm(ctx context.Context, question string, preset bool) (bool, error) {
	meanings := map[string]bool{"": preset, "y": true, "yes": true, "n": false, "no": false}
	title := question + map[bool]string{true: " [Y/n]", false: " [y/N]"}[preset]
	answer, err := c.plainInput(ctx, Question{Title: title, Check: func(answer string) error {
		if _, known := meanings[strings.ToLower(answer)]; !known {
			return errors.New("answer y or n")
		}
		return nil
	}})
	return meanings[strings.ToLower(answer)], err
}

func (c Console) plainSelect(ctx context.Context, menu Menu) (chosen int, err error) {
	c.plainOptions(menu)
	_, err = c.plainInput(ctx, Question{Title: "Number", Preset: "1", Back: menu.Back, Check: func(answer string) (err error) {
		chosen, err = menu.index(answer)
		return err
	}})
	return chosen, err
}

func (c Console) plainSelectMany(ctx context.Context, menu Menu) (ticked []int, err error) {
	c.plainOptions(menu)
	title := "Numbers, or Enter for none"
	if preset := menu.ticked(); len(preset) > 0 {
		title = fmt.Sprintf("Numbers, or Enter for the %d marked with x", len(preset))
	}
	_, err = c.plainInput(ctx, Question{Title: title, Back: menu.Back, Check: func(answer string) error {
		ticked = nil
		if answer == "" {
			ticked = menu.ticked()
		}
		for number := range strings.FieldsSeq(strings.ReplaceAll(answer, ",", " ")) {
			i, err := menu.index(number)
			if err != nil {
				return err
			}
			ticked = append(ticked, i)
		}
		return nil
	}})
	if err == nil && menu.Total != nil {
		c.Err.Line("%s", menu.Total(slices.Compact(slices.Sorted(slices.Values(ticked)))))
	}
	return ticked, err
}

func (c Console) plainOptions(menu Menu) {
	c.Err.Line("%s", menu.Title)
	c.plainHelp(menu.Help, false)
	for i, line := range menu.lines(c.Err.Width - len("100. x ")) {
		if menu.Options[i].Ticked {
			line = "x " + line
		}
		c.Err.Line("%d. %s", i+1, line)
	}
}

func (m Menu) index(number string) (int, error) {
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(m.Options) {
		return 0, fmt.Errorf("answer with a number from 1 to %d", len(m.Options))
	}
	return n - 1, nil
}

func (c Console) readLine(ctx context.Context, prompt string, hidden bool) (string, error) {
	_, _ = fmt.Fprint(c.Err.W, prompt)
	if hidden {
		defer c.Err.Line("")
		return c.read(ctx, func() ([]byte, error) { return term.ReadPassword(descriptor(c.In)) })
	}
	return c.read(ctx, func() (line []byte, err error) {
		// One byte at a time, so that lines typed ahead stay for the next question.
		for char := make([]byte, 1); ; line = append(line, char[0]) {
			_, err = io.ReadFull(c.In, char)
			if err != nil || char[0] == '\n' {
				return line, err
			}
		}
	})
}

// read gives up on a blocked read when ctx ends, and turns the echo back on if the read had turned it off.
func (c Console) read(ctx context.Context, read func() ([]byte, error)) (string, error) {
	state, err := term.GetState(descriptor(c.In))
	if err != nil {
		return "", err
	}
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", errors.Join(ctx.Err(), term.Restore(descriptor(c.In), state))
	case err := <-done:
		return string(text), err
	}
}
