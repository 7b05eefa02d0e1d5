package config

import (
	"bytes"
	"fmt"

	"clinectl/internal/diag"
	"clinectl/internal/jsontext"
)

// ErrTooDeep is the cause of a SyntaxError for a file past the nesting limit.
var ErrTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", diag.MaxNesting)

// maxMembers bounds the memory that a file of tiny members takes. At the limit on a file's size it
// leaves 67 bytes for each entry, which is less than a working server needs.
const maxMembers = 250_000

// ErrTooWide is the cause of a SyntaxError for a file with an object past the limit on members.
var ErrTooWide = fmt.Errorf("an object has more than the limit of %d members", maxMembers)

// TooDeep finds the first bracket past diag.MaxNesting. JSON parsers recurse, so ask before parsing.
func TooDeep(data []byte) (offset int, found bool) {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = jsontext.StringEnd(data, i) - 1
		case '/':
			i += commentLength(data[i:]) - 1
		case '{', '[':
			depth++
			if depth > diag.MaxNesting {
				return i, true
			}
		case '}', ']':
			depth--
		}
	}
	return 0, false
}

// TooWide finds the first member past the limit in JSON that is not too deep.
func TooWide(data []byte) (offset int, found bool) {
	if bytes.Count(data, []byte(":")) <= maxMembers {
		return 0, false
	}
	var members [diag.MaxNesting + 1]int // of each open object
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = jsontext.StringEnd(data, i) - 1
		case '{':
			depth = min(depth+1, diag.MaxNesting)
			members[depth] = 0
		case '}':
			depth = max(depth-1, 0)
		case ':':
			members[depth]++
			if members[depth] > maxMembers {
				return i, true
			}
		}
	}
	return 0, false
}

// commentLength lets TooDeep serve JSON with comments too, where a quote in one opens no string.
func commentLength(text []byte) int {
	for _, marks := range [...]struct{ opening, closing string }{{"//", "\n"}, {"/*", "*/"}} {
		if rest, ok := bytes.CutPrefix(text, []byte(marks.opening)); ok {
			_, after, _ := bytes.Cut(rest, []byte(marks.closing))
			return len(text) - len(after)
		}
	}
	return 1
}
