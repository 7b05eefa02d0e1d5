package importer

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/lazy"
)

// filler is what a web page or a README adds to JSON: no-break spaces as indentation, and a line
// such as "..." or "...other servers..." for what it leaves out.
var filler = lazy.Pattern(`(?m)^[ \t\x{a0}]*(?:(?:\.\.\.|…)[\w .…]*,?[ \t]*\r?$|\x{a0})`)

func blanksFor(text []byte) []byte { return bytes.Repeat([]byte{' '}, len(text)) }

// isFragment reports whether JSON is members without the braces around them.
func isFragment(text []byte) bool { return bytes.HasSuffix(jsonStart().Find(text), []byte{'"'}) }

// parseJSON takes comments, trailing commas, and members without the braces around them.
func (s snippet) parseJSON() (document, *syntaxError) {
	body := s.text
	if bytes.Contains(body, []byte("...")) || bytes.ContainsAny(body, "…\u00a0") {
		body = filler().ReplaceAllFunc(body, blanksFor)
	}
	// Either way one byte goes in front, and a line end follows, which hujson wants after a comment.
	source := "{" + string(body) + "\n}"
	if !isFragment(body) {
		source = " " + withoutLastComma(string(body)) + "\n"
	}
	standard, err := hujson.Standardize(config.DoubleBackslashes([]byte(source)))
	if err == nil {
		return document{root: gjson.ParseBytes(standard), offset: s.offset - 1}, nil
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	offset := offsetOf(source, line, column)
	offsetInText := min(max(offset-1, 0), len(s.text)) // less the byte that was put in front
	return document{}, &syntaxError{
		offset:      s.offset + offsetInText,
		cause:       jsonCause(err, source[offset:]),
		isAfterJSON: strings.Contains(err.Error(), "after top-level value"),
	}
}

func withoutLastComma(text string) string {
	if before, found := strings.CutSuffix(strings.TrimRight(text, " \t\r\n"), ","); found {
		return before
	}
	return text
}

// jsonCause rewords hujson's error, because the original may quote a credential.
func jsonCause(err error, rest string) string {
	message := err.Error()
	switch {
	case strings.HasPrefix(rest, "“"), strings.HasPrefix(rest, "”"), strings.HasPrefix(rest, "'"):
		return `JSON takes only straight double quotes (")`
	case strings.Contains(message, "unexpected EOF"):
		return "the text ends before its JSON is complete"
	case strings.Contains(message, `invalid literal: "`):
		return `a string holds a line break or a backslash that is not doubled (\\)`
	case strings.Contains(message, "invalid literal"):
		return "a name or a value lacks its double quotes"
	}
	_, afterPlace, _ := strings.Cut(strings.TrimPrefix(message, "hujson: "), ": ")
	return afterPlace
}

// splitJSON separates complete JSON from what was copied after it: prose, more JSON, or the braces
// that closed around a fragment. It returns nil for any other fault. That includes an extra brace in
// the middle, because splitting there would silently lose the members after it.
func (s snippet) splitJSON(fault *syntaxError) []snippet {
	end := fault.offset - s.offset
	leftOver := ", \t\r\n"
	if fault.isAfterJSON && isFragment(s.text) {
		// A brace of the text has closed the one that parseJSON opened.
		end = max(bytes.LastIndexByte(s.text[:end], '}'), 0)
		leftOver += "}]"
	}
	if !fault.isAfterJSON {
		// Prose after a fragment fails inside the braces that parseJSON added.
		lastBrace := bytes.LastIndexByte(s.text, '}')
		failsAfterIt := lastBrace >= 0 && lastBrace < end
		if !failsAfterIt || !isFragment(s.text) {
			return nil
		}
		if bytes.Contains(s.text[lastBrace:], []byte{'"'}) {
			return nil // what follows may be another member rather than prose
		}
		end = lastBrace + 1
	}
	rest := bytes.TrimLeft(s.text[end:], leftOver)
	continuesJSON := len(rest) > 0 && bytes.ContainsAny(rest[:1], `"}]:`)
	if end == len(s.text) || continuesJSON {
		return nil
	}
	first := snippet{text: s.text[:end], offset: s.offset}
	restOffset := s.offset + len(s.text) - len(rest)
	return append([]snippet{first}, jsonInProse(rest, restOffset)...)
}
