package diag

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"clinectl/internal/jsontext"
)

// Style is a colour or weight, as its terminal code.
type Style string

// The whole palette.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Styled is text that a Printer colours.
type Styled struct {
	Style Style
	Text  string
}

// Of returns text in this style.
func (s Style) Of(text string) Styled { return Styled{s, text} }

// Printer writes for people. Whatever it is given stays text: no control sequence gets through.
// A failed write is not reported, as there is nowhere left to report it.
type Printer struct {
	W     io.Writer
	Color bool
	Width int // of the terminal; 0 when output is piped, and nothing is cut
	// Columns is where lines are wrapped. It stays when Width is cleared to keep text from being cut.
	Columns int
	Short   func(path string) string // shortens a path for reading; may be nil
	// Absent are the hosts that are not installed. The findings that concern only them share one line.
	Absent []string
}

// Line prints one line. The format is trusted; string, error and Styled arguments are made safe.
func (p Printer) Line(format string, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case Styled:
			args[i] = p.paint(arg.Style, SafeLine(arg.Text))
		case string:
			args[i] = SafeLine(arg)
		case error:
			args[i] = SafeLine(arg.Error())
		}
	}
	p.write(wrapLines(fmt.Sprintf(format, args...), p.Columns, "  ") + "\n")
}

// Block prints text of several lines, each after indent.
func (p Printer) Block(indent string, text Styled) {
	for line := range strings.Lines(text.Text) {
		p.write(indent + p.paint(text.Style, Safe(strings.TrimRight(line, "\r\n"))) + "\n")
	}
}

// Prose is Block for text that may be wrapped.
func (p Printer) Prose(indent string, text Styled) {
	p.Block(indent, text.Style.Of(wrapLines(text.Text, p.Columns-len(indent), "")))
}

// Some prints the first few of a list of words, and how many more there are, wrapped to the terminal or to 80 columns.
func (p Printer) Some(indent string, words []string) {
	const shown = 10
	if len(words) > shown+1 {
		words = append(words[:shown:shown], fmt.Sprintf("and %d more", len(words)-shown))
	}
	width := cmp.Or(p.Width, 80) - len(indent)
	line := ""
	for i, word := range words {
		word = SafeLine(word)
		if i < len(words)-1 {
			word += ","
		}
		if line != "" && displaywidth.String(line+" "+word) > width {
			p.write(indent + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		p.write(indent + line + "\n")
	}
}

// Path returns a path as people should read it.
func (p Printer) Path(path string) string {
	if p.Short == nil {
		return path
	}
	return p.Short(path)
}

// Diff prints a unified diff.
func (p Printer) Diff(diff string) {
	for line := range strings.Lines(diff) {
		style := map[byte]Style{'+': Green, '-': Red, '@': Cyan}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			style = Bold
		}
		p.Block("", style.Of(line))
	}
}

// Error prints a failure and its next step.
func (p Printer) Error(message, hint string) {
	first, rest, _ := strings.Cut(message, "\n")
	p.Line("%s %s", Red.Of("error:"), first)
	p.Prose("  ", Plain.Of(rest))
	p.hint(hint)
}

func (p Printer) hint(hint string) {
	if hint != "" {
		p.Line("  %s %s", Cyan.Of("hint:"), hint)
	}
}

// JSON prints one value, indented.
func (p Printer) JSON(value any) error {
	text, err := jsontext.Indented(value)
	if err != nil {
		return err
	}
	// The encoder leaves DEL and the C1 controls, which some terminals obey.
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return 0x7f <= r && r <= 0x9f })
		if i < 0 {
			_, err := p.W.Write(text)
			return err
		}
		control, size := utf8.DecodeRune(text[i:])
		p.write(fmt.Sprintf(`%s\u%04x`, text[:i], control))
		text = text[i+size:]
	}
}

func (p Printer) paint(style Style, text string) string {
	if !p.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

func (p Printer) write(text string) { _, _ = io.WriteString(p.W, text) }
