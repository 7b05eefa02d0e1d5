package skills

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
)

// readFlat reads the frontmatter that most skills have, a line of "key: text" for each field, without the parser.
// It gives up on anything else. BenchmarkFrontmatter shows what it saves on each skill.
func readFlat(text string, start int) (fields []Field, ok bool) {
	fields = make([]Field, 0, 4)
	for at := start; at < len(text); at = nextLine(text, at) {
		line := text[at:lineEnd(text, at)]
		key, value, _ := strings.Cut(line, ": ")
		node, ok := flatValue(value)
		if !ok || !isPlainKey(key) || len(fields) == maxFields {
			return nil, false
		}
		for _, field := range fields {
			if field.Key == key {
				return nil, false
			}
		}
		fields = append(fields, Field{Key: key, Start: at, ValueStart: at + len(line) - len(value), ValueEnd: at + len(line), node: node})
	}
	return fields, !strings.HasSuffix(text, "\r") // a carriage return on its own is part of the value
}

func flatValue(value string) (*yaml.Node, bool) {
	if value == "" || needsMask(value) || strings.ContainsAny(value, "\t\r") {
		return nil, false
	}
	if style := quoteStyle(value[0]); style != 0 {
		inner, closed := strings.CutSuffix(value[1:], value[:1])
		return &yaml.Node{Kind: yaml.ScalarNode, Style: style, Value: inner}, closed && !strings.Contains(inner, value[:1]) &&
			!strings.Contains(inner, `\`)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}, staysPlain(value)
}

func quoteStyle(c byte) yaml.Style {
	switch c {
	case '"':
		return yaml.DoubleQuotedStyle
	case '\'':
		return yaml.SingleQuotedStyle
	}
	return 0
}

// staysPlain reports whether one line of printable text is a single scalar without quotes.
func staysPlain(value string) bool {
	return value != "" && strings.IndexByte(" -?:,[]{}#&*!|>'\"%@`", value[0]) < 0 && strings.IndexByte(": ", value[len(value)-1]) < 0 &&
		!strings.Contains(value, ": ") && commentStart(value, 0) == len(value)
}

// isPlainKey reports whether key is an ordinary field name, which every parser reads as text.
func isPlainKey(key string) bool {
	const maxLength = 100
	for i := range len(key) {
		if c := key[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '-' && c != '_') {
			return false
		}
	}
	return len(key) <= maxLength && plainKind(key, host.CLI) == kindString
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
