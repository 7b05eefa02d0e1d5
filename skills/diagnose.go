package skills

import (
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

var (
	blockHeader = lazy.Pattern(`^[|>][-+0-9]{0,2}[ \t]*(#.*)?\r?(\n|$)`)
	drivePath   = lazy.Pattern(`\b[C-Zc-z]:\\[^\\"]`)
	validEscape = lazy.Pattern(`\\([0abtnvfre "/\\N_LP\t\r\n]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})`)
)

// diagnose puts a parser's complaint in plain words where it is a known accident, and plans the repair where that is certain.
func (s *Skill) diagnose(f fault) (fault, []diag.Edit) {
	line := lineStart(s.text, f.offset)
	if f.indent > 0 {
		return f, []diag.Edit{{Start: line, End: line, New: strings.Repeat(" ", f.indent)}}
	}
	if f.syntax {
		f.cause = "the frontmatter is not valid YAML (" + f.cause + ")"
		f.hint = `fix this line or the one above; if the fields end earlier, close them with a line of "---"`
		if strings.Contains(s.text[line:skipBlanks(s.text, line)], "\t") {
			f.offset = line
			f.cause = "a line is indented with a tab"
			f.hint = "indent it with spaces"
			return f, nil
		}
	}
	field, ok := s.fieldAt(f.offset)
	if !ok || f.syntax && field.node != nil || !f.syntax && (f.hint != "" || f.offset < field.ValueStart) {
		return f, nil
	}
	key := field.Key
	start := field.ValueStart
	if s.isNested(field) {
		// The fault is in one of the entries, and only an entry on one line is certain.
		colon := keyEnd(s.text[:lineEnd(s.text, line)], skipBlanks(s.text, line))
		key = strings.TrimSpace(s.text[line:colon])
		if colon == lineEnd(s.text, line) || !isPlainKey(key) {
			return f, nil
		}
		start = skipBlanks(s.text, colon+1)
		field.ValueEnd = lineEnd(s.text, line)
	}
	guess, ok := guessValue(s.text[start:field.ValueEnd], key == "description")
	if !ok {
		return f, nil
	}
	f.offset = start + guess.at
	f.cause = fmt.Sprintf("the value of %s %s", quoteShort(key), guess.cause)
	f.hint = guess.hint
	edit := diag.Edit{Start: start, End: start + guess.length, New: guess.repaired}
	if guess.repaired == "" || guess.repaired == s.text[edit.Start:edit.End] || !s.fixes(edit, field) {
		return f, nil
	}
	return f, []diag.Edit{edit}
}

// fieldAt returns the field whose value holds offset.
func (s *Skill) fieldAt(offset int) (Field, bool) {
	for _, field := range slices.Backward(s.Fields) {
		if field.Start <= offset {
			return field, field.ValueStart < field.ValueEnd && offset <= field.ValueEnd
		}
	}
	return Field{}, false
}

// isNested reports whether a field's value starts on a line of its own, and is not prose.
func (s *Skill) isNested(field Field) bool {
	return field.Key != "description" && field.ValueStart > lineEnd(s.text, field.Start)
}

// fixes reports whether the parser gets past an edited value.
func (s *Skill) fixes(edit diag.Edit, field Field) bool {
	text := s.text[:edit.Start] + edit.New
	_, failure := load(text+s.text[edit.End:max(edit.End, field.ValueEnd)], lineStart(text, field.Start))
	return failure == nil
}

// guess is what went wrong in a value.
type guess struct {
	at          int // where, within the value
	cause, hint string
	length      int    // of the value without a comment after it
	repaired    string // empty unless the meaning is certain
}

// guessValue recognises text that was written as if YAML had no syntax. Only prose may run over several lines.
func guessValue(value string, prose bool) (guess, bool) {
	if value == "" || blockHeader().MatchString(value) {
		return guess{}, false
	}
	g := guess{length: textLength(value)}
	value = value[:g.length]
	colon := keyEnd(" "+value, 0) - 1
	switch first := value[0]; {
	case quoteStyle(first) != 0:
		g.cause, g.repaired = guessQuoted(value)
		g.hint = "put the whole value in single quotes, and double each single quote inside it"
	case strings.HasPrefix(value, "- ") && strings.Contains(value, "\n"):
		return guess{}, false
	case first == '{' || first == '[' && (!prose && flowEnd(value, 0) == len(value) || !strings.Contains(value, "]")):
		return guess{}, false
	case strings.IndexByte("[]}*!|>%@`,", first) >= 0 || strings.HasPrefix(value, "- ") || strings.HasPrefix(value, "? "):
		g.cause = fmt.Sprintf("starts with %q, which is YAML syntax", value[:1])
		g.repaired = quote(value)
	case colon < len(value):
		g.at = colon
		g.cause = "has a colon that YAML takes for the end of a key"
		g.repaired = quote(value)
	default:
		return guess{}, false
	}
	if !isOneValue(value, prose) {
		g.repaired = ""
	}
	return g, true
}

// textLength leaves out a comment on the last line. A # that does not stand apart from plain text is part of it.
func textLength(value string) int {
	from := lineStart(value, len(value))
	afterQuote := from == 0 && quoteStyle(value[0]) != 0
	if afterQuote {
		from = strings.LastIndex(value, value[:1]+" #") + 1
		if from <= 1 {
			from = quotedEnd(value, 0)
		}
	}
	for at := commentStart(value, from); at < len(value); at = commentStart(value, at+1) {
		if looksLikeComment(value, at) || afterQuote && !isHashInText(value, at) {
			return len(strings.TrimRight(value[:at], " \t\r\n"))
		}
	}
	return len(value)
}

// isOneValue reports whether every further line can only be more of the same text, and no misplaced field, comment or body.
func isOneValue(value string, prose bool) bool {
	for at := nextLine(value, 0); at < len(value); at = nextLine(value, at) {
		line := value[at:lineEnd(value, at)]
		content := strings.TrimSpace(line)
		key, _, _ := strings.Cut(content, ":")
		if !prose || content != "" && (line[0] != ' ' || content[0] == '#' || slices.Contains(knownKeys(), key)) {
			return false
		}
	}
	return true
}

// guessQuoted handles a value that starts with a quote.
func guessQuoted(value string) (cause, repaired string) {
	mark := value[:1]
	end := quotedEnd(value, 0)
	inner, wrapped := strings.CutSuffix(value[1:], mark)
	switch {
	case end == len(value) && (!wrapped || mark == "'"):
		return "opens a quote that is never closed", ""
	case end == len(value):
		cause = "has a backslash that starts no valid escape"
		if strings.Contains(inner, `\'`) && strings.Count(inner, `\`) == strings.Count(inner, `\'`) {
			return cause, mark + strings.ReplaceAll(inner, `\'`, "'") + mark
		}
		// Beside a valid escape, a backslash may have been meant either way.
		if !validEscape().MatchString(inner) || drivePath().MatchString(inner) && !strings.Contains(inner, `\\`) &&
			!strings.Contains(inner, `"`) {
			repaired = quote(inner)
		}
		return cause, repaired
	case strings.Contains(value, `\`) || strings.Contains(value, "''"):
		return "goes on after its closing quote", ""
	case wrapped && (isSpace(value[end-2]) || isLetter(value[end])):
		// The second quote opens a phrase or is an apostrophe, so the outer pair wraps the value.
		return "has the same kind of quote inside it as around it", quote(inner)
	case wrapped && mark == "'":
		return "has the same kind of quote inside it as around it", ""
	}
	return "goes on after its closing quote", quote(value)
}

// quote wraps text, which may run over several lines, in the quotes that change the fewest of its bytes.
func quote(text string) string {
	if strings.ContainsAny(text, `"\`) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return `"` + text + `"`
}
