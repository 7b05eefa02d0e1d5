package skills

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
)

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
