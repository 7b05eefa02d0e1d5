package skills

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// The Go parser follows YAML 1.1 in places where the hosts follow 1.2: it breaks lines at U+0085 and U+2028, and
// refuses control characters and escaped surrogate pairs. Such a character is moved to a private plane before
// parsing and back afterwards, which keeps every line and column.
const (
	maskPlane       = 0x100000
	maskedBackslash = string(rune(maskPlane + '\\'))
)

// source is a stretch of YAML in a file, and the way back from the parser's positions to the file's offsets.
type source struct {
	text   string // the file, up to the end of the YAML
	start  int
	masked string

	line, column, at int // the last position looked up; most look-ups go forward from it
}

func newSource(text string, start int) *source {
	return &source{text: text, start: start, masked: mask(text[start:]), line: 1, column: 1, at: start}
}

func (s *source) offsetOf(node *yaml.Node) int { return s.offset(node.Line, node.Column) }

func (s *source) offset(line, column int) int {
	if line < s.line || line == s.line && column < s.column {
		s.line = 1
		s.column = 1
		s.at = s.start
	}
	for s.at < len(s.text) && (s.line < line || s.line == line && s.column < column) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		s.at += size
		s.column++
		if r == '\n' {
			s.line++
			s.column = 1
		}
	}
	return s.at
}

// isUnprintable reports whether legacy's parser refuses a character.
func isUnprintable(r rune) bool {
	isLowControl := r < ' ' && r != '\t' && r != '\n' && r != '\r'
	isHighControl := 0x7f <= r && r <= 0x9f && r != 0x85
	return isLowControl || isHighControl || r == 0xfffe || r == 0xffff
}

func isMasked(r rune) bool {
	return isUnprintable(r) || r == 0x85 || r == 0x2028 || r == 0x2029 || r == 0xfeff
}

func needsMask(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' {
			return !utf8.ValidString(text[i:]) || strings.ContainsFunc(text[i:], isMasked)
		}
	}
	return false
}

func mask(text string) string {
	var masked strings.Builder
	masked.Grow(len(text))
	escaped := false
	for i, r := range text {
		rest := text[i+1:]
		// The Go parser also takes \' as an escape, which the hosts do not.
		oddEscape := r == '\\' && !escaped && (strings.HasPrefix(rest, "'") || utf16.IsSurrogate(escapedUnit(rest)))
		escaped = r == '\\' && !escaped
		if oddEscape || isMasked(r) || r == '\r' && !strings.HasPrefix(rest, "\n") {
			r += maskPlane
		}
		masked.WriteRune(r)
	}
	return masked.String()
}

// escapedUnit returns the value of the uXXXX that text starts with, or 0.
func escapedUnit(text string) rune {
	if len(text) < len("uXXXX") || text[0] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(text[1:len("uXXXX")], 16, 16)
	return rune(unit)
}

// unmask returns a scalar's value as the hosts read it.
func unmask(node *yaml.Node) string {
	const maskLead = "\xf4"
	if !strings.Contains(node.Value, maskLead) {
		return node.Value
	}
	var units []uint16
	for rest := node.Value; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		if unit := escapedUnit(rest); r == maskPlane+'\\' && node.Style&yaml.DoubleQuotedStyle != 0 && unit != 0 {
			units = append(units, uint16(unit)) //nolint:gosec // It has 16 bits.
			rest = rest[len("uXXXX"):]
			continue
		}
		if original := r - maskPlane; original >= 0 && (isMasked(original) || original == '\\' || original == '\r') {
			r = original
		}
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units))
}
