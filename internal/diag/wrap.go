package diag

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks a line between words so that it fits in width, and starts each later line with indent.
// A word that is too long stays whole, and so does a command at the end, to be copied. Zero breaks nothing.
func Wrap(line string, width int, indent string) string {
	if width <= 0 || len(line) <= width {
		return line
	}
	words := withCommandAsOne(strings.Split(line, " "))
	var wrapped strings.Builder
	column := 0
	hasText := false
	for i, word := range words {
		size := ansi.StringWidth(word)
		switch {
		case hasText && size > 0 && column+1+size > width:
			wrapped.WriteString("\n" + indent)
			column = len(indent)
		case i > 0:
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += size
		hasText = hasText || size > 0
	}
	return wrapped.String()
}

// withCommandAsOne joins the words of a clinectl command that follows a label, as in "run: clinectl undo".
func withCommandAsOne(words []string) []string {
	isLabel := func(i int) bool { return i < len(words) && strings.HasSuffix(ansi.Strip(words[i]), ":") }
	for i := 1; i < len(words); i++ {
		// "clinectl proxy:" starts a message, and is no command.
		if isLabel(i-1) && ansi.Strip(words[i]) == "clinectl" && !isLabel(i+1) {
			return append(words[:i], strings.Join(words[i:], " "))
		}
	}
	return words
}

// wrapLines wraps each line of a text, and indents the rest of one by hang more than its start.
func wrapLines(text string, width int, hang string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		margin := line[:len(line)-len(strings.TrimLeft(line, " "))]
		lines[i] = Wrap(line, width, margin+hang)
	}
	return strings.Join(lines, "\n")
}
