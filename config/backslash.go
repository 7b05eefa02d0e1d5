package config

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

var (
	// These match a string as it is written in the file, without its quotes.
	windowsPath = lazy.Pattern(`(?:^|[\s=;,'"/])(?:[A-Za-z]:|\.\.?|~|%\w+%)\\+[\w.$@]|^\\\\[\w.-]+\\\w|` +
		`^\S+\.(?:[cm]?js|ts|py|exe|cmd|bat|ps1|jar|dll|json)$`)
	validEscape = lazy.Pattern(`^\\(?:["\\/bfnrt]|u[0-9A-Fa-f]{4})`)
	valueEnd    = lazy.Pattern(`^"[ \t]*(?:[,\]}\r\n]|$)`)
)

// readString reads the string whose opening quote is at start. It returns the offset of its closing quote, and those of
// the backslashes that were meant as text: each single one, if the string has an invalid escape or is a Windows path.
func readString(text string, start int) (closing int, single []int) {
	isInvalid := false
	closing = start + 1
	for ; closing < len(text) && text[closing] != '"' && text[closing] != '\n'; closing++ {
		if text[closing] != '\\' {
			continue
		}
		escape := escapeAt(text, closing)
		switch {
		case escape == `\"` && endsFolder(text, start, closing, len(single) > 0):
			single = append(single, closing)
			isInvalid = true
		case escape == `\"`, escape == `\\`, escape == `\/`, strings.HasPrefix(escape, `\u`):
			closing++ // no one types these in a path by accident
		default:
			single = append(single, closing)
			isInvalid = isInvalid || escape == ""
		}
	}
	if single == nil {
		return closing, nil
	}
	written := text[start+1 : closing]
	isPath := windowsPath().MatchString(written) && !hasLineBreaks(written)
	if !isInvalid && !isPath {
		return closing, nil
	}
	isNetworkShare := strings.HasPrefix(written, `\\`) && !strings.HasPrefix(written, `\\\`)
	if isNetworkShare {
		single = append([]int{start + 1, start + 2}, single...)
	}
	return closing, single
}

// escapeAt returns the JSON escape that starts at a backslash, or "" if none does.
func escapeAt(text string, backslash int) string {
	const longest = len(`\u0000`)
	return validEscape().FindString(text[backslash:min(backslash+longest, len(text))])
}

// endsFolder reports whether \" is the last backslash of a path and the closing quote, as in "C:\data\".
func endsFolder(text string, start, backslash int, afterSingle bool) bool {
	// The window keeps a long string with many quotes from being searched again for each.
	const window = 512
	rest := text[backslash+1 : min(backslash+window, len(text))]
	if backslash-start > window || !valueEnd().MatchString(rest) {
		return false
	}
	written := text[start+1 : backslash]
	if strings.Contains(written, `"`) {
		return false
	}
	isDrive := len(written) == len("C:") && written[1] == ':'
	if isDrive && !strings.HasPrefix(rest, `"}`) {
		return true
	}
	return afterSingle && windowsPath().MatchString(written)
}

// hasLineBreaks tells a script that names a path from a path: no folder is called "n".
func hasLineBreaks(written string) bool {
	if strings.HasSuffix(written, `\n`) || strings.Contains(written, `\n `) || strings.Contains(written, `\r\n`) {
		return true
	}
	// Whoever doubled one backslash in a sentence meant the single ones as escapes.
	return strings.Contains(written, `\\`) && strings.Contains(written, " ") && strings.Contains(written, `\n`)
}

// singleBackslashes yields, for each string in JSON with comments that has any, the offsets of those that were meant as text.
func singleBackslashes(data []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if bytes.IndexByte(data, '\\') < 0 {
			return
		}
		text := string(data)
		for i := 0; i < len(text); i++ {
			var single []int
			switch text[i] {
			case '/':
				i += commentLength(data[i:]) - 1
			case '"':
				i, single = readString(text, i)
			}
			if single != nil && !yield(single) {
				return
			}
		}
	}
}

// DoubleBackslashes returns JSON in which the Windows paths that were typed with single backslashes have double ones.
func DoubleBackslashes(data []byte) (doubled []byte) {
	copied := 0
	for offsets := range singleBackslashes(data) {
		for _, offset := range offsets {
			doubled = append(doubled, data[copied:offset]...)
			doubled = append(doubled, '\\')
			copied = offset
		}
	}
	return append(doubled, data[copied:]...)
}

func doubleBackslashes(offsets []int) []diag.Edit {
	edits := make([]diag.Edit, len(offsets))
	for i, offset := range offsets {
		edits[i] = diag.Edit{Start: offset, End: offset + 1, New: `\\`}
	}
	return edits
}

const backslashHint = `write each backslash twice, as in C:\\Users, or use /`

// blankBackslashes reports the strings that single backslashes make invalid, and overwrites those with slashes.
func (l *linter) blankBackslashes(text []byte) {
	breaksJSON := func(offset int) bool { return !validEscape().Match(text[offset:]) || text[offset+1] == '"' }
	for offsets := range singleBackslashes(text) {
		first := slices.IndexFunc(offsets, breaksJSON)
		if first < 0 {
			continue
		}
		l.refuse(problem{
			rule: ruleSyntax, hosts: host.All, offset: offsets[first],
			message: "a string holds a single backslash, which JSON takes for an escape",
			hint:    backslashHint, fix: doubleBackslashes(offsets),
		})
		for _, offset := range offsets {
			text[offset] = '/'
		}
		l.slashed = true
		l.awaitsFix = cmp.Or(l.awaitsFix, ruleSyntax.ID)
	}
}

// checkBackslashes reports a Windows path whose backslashes all happen to form escapes, as in "d:\tools\new".
func (e entryLinter) checkBackslashes(value launchValue) {
	if !strings.ContainsAny(value.Str, "\b\f\n\r\t") {
		return
	}
	if _, single := readString(e.text, value.Index); single != nil {
		e.warn(ruleBackslash, host.All, value.Result,
			value.String()+` is a path with single backslashes, so Cline reads \t as a tab and \n as a line break`,
			backslashHint, doubleBackslashes(single)...)
	}
}
