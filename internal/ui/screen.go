package ui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"

	"clinectl/internal/diag"
)

// screen shows one huh field until it is answered. It stands in for huh's Form, which checks an answer
// only on Enter, and ends a moment after it, so that keys typed ahead still change the answer.
type screen struct {
	field   huh.Field
	keys    string        // the line of help
	submit  []string      // the keys that end the question
	check   func() error  // of the answer so far; may be nil
	back    func() bool   // whether Esc goes back now; may be nil
	onPaste func(string)  // if set, a paste is the whole answer, and is never drawn
	total   func() string // a line above the keys; may be nil
	rows    int           // the height of a list, with its title, if nothing has to scroll

	width   int
	problem error
	refused bool // the person has tried to submit this answer
	ended   bool
	release func() // stops reading keys, so that later ones are the next question's
	err     error
}

func (c Console) show(ctx context.Context, s *screen) error {
	input, release, err := openKeyboard(c.In)
	if err != nil {
		return err
	}
	defer release()
	s.release = release
	keys := huh.NewDefaultKeyMap()
	keys.Text.NewLine.SetKeys("enter")
	keys.Text.Next.Unbind()
	keys.Text.Submit.Unbind()
	s.field.WithKeyMap(keys).WithTheme(huh.ThemeFunc(theme))
	profile := colorprofile.ASCII
	if c.Err.Color {
		profile = colorprofile.ANSI
	}
	// Signals end ctx. The screen then quits in good order, where a killed program would leave its drawing behind.
	program := tea.NewProgram(s, tea.WithInput(input), tea.WithOutput(c.Err.W), tea.WithColorProfile(profile), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, func() { program.Send(context.Canceled) })()
	if _, err := program.Run(); err != nil {
		return errors.Join(context.Canceled, err)
	}
	if k, ok := input.(*keyboard); ok && k.interrupted.Load() {
		return context.Canceled
	}
	return s.err
}

func (s *screen) Init() tea.Cmd { return s.field.Focus() }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if s.ended {
		return s, nil
	}
	switch msg := msg.(type) {
	case error:
		return s, s.end(msg)
	case tea.WindowSizeMsg:
		s.resize(msg)
		return s, nil
	case tea.KeyPressMsg:
		return s, s.press(msg)
	case tea.PasteMsg:
		if s.onPaste != nil {
			s.onPaste(msg.Content)
			return s, s.trySubmit()
		}
		return s, s.edit(msg)
	}
	_, cmd := s.field.Update(msg)
	return s, cmd
}

func (s *screen) resize(size tea.WindowSizeMsg) {
	const mostRows, otherRows = 14, 4
	s.width = size.Width
	s.field.WithWidth(size.Width - 1)
	if s.rows > 0 {
		s.field.WithHeight(min(s.rows, mostRows, size.Height-otherRows))
	}
}

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	if key.String() == "ctrl+j" { // what the terminal makes of an Enter typed between two questions
		key = tea.KeyPressMsg{Code: tea.KeyEnter}
	}
	switch name := key.String(); {
	case name == "ctrl+c":
		return s.end(context.Canceled)
	case name == "esc" && s.back != nil && s.back():
		return s.end(ErrBack)
	case slices.Contains(s.submit, name):
		if key.Text != "" { // a letter that is an answer too
			s.field.Update(key)
		}
		return s.trySubmit()
	case name == "tab" || name == "shift+tab": // there is no other field to move to
		return nil
	}
	return s.edit(key)
}

func (s *screen) edit(msg tea.Msg) tea.Cmd {
	_, cmd := s.field.Update(msg)
	s.refused = false
	if s.check != nil && s.onPaste == nil {
		s.problem = s.check()
	}
	return cmd
}

func (s *screen) trySubmit() tea.Cmd {
	if s.check != nil {
		s.problem = s.check()
	}
	s.refused = s.problem != nil
	if s.refused {
		return nil
	}
	return s.end(nil)
}

func (s *screen) end(err error) tea.Cmd {
	s.ended = true
	s.err = err
	s.release()
	return tea.Quit
}

func (s *screen) View() tea.View {
	if s.ended || s.width == 0 {
		return tea.NewView("")
	}
	style := lipgloss.NewStyle().Width(s.width - 1).PaddingLeft(2)
	footer := style.Faint(true).Render(s.keys)
	if s.total != nil {
		footer = style.Bold(true).Render(diag.SafeLine(s.total())) + "\n" + footer
	}
	if s.problem != nil {
		// An answer that is still being typed is not yet wrong.
		mark := "… "
		color := lipgloss.Yellow
		if s.refused {
			mark = "✗ "
			color = lipgloss.Red
		}
		first, _, _ := strings.Cut(s.problem.Error(), "\n")
		footer = style.Foreground(color).Render(mark+diag.SafeLine(first)) + "\n" + footer
	}
	return tea.NewView(s.field.View() + "\n" + footer)
}

// theme keeps to the terminal's own text colour and palette, so it reads on light and dark alike without
// asking which it is. Every state also shows without colour.
func theme(isDark bool) *huh.Styles {
	styles := huh.ThemeBase(isDark)
	focused := &styles.Focused
	accent := lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	focused.Base = focused.Base.BorderForeground(lipgloss.Cyan)
	focused.Title = lipgloss.NewStyle().Bold(true)
	focused.Description = lipgloss.NewStyle().Faint(true)
	focused.SelectSelector = accent.SetString("> ")
	focused.MultiSelectSelector = accent.SetString("> ")
	focused.SelectedOption = accent
	focused.SelectedPrefix = accent.SetString("[x] ")
	focused.TextInput.Prompt = accent
	focused.FocusedButton = accent.Bold(true).SetString(">").MarginRight(2)
	focused.BlurredButton = lipgloss.NewStyle().SetString(" ").MarginRight(2)
	return styles
}
