package config

import (
	"bytes"
	"cmp"
	"iter"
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
	invalid := false
	for closing = start + 1; closing < len(text) && text[closing] != '"' && text[closing] != '\n'; closing++ {
		if text[closing] != '\\' {
			continue
		}
		escape := validEscape().FindString(text[closing:min(closing+len(`\u0000`), len(text))])
		switch {
		case escape == `\"` && endsFolder(text, start, closing, len(single) > 0):
			single = append(single, closing)
			invalid = true
		case escape == `\"`, escape == `\\`, escape == `\/`, len(escape) > 2:
			closing++
		default:
			single = append(single, closing)
			invalid = invalid || escape == ""
		}
	}
	written := text[start+1 : closing]
	if single == nil || !invalid && (!windowsPath().MatchString(written) || hasLineBreaks(written)) {
		return closing, nil
	}
	if strings.HasPrefix(written, `\\`) && !strings.HasPrefix(written, `\\\`) { // a network share
		single = append([]int{start + 1, start + 2}, single...)
	}
	return closing, single
}

// endsFolder reports whether \" is the last backslash of a path and the closing quote, as in "C:\data\".
func endsFolder(text string, start, backslash int, afterSingle bool) bool {
	const window = 512 // so that a long string with many quotes is not searched again for each
	rest := text[backslash+1 : min(backslash+window, len(text))]
	if backslash-start > window || !valueEnd().MatchString(rest) {
		return false
	}
	written := text[start+1 : backslash]
	isDrive := len(written) == len("C:") && written[1] == ':'
	return !strings.Contains(written, `"`) &&
		(isDrive && !strings.HasPrefix(rest, `"}`) || afterSingle && windowsPath().MatchString(written))
}

// hasLineBreaks tells a script that names a path from a path: no folder is called "n".
func hasLineBreaks(written string) bool {
	return strings.HasSuffix(written, `\n`) || strings.Contains(written, `\n `) || strings.Contains(written, `\r\n`) ||
		strings.Contains(written, `\\`) && strings.Contains(written, " ") && strings.Contains(written, `\n`)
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
			doubled = append(append(doubled, data[copied:offset]...), '\\')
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
	for offsets := range singleBackslashes(text) {
		for _, offset := range offsets {
			if validEscape().Match(text[offset:]) && text[offset+1] != '"' {
				continue
			}
			l.refuse(problem{
				rule: ruleSyntax, hosts: host.All, offset: offset,
				message: "a string holds a single backslash, which JSON takes for an escape",
				hint:    backslashHint, fix: doubleBackslashes(offsets),
			})
			for _, offset := range offsets {
				text[offset] = '/'
			}
			l.slashed = true
			l.awaitsFix = cmp.Or(l.awaitsFix, ruleSyntax.ID)
			break
		}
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
