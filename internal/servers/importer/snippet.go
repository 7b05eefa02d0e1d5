package importer

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

// format is the language of a snippet.
type format int

const (
	jsonFormat format = iota
	tomlFormat
	yamlFormat
)

var (
	jsonStart         = lazy.Pattern(`\A(?:\s|//.*|/\*(?s:.*?)\*/)*["{]`)
	embeddedJSONStart = lazy.Pattern(`(?m)\{\s*(?:"|//|/\*|\.\.\.|\x{a0})|^[ \t]*"[^"\n]+"[ \t]*:|"[^"\n]+"[ \t]*:[ \t]*\{`)
	tomlStart         = lazy.Pattern(`(?m)^[ \t]*\[{0,2}[ \t]*"?mcp_servers"?[ \t]*[.\]=]`)
	yamlStart         = lazy.Pattern(`(?m)^(?:mcpServers|mcp_servers|mcp-servers|extensions):[ \t]*(?:#.*)?\r?$`)
)

// snippet is settings text within a file: all of it, or a code block.
type snippet struct {
	text   []byte
	offset int
	format format
}

// document is a snippet as strict JSON.
type document struct {
	root   gjson.Result
	offset int // add it to an Index in root to get the offset in the file
	format format
}

// syntaxError is a fault at an offset in the file.
type syntaxError struct {
	offset      int
	cause       string
	isAfterJSON bool // the text before it is complete JSON
}

// snippets finds the settings in a file or in pasted text.
func snippets(path string, data []byte) []snippet {
	// The extension decides first, because a long string in such a file may hold a code block.
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return []snippet{{text: data, format: tomlFormat}}
	case ".yaml", ".yml":
		return []snippet{{text: data, format: yamlFormat}}
	}
	if jsonStart().Match(data) {
		return []snippet{{text: data}}
	}
	if blocks := codeBlocks(data); len(blocks) > 0 {
		return blocks
	}
	if at := tomlStart().FindIndex(data); at != nil {
		start := at[0]
		isDottedKey := !bytes.Contains(data[at[0]:at[1]], []byte("["))
		if isDottedKey { // its meaning depends on what precedes it
			start = 0
		}
		return []snippet{{text: data[start:], offset: start, format: tomlFormat}}
	}
	if at := yamlStart().FindIndex(data); at != nil {
		return []snippet{{text: yamlBlock(data[at[0]:]), offset: at[0], format: yamlFormat}}
	}
	return jsonInProse(data, 0)
}

// jsonInProse returns the text from the first JSON to the last closing brace, as is needed when a
// page was copied from a browser.
func jsonInProse(data []byte, offset int) []snippet {
	at := embeddedJSONStart().FindIndex(data)
	if at == nil {
		return nil
	}
	start := at[0]
	if last := bytes.LastIndexByte(data, '}'); last > start {
		data = data[:last+1]
	}
	return []snippet{{text: data[start:], offset: offset + start}}
}

// codeBlocks returns the fenced blocks that look like settings.
func codeBlocks(data []byte) []snippet {
	if !bytes.Contains(data, []byte("```")) && !bytes.Contains(data, []byte("~~~")) {
		return nil
	}
	var blocks []snippet
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		block, isCode := node.(*ast.FencedCodeBlock)
		if isCode && entering && block.Lines().Len() > 0 {
			if found, isSettings := readBlock(data, block.Lines()); isSettings {
				blocks = append(blocks, found)
			}
		}
		return ast.WalkContinue, nil
	}
	// Inline markup is of no use here, so it is not parsed.
	markdown := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	_ = ast.Walk(markdown.Parse(text.NewReader(data)), visit) // visit returns no error
	return blocks
}

func readBlock(data []byte, lines *text.Segments) (block snippet, isSettings bool) {
	start := lines.At(0).Start
	end := lines.At(lines.Len() - 1).Stop
	// Blanks take the place of the "> " of a quotation, so that offsets stay true.
	body := bytes.Repeat([]byte{' '}, end-start)
	for _, line := range lines.Sliced(0, lines.Len()) {
		copy(body[line.Start-start:], data[line.Start:line.Stop])
	}
	switch {
	case jsonStart().Match(body):
		return snippet{text: body, offset: start}, true
	case tomlStart().Match(body):
		return snippet{text: body, offset: start, format: tomlFormat}, true
	}
	// Indentation counts in YAML, so it must not get those blanks.
	body = lines.Value(data)
	return snippet{text: body, offset: start, format: yamlFormat}, yamlStart().Match(body)
}

func (s snippet) parse() (document, *syntaxError) {
	switch s.format {
	case tomlFormat:
		return s.parseTOML()
	case yamlFormat:
		return s.parseYAML()
	}
	return s.parseJSON()
}

// split returns the parts of a snippet that has failed, if they can be read alone, or else nil.
func (s snippet) split(fault *syntaxError) []snippet {
	if s.format == jsonFormat {
		return s.splitJSON(fault)
	}
	// Markdown that was saved as config.toml fails before its first block.
	blocks := codeBlocks(s.text)
	if s.offset == 0 && len(blocks) > 0 && blocks[0].format == s.format && fault.offset < blocks[0].offset {
		return blocks
	}
	return nil
}

// checkLimits refuses text that would take the parsers, which recurse, past the limits of nesting
// and size.
func (r *reader) checkLimits(s snippet) error {
	offset, cause := s.overLimit()
	if cause == nil {
		return nil
	}
	return diag.Fail("%s: %w", r.place(s.offset+offset), cause).
		WithHint("copy the servers into a file of their own, and import that")
}

func (s snippet) overLimit() (offset int, cause error) {
	if offset, tooDeep := config.TooDeep(s.text); tooDeep {
		return offset, config.ErrTooDeep
	}
	switch s.format {
	case tomlFormat:
		return tomlOverLimit(s.text)
	case yamlFormat:
		return yamlOverLimit(s.text)
	}
	if offset, tooWide := config.TooWide(s.text); tooWide {
		return offset, config.ErrTooWide
	}
	return 0, nil
}

// offsetOf finds a line and a column in bytes, both from 1.
func offsetOf(source string, line, column int) int {
	offset := 0
	for range line - 1 {
		offset += strings.IndexByte(source[offset:], '\n') + 1
	}
	return min(max(offset+column-1, 0), len(source))
}
