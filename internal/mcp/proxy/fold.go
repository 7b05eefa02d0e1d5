package proxy

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"clinectl/internal/cline/host"
)

const (
	// longestLine leaves room for the indentation and escapes that the CLI's cache adds to a line.
	longestLine = host.MaxReadLine * 3 / 4
	// foldWidth is where a longer line is broken, in bytes, so that ten lines fit one read_files.
	foldWidth = 750

	foldMark = "↩"
	foldNote = "A line that ends in " + foldMark + " goes on in the next; " +
		"that mark and its line break are not part of the data."
)

// foldLines breaks the lines that read_files would cut. JSON is broken between its values, where
// that changes nothing. Any other break gets foldMark, and isMarked says whether there is one.
func foldLines(text string) (folded string, isMarked bool) {
	if !hasLongLine(text) {
		return text, false
	}
	if isJSON(text) {
		text = breakBetweenValues(text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		for len(line) > longestLine {
			end := breakPoint(line)
			out.WriteString(line[:end] + foldMark + "\n")
			line = line[end:]
			isMarked = true
		}
		out.WriteString(line)
	}
	return out.String(), isMarked
}

func hasLongLine(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > longestLine {
			return true
		}
	}
	return false
}

func isJSON(text string) bool { return json.Valid([]byte(text)) }

// breakPoint returns where to break a long line: after a word if one ends near foldWidth, so that
// a search still finds it, and else between two characters.
func breakPoint(line string) int {
	if space := strings.LastIndexAny(line[:foldWidth], " ,;"); space > foldWidth/2 {
		return space + 1
	}
	end := foldWidth
	for end > foldWidth-utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end--
	}
	return end
}

// breakBetweenValues starts a new line after the last comma that keeps a line within foldWidth.
func breakBetweenValues(text string) string {
	var out strings.Builder
	written := 0   // how much of text is in out
	lineStart := 0 // where the current line starts
	lastComma := 0 // the offset after the last comma outside a string
	inString := false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case inString && char == '\\':
			i++
		case char == '"':
			inString = !inString
		case char == '\n':
			lineStart = i + 1
		case char == ',' && !inString:
			lastComma = i + 1
		}
		if i-lineStart >= foldWidth && lastComma > lineStart {
			out.WriteString(text[written:lastComma] + "\n")
			written = lastComma
			lineStart = lastComma
		}
	}
	return out.String() + text[written:]
}
