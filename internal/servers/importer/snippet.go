package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
)

var (
	jsonStart = lazy.Pattern(`\A(?:\s|//.*|/\*(?s:.*?)\*/)*["{]`)
	jsonAmid  = lazy.Pattern(`(?m)\{\s*(?:"|//|/\*|\.\.\.|\x{a0})|^[ \t]*"[^"\n]+"[ \t]*:|"[^"\n]+"[ \t]*:[ \t]*\{`)
	tomlStart = lazy.Pattern(`(?m)^[ \t]*\[?[ \t]*"?mcp_servers"?[ \t]*[.\]=]`)
	dottedKey = lazy.Pattern(`(?:^|[\[{,])(?:[ \t]*(?:[\w-]*|"[^"]*"|'[^']*')[ \t]*\.){200}`)
	// What a web page or a README adds to JSON: no-break spaces as indentation, and a line of dots for "the rest".
	filler = lazy.Pattern(`(?m)^[ \t\x{a0}]*(?:(?:\.\.\.|…),?[ \t]*\r?$|\x{a0})`)
)

// snippet is settings text within a file: all of it, or a code block.
type snippet struct {
	text   []byte
	offset int
	isTOML bool
}

// document is a snippet as strict JSON.
type document struct {
	root   gjson.Result
	offset int // from an Index in root to the place in the file
	isTOML bool
}

// syntaxError is a fault at an offset in the file.
type syntaxError struct {
	offset int
	cause  string
	excess bool // the text before it is whole JSON
}

// snippets finds the settings in a file or in pasted text.
func snippets(path string, data []byte) []snippet {
	if strings.EqualFold(filepath.Ext(path), ".toml") { // its long strings may hold code blocks
		return []snippet{{text: data, isTOML: true}}
	}
	if jsonStart().Match(data) {
		return []snippet{{text: data}}
	}
	if blocks := codeBlocks(data); len(blocks) > 0 {
		return blocks
	}
	if at := tomlStart().FindIndex(data); at != nil {
		if !bytes.Contains(data[at[0]:at[1]], []byte("[")) { // a dotted key, whose meaning depends on what precedes it
			at[0] = 0
		}
		return []snippet{{text: data[at[0]:], offset: at[0], isTOML: true}}
	}
	return amidProse(data, 0)
}

// amidProse returns the text from the first JSON to the last closing brace, as when a page is copied from a browser.
func amidProse(data []byte, offset int) []snippet {
	at := jsonAmid().FindIndex(data)
	if at == nil {
		return nil
	}
	if last := bytes.LastIndexByte(data, '}'); last > at[0] {
		data = data[:last+1]
	}
	return []snippet{{text: data[at[0]:], offset: offset + at[0]}}
}

// split parts whole JSON from what was copied after it: prose, more JSON, or the braces that closed around a fragment.
// It returns nil for any other fault. A brace too many in the middle is one, as members would be lost without a word.
func (s snippet) split(fault *syntaxError) []snippet {
	if s.isTOML {
		// Markdown that was saved as config.toml fails before its first block.
		if blocks := codeBlocks(s.text); s.offset == 0 && len(blocks) > 0 && blocks[0].isTOML && fault.offset < blocks[0].offset {
			return blocks
		}
		return nil
	}
	end, leftOver := fault.offset-s.offset, ", \t\r\n"
	switch {
	case fault.excess && s.isFragment(): // a brace of the text has closed the one that parseJSON opened
		end, leftOver = max(bytes.LastIndexByte(s.text[:end], '}'), 0), leftOver+"}]"
	case !fault.excess:
		last := bytes.LastIndexByte(s.text, '}')
		if last < 0 || last >= end || !s.isFragment() || bytes.Contains(s.text[last:], []byte{'"'}) {
			return nil
		}
		end = last + 1
	}
	rest := bytes.TrimLeft(s.text[end:], leftOver)
	if end == len(s.text) || len(rest) > 0 && bytes.ContainsAny(rest[:1], `"}]:`) {
		return nil
	}
	return append([]snippet{{text: s.text[:end], offset: s.offset}}, amidProse(rest, s.offset+len(s.text)-len(rest))...)
}

// isFragment reports whether the JSON is members without the braces around them.
func (s snippet) isFragment() bool { return bytes.HasSuffix(jsonStart().Find(s.text), []byte{'"'}) }

// codeBlocks returns the fenced blocks that look like settings.
func codeBlocks(data []byte) []snippet {
	if !bytes.Contains(data, []byte("```")) && !bytes.Contains(data, []byte("~~~")) {
		return nil
	}
	var blocks []snippet
	markdown := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)) // inline markup is of no use here
	_ = ast.Walk(markdown.Parse(text.NewReader(data)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.FencedCodeBlock); ok && entering && block.Lines().Len() > 0 {
			lines := block.Lines()
			start := lines.At(0).Start
			// Blanks take the place of the "> " of a quotation, so that offsets stay true.
			body := bytes.Repeat([]byte{' '}, lines.At(lines.Len()-1).Stop-start)
			for _, line := range lines.Sliced(0, lines.Len()) {
				copy(body[line.Start-start:], data[line.Start:line.Stop])
			}
			if isJSON := jsonStart().Match(body); isJSON || tomlStart().Match(body) {
				blocks = append(blocks, snippet{text: body, offset: start, isTOML: !isJSON})
			}
		}
		return ast.WalkContinue, nil
	}) // the visitor returns no error
	return blocks
}

