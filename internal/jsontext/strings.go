// Package jsontext works on JSON as text, for callers that must keep its bytes or cannot rely on its syntax.
package jsontext

import (
	"strings"

	"github.com/tidwall/gjson"
)

// StringEnd returns the offset just past the string whose opening quote is at start.
// A string that is never closed ends with its line, so that one mistake does not swallow the rest.
func StringEnd[Text string | []byte](text Text, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\n':
			return i
		case '"':
			return i + 1
		case '\\':
			if i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		}
	}
	return len(text)
}

// MapStrings applies change to each string in a JSON text, keys too.
// A string that it leaves alone keeps its spelling.
func MapStrings(text string, change func(string) string) string {
	var mapped strings.Builder
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			return mapped.String() + text
		}
		end := StringEnd(text, start)
		literal := text[start:end]
		value := gjson.Parse(literal).Str
		if changed := change(value); changed != value {
			literal = Quote(changed)
		}
		mapped.WriteString(text[:start])
		mapped.WriteString(literal)
		text = text[end:]
	}
}
