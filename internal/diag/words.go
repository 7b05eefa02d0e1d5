package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Safe makes text from a file or a server harmless on a terminal: control and invisible characters,
// other than tab and newline, come out as Go escapes.
func Safe(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	const zeroWidthJoiner = '\u200d' // part of many emoji
	if r == '\n' || r == '\t' || r == zeroWidthJoiner {
		return false
	}
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// SafeLine is Safe for text that must stay on one line.
func SafeLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Safe(text), "\n", `\n`), "\t", " ")
}

// Count gives "1 tool" or "3 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// SomeOf joins the first names of a list, and counts the rest.
func SomeOf(names []string) string { return SomeAs(names, func(name string) string { return name }) }

// SomeAs is SomeOf with each name that is shown spelled by spell, such as strconv.Quote.
func SomeAs(names []string, spell func(string) string) string {
	const shown = 10
	spelled := make([]string, min(len(names), shown))
	for i := range spelled {
		spelled[i] = spell(names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(spelled, ", "), len(names)-shown)
	}
	return strings.Join(spelled, ", ")
}

// UnknownName returns the error for a name that is not among known. It suggests the nearest one,
// or else gives listCommand as the next step.
func UnknownName(noun, name string, known []string, listCommand string) *Error {
	err := Refuse("no %s is named %q", noun, name)
	if nearest, ok := Nearest(name, known); ok {
		return err.WithHint("did you mean %q?", nearest)
	}
	return err.WithHint("see them all with: %s", listCommand)
}

// Nearest returns the known name that is most likely what was meant, if any is close.
func Nearest(name string, known []string) (nearest string, ok bool) {
	typed := []rune(strings.ToLower(name))
	best := 2 + len(typed)/4
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := editDistance(typed, []rune(lower))
		if len(typed) >= 3 && strings.Contains(lower, string(typed)) {
			distance = min(distance, 1)
		}
		if distance < best && distance < len(typed) {
			nearest = candidate
			best = distance
			ok = true
		}
	}
	return nearest, ok
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
