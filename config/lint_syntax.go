package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/jsontext"
)

// ParseLeniently reads on behind a byte order mark, comments, trailing commas and stray braces, which
// no host does. It returns nil if the file has any other fault in its syntax.
func ParseLeniently(data []byte) *Document {
	l := newLinter(LintOptions{})
	doc := l.parse(data)
	if !l.slashed {
		return doc
	}
	return nil
}

// parse reports what strict JSON refuses, and reads on behind whatever can be repaired.
// It returns nil if the entries cannot be reached.
func (l *linter) parse(data []byte) *Document {
	l.source = string(data)
	hosts := host.Where(func(h host.Host) bool { return !takenAsEmpty(h, l.source) })
	if host.Trim(l.source) == "" {
		l.checkBlank(hosts)
		return nil
	}
	if l.Project {
		hosts = host.All
	}
	text := l.decode(data, hosts)
	l.blankFence(text)
	l.blankBackslashes(text)
	l.blankExtras(text)
	l.blankTail(text)
	l.text = string(text)
	if host.Trim(l.text) == "" {
		l.checkBlank(host.All)
		return nil
	}
	doc, err := Parse(text)
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		l.refuseSyntax(syntax, hosts)
		return nil
	}
	l.layout = detectStyle(l.text, doc.Root)
	return doc
}

func (l *linter) checkBlank(hosts host.Set) {
	if l.Project {
		l.refuseEmptyProject()
		return
	}
	l.refuse(problem{
		rule: ruleNoServers, hosts: hosts, message: "the file is empty", hint: `write {"mcpServers": {}}`,
		fix: []diag.Edit{{End: len(l.source), New: "{\n  " + Raw(ServersKey) + ": {}\n}\n"}},
	})
}

// refuseEmptyProject offers no repair, which would take all of the team's servers away.
func (l *linter) refuseEmptyProject() {
	l.refuse(problem{
		rule: ruleNoServers, hosts: host.All, message: "the file is empty",
		hint: `restore it, or for a project without servers write {"mcpServers": {}}`,
	})
}

// decode returns the file as UTF-8, with spaces for a byte order mark.
func (l *linter) decode(data []byte, hosts host.Set) []byte {
	p := problem{rule: ruleEncoding, hosts: hosts, hint: "save it as UTF-8, without a BOM"}
	if bytes.HasPrefix(data, []byte(bom.Mark)) {
		p.message = "the file starts with a byte order mark (BOM)"
		p.fix = []diag.Edit{{End: len(bom.Mark)}}
		l.refuse(p)
		return append([]byte("   "), data[len(bom.Mark):]...)
	}
	if text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
		l.source = string(text)
		l.awaitsFix = ruleEncoding.ID
		p.message = "the file is saved as UTF-16"
		p.fix = []diag.Edit{{End: len(data), New: l.source}}
		l.refuse(p)
		return text
	}
	return bytes.Clone(data)
}

// blankFence reports a Markdown code fence around the whole text, and overwrites it with spaces.
func (l *linter) blankFence(text []byte) {
	const fence = "```"
	start := len(text) - len(bytes.TrimLeft(text, jsonSpace))
	end := len(bytes.TrimRight(text, jsonSpace))
	opening, _, _ := bytes.Cut(text[start:], []byte("\n"))
	inside := start + len(opening) + 1
	closing := end - len(fence)
	if !bytes.HasPrefix(opening, []byte(fence)) || bytes.ContainsRune(opening, '{') || !bytes.HasSuffix(text[:end], []byte(fence)) ||
		closing < inside {
		return
	}
	l.refuse(problem{
		rule: ruleSyntax, hosts: host.All, offset: start, message: errFence.Error(), hint: "remove its two lines",
		fix: []diag.Edit{{Start: start, End: inside}, {Start: closing, End: len(text)}},
	})
	blank(text[start:inside])
	blank(text[closing:])
}