func (s snippet) parse() (document, *syntaxError) {
	if s.isTOML {
		return s.parseTOML()
	}
	return s.parseJSON()
}

// parseJSON takes comments, trailing commas, and members without the braces around them.
func (s snippet) parseJSON() (document, *syntaxError) {
	body := s.text
	if bytes.Contains(body, []byte("...")) || bytes.ContainsAny(body, "…\u00a0") {
		body = filler().ReplaceAllFunc(body, func(match []byte) []byte { return bytes.Repeat([]byte{' '}, len(match)) })
	}
	opening, closing := " ", "\n" // hujson wants a line end after a last comment
	if bytes.HasSuffix(jsonStart().Find(body), []byte{'"'}) {
		opening, closing = "{", "\n}"
	} else if trimmed := bytes.TrimRight(body, " \t\r\n"); bytes.HasSuffix(trimmed, []byte{','}) {
		body = trimmed[:len(trimmed)-1]
	}
	source := opening + string(body) + closing
	standard, err := hujson.Standardize(config.DoubleBackslashes([]byte(source)))
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		offset := offsetOf(source, line, column)
		return document{}, &syntaxError{
			offset: s.offset + min(max(offset-1, 0), len(s.text)), cause: jsonCause(err, source[offset:]),
			excess: strings.Contains(err.Error(), "after top-level value"),
		}
	}
	return document{root: gjson.ParseBytes(standard), offset: s.offset - 1}, nil
}

// jsonCause words hujson's error, which may quote a credential.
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
	_, message, _ = strings.Cut(strings.TrimPrefix(message, "hujson: "), ": ")
	return message
}

func (s snippet) parseTOML() (document, *syntaxError) {
	var settings struct {
		Servers map[string]any `toml:"mcp_servers" json:"mcp_servers"`
	}
	if err := toml.Unmarshal(s.text, &settings); err != nil {
		fault := &syntaxError{offset: s.offset, cause: redact.Text(strings.TrimPrefix(err.Error(), "toml: "))}
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decode.Position()
			offset := offsetOf(string(s.text), line, column)
			if fault.offset += offset; bytes.HasPrefix(s.text[offset:], []byte("\u00a0")) {
				fault.cause = "TOML takes no no-break space there"
			}
		}
		return document{}, fault
	}
	encoded, err := json.Marshal(settings)
	if err != nil {
		return document{}, &syntaxError{offset: s.offset, cause: "a number is not finite"}
	}
	return document{root: gjson.ParseBytes(encoded), isTOML: true}, nil
}

// offsetOf finds a line and a column in bytes, both from 1.
func offsetOf(source string, line, column int) int {
	offset := 0
	for ; line > 1; line-- {
		offset += strings.IndexByte(source[offset:], '\n') + 1
	}
	return min(max(offset+column-1, 0), len(source))
}

// checkLimits refuses text that would take the parsers, which recurse, past the limits of nesting and size.
func (r *reader) checkLimits(s snippet) error {
	if offset, tooDeep := config.TooDeep(s.text); tooDeep {
		return r.overLimit(s.offset+offset, config.ErrTooDeep)
	}
	if s.isTOML {
		if offset, found := dottedTooDeep(s.text); found {
			return r.overLimit(s.offset+offset, config.ErrTooDeep)
		}
		if offset, found := tooManyKeys(s.text); found {
			return r.overLimit(s.offset+offset, fmt.Errorf("it has more than the limit of %d keys", maxTOMLKeys))
		}
	} else if offset, tooWide := config.TooWide(s.text); tooWide {
		return r.overLimit(s.offset+offset, config.ErrTooWide)
	}
	return nil
}

// dottedTooDeep finds a TOML key with more parts than the limit of nesting.
func dottedTooDeep(text []byte) (offset int, found bool) {
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte(".")) > diag.MaxNesting && dottedKey().Match(line) {
			return offset, true
		}
		offset += len(line)
	}
	return 0, false
}

// maxTOMLKeys bounds the time of the TOML decoder, which compares each key with those before it.
const maxTOMLKeys = 30_000

// tooManyKeys finds the first key past the limit. Each part of a dotted key counts.
func tooManyKeys(text []byte) (offset int, found bool) {
	keys := 0
	var count func(*unstable.Node)
	count = func(node *unstable.Node) {
		if node.Kind == unstable.Key {
			keys, offset = keys+1, int(node.Raw.Offset)
		}
		for children := node.Children(); keys <= maxTOMLKeys && children.Next(); {
			count(children.Node())
		}
	}
	var parser unstable.Parser
	for parser.Reset(text); keys <= maxTOMLKeys && parser.NextExpression(); {
		count(parser.Expression())
	}
	return offset, keys > maxTOMLKeys
}

func (r *reader) overLimit(offset int, cause error) error {
	return diag.Fail("%s: %w", r.place(offset), cause).WithHint("copy the servers into a file of their own, and import that")
}
