package ui

import (
	"context"
	"errors"
	"strings"

	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/clipperhouse/displaywidth"

	"clinectl/internal/diag"
)

// frameWidth is what the border and the cursor of a list take.
const frameWidth = 5

func keyHelp(back bool, keys ...string) string {
	if back {
		keys = append(keys, "esc back")
	}
	return strings.Join(append(keys, "ctrl+c quit"), " · ")
}

func (c Console) drawInput(ctx context.Context, q Question) (string, error) {
	answer := q.Preset
	field := huh.NewInput().Title(diag.SafeLine(q.Title)).Description(diag.Safe(q.Help)).Value(&answer)
	if q.Hidden {
		field.EchoMode(huh.EchoModePassword)
	}
	err := c.show(ctx, &screen{
		field: field, keys: keyHelp(q.Back, "enter accept"), submit: []string{"enter"},
		check: func() error { return q.check(answer) },
		back:  func() bool { return q.Back },
	})
	return answer, err
}

// drawPaste takes a paste unseen, as it may hold credentials. The text box is for a terminal that does not mark pastes.
func (c Console) drawPaste(ctx context.Context, q Question) (string, error) {
	var text string
	field := huh.NewText().Title(diag.SafeLine(q.Title)).Description(diag.Safe(q.Help)).Lines(5).ExternalEditor(false).Value(&text)
	err := c.show(ctx, &screen{
		field: field, keys: keyHelp(q.Back, "paste, or type and end with ctrl+d"), submit: []string{"ctrl+d"},
		check: func() error { return q.check(text) },
		back:  func() bool { return q.Back },
		// Terminals send a pasted line break as Enter.
		onPaste: func(pasted string) { text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted) },
	})
	return text, err
}

func (c Console) drawConfirm(ctx context.Context, question string, answer bool) (bool, error) {
	field := huh.NewConfirm().Title(diag.SafeLine(question)).WithButtonAlignment(lipgloss.Left).Value(&answer)
	err := c.show(ctx, &screen{field: field, keys: keyHelp(false, "y yes", "n no", "enter accept"),
		submit: []string{"enter", "y", "Y", "n", "N"}})
	return answer, err
}

func (c Console) drawSelect(ctx context.Context, menu Menu) (int, error) {
	const longList = 8
	field := huh.NewSelect[int]().Title(diag.SafeLine(menu.Title)).Description(diag.Safe(menu.Help)).
		Options(menu.options(terminalWidth(c.Err.W) - frameWidth)...)
	keys := []string{"↑/↓ move", "enter choose"}
	if len(menu.Options) > longList {
		keys = append(keys, "/ filter")
	}
	err := c.show(ctx, &screen{
		field: field, keys: keyHelp(menu.Back, keys...), submit: []string{"enter"}, rows: menu.rows(terminalWidth(c.Err.W)),
		back: func() bool { return menu.Back && !field.GetFiltering() },
		check: func() error {
			if _, found := field.Hovered(); !found {
				return errors.New("nothing matches the filter")
			}
			return nil
		},
	})
	chosen, _ := field.Hovered()
	return chosen, err
}

func (c Console) drawSelectMany(ctx context.Context, menu Menu) ([]int, error) {
	ticked := menu.ticked()
	field := huh.NewMultiSelect[int]().Title(diag.SafeLine(menu.Title)).Description(diag.Safe(menu.Help)).
		Options(menu.options(terminalWidth(c.Err.W) - frameWidth - len("[x] "))...).Filterable(false).Value(&ticked)
	var total func() string
	if menu.Total != nil {
		total = func() string { return menu.Total(ticked) }
	}
	err := c.show(ctx, &screen{
		field: field, keys: keyHelp(menu.Back, "↑/↓ move", "space tick", "ctrl+a all", "enter go on"), submit: []string{"enter"},
		rows: menu.rows(terminalWidth(c.Err.W)),
		back: func() bool { return menu.Back }, total: total,
	})
	return ticked, err
}

func (m Menu) rows(width int) int {
	heading := strings.TrimSpace(m.Title + "\n" + m.Help)
	return len(m.Options) + lipgloss.Height(lipgloss.Wrap(heading, width-3, ""))
}

func (m Menu) options(width int) []huh.Option[int] {
	options := make([]huh.Option[int], len(m.Options))
	for i, line := range m.lines(width) {
		options[i] = huh.NewOption(line, i)
	}
	return options
}

// lines gives each option one line of at most width, with the details in a column.
func (m Menu) lines(width int) []string {
	column := 0
	for _, option := range m.Options {
		column = max(column, min(displaywidth.String(diag.SafeLine(option.Label)), width/2))
	}
	lines := make([]string, len(m.Options))
	for i, option := range m.Options {
		label := diag.SafeLine(option.Label)
		padding := strings.Repeat(" ", max(column-displaywidth.String(label), 0)+2)
		detail := diag.SafeLine(strings.Join(strings.Fields(option.Detail), " "))
		lines[i] = displaywidth.TruncateString(strings.TrimRight(label+padding+detail, " "), width, "…")
	}
	return lines
}