// blankExtras reports comments and trailing commas, and overwrites them with spaces.
// hujson would give up at any other fault, and one run is to report them all.
func (l *linter) blankExtras(text []byte) {
	comma := -1
	previous := byte(0) // a comma after a value, if that was the last token
	for i := 0; i < len(text); i++ {
		c := text[i]
		if strings.IndexByte(jsonSpace, c) >= 0 {
			continue
		}
		if end := commentsEnd(l.source, i); end > i {
			l.refuse(problem{
				rule: ruleComment, hosts: host.All, offset: i, message: "JSON allows no comments", hint: "remove the comment",
				fix: []diag.Edit{cutComment(l.source, i, end)},
			})
			blank(text[i:end])
			i = end - 1
			continue
		}
		if strings.HasPrefix(l.source[i:], "/*") {
			return // it never ends, which Parse reports
		}
		if comma >= 0 && (c == '}' || c == ']') {
			l.refuse(problem{
				rule: ruleTrailingComma, hosts: host.All, offset: comma, message: "JSON allows no comma after the last item",
				hint: "remove the comma",
				fix:  []diag.Edit{{Start: comma, End: comma + 1}},
			})
			text[comma] = ' '
		}
		comma = -1
		if c == ',' && strings.IndexByte("{[,:", previous) < 0 {
			comma = i
		}
		previous = c
		if c == '"' {
			i = jsontext.StringEnd(text, i) - 1
		}
	}
}

// commentsEnd returns the end of the run of comments at start, or start if there is none.
func commentsEnd(text string, start int) int {
	for end := start; ; {
		rest := strings.TrimLeft(text[end:], jsonSpace)
		var length int
		switch {
		case strings.HasPrefix(rest, "//"):
			length = strings.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
		case strings.HasPrefix(rest, "/*"):
			body, _, closed := strings.Cut(rest[len("/*"):], "*/")
			if !closed {
				return end
			}
			length = len("/*") + len(body) + len("*/")
		default:
			return end
		}
		end = len(text) - len(rest) + length
	}
}

// cutComment removes a comment with the space that it leaves, and its line if nothing else is on it.
func cutComment(text string, start, end int) diag.Edit {
	before := strings.TrimRight(text[:start], " \t")
	after := strings.TrimLeft(text[end:], " \t")
	ownLine := before == "" || before == bom.Mark || strings.HasSuffix(before, "\n")
	nextLine := strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	switch endsLine := after == "" || len(nextLine) < len(after); {
	case ownLine && endsLine:
		return diag.Edit{Start: len(before), End: len(text) - len(nextLine)}
	case endsLine:
		return diag.Edit{Start: len(before), End: len(text) - len(after)}
	case len(before) == start && len(after) == len(text)-end:
		return diag.Edit{Start: start, End: end, New: " "} // or 1/**/2 would become 12
	case len(before) == start:
		return diag.Edit{Start: start, End: end}
	}
	return diag.Edit{Start: start, End: len(text) - len(after)}
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '\r' {
			text[i] = ' '
		}
	}
}

// blankTail reports closing braces after a complete object, and overwrites them with spaces.
func (l *linter) blankTail(text []byte) {
	root := gjson.GetBytes(append([]byte("["), text...), "0") // as a list's item, an object ends at its own brace
	start := root.Index - 1 + len(root.Raw)
	if !root.IsObject() || start < 0 || start >= len(text) {
		return
	}
	tail := bytes.TrimRight(text[start:], jsonSpace)
	if len(tail) == 0 || len(bytes.Trim(tail, jsonSpace+"}]")) > 0 || !json.Valid(text[:start]) {
		return
	}
	l.refuse(problem{
		rule: ruleStrayBrace, hosts: host.All, offset: start + bytes.IndexAny(tail, "}]"),
		message: "a stray closing brace or bracket follows the end of the JSON", hint: "remove it",
		fix: []diag.Edit{{Start: start, End: start + len(tail)}},
	})
	blank(tail)
}

func (l *linter) refuseSyntax(syntax *SyntaxError, hosts host.Set) {
	p := problem{rule: ruleSyntax, hosts: hosts, offset: syntax.Offset, message: syntax.Cause.Error(), hint: "fix the JSON at this place"}
	switch rest := l.text[syntax.Offset:]; {
	case errors.Is(syntax, ErrTooDeep), errors.Is(syntax, ErrTooWide):
		l.refusing = host.All
		p.hint = "remove the value at this place, or make it smaller"
		p.message = "the file was not checked: " + p.message
		p.overLimit = true
		l.report(p)
		return
	case gjson.Valid(l.text) && parseValue(l.text).IsObject():
		p.rule = ruleNoServers
		p.hint = `write "mcpServers": {"NAME": {"command": …}}`
		p.fix = l.repairRoot(parseValue(l.text))
	case gjson.Valid(l.text):
		p.fix = l.repairRoot(parseValue(l.text))
	case strings.Contains(p.message, "in string escape code"), strings.Contains(p.message, "hexadecimal character escape"):
		p.hint = backslashHint
	case strings.HasPrefix(rest, `"`) && strings.Contains(p.message, " after "):
		p.hint = "a comma may be missing before this"
	}
	l.refuse(p)
}
