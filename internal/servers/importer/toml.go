package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
)

func (s snippet) parseTOML() (document, *syntaxError) {
	var settings struct {
		// It is a table by name, or in some clients a list of tables that carry their names.
		Servers any `toml:"mcp_servers" json:"mcp_servers"`
	}
	if err := toml.Unmarshal(s.text, &settings); err != nil {
		return document{}, s.tomlFault(err)
	}
	encoded, err := json.Marshal(settings)
	if err != nil {
		return document{}, &syntaxError{offset: s.offset, cause: "a number is not finite"}
	}
	return document{root: gjson.ParseBytes(encoded), format: tomlFormat}, nil
}

func (s snippet) tomlFault(err error) *syntaxError {
	fault := &syntaxError{offset: s.offset, cause: redact.Text(strings.TrimPrefix(err.Error(), "toml: "))}
	placed, hasPlace := errors.AsType[*toml.DecodeError](err)
	if !hasPlace {
		return fault
	}
	line, column := placed.Position()
	offset := offsetOf(string(s.text), line, column)
	fault.offset += offset
	if bytes.HasPrefix(s.text[offset:], []byte("\u00a0")) {
		fault.cause = "there is a no-break space here, which TOML does not allow"
	}
	return fault
}

// maxTOMLKeys bounds the time of the TOML decoder, which compares each key with those before it.
const maxTOMLKeys = 30_000

func tomlOverLimit(text []byte) (offset int, cause error) {
	if offset, found := dottedTooDeep(text); found {
		return offset, config.ErrTooDeep
	}
	if offset, found := tooManyKeys(text); found {
		return offset, fmt.Errorf("it has more than the limit of %d keys", maxTOMLKeys)
	}
	return 0, nil
}

var longDottedKey = lazy.Pattern(`(?:^|[\[{,])(?:[ \t]*(?:[\w-]*|"[^"]*"|'[^']*')[ \t]*\.){200}`)

// dottedTooDeep finds a TOML key with more parts than the limit of nesting.
func dottedTooDeep(text []byte) (offset int, found bool) {
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte(".")) > diag.MaxNesting && longDottedKey().Match(line) {
			return offset, true
		}
		offset += len(line)
	}
	return 0, false
}

// tooManyKeys finds the first key past the limit. Each part of a dotted key counts.
func tooManyKeys(text []byte) (offset int, found bool) {
	keys := 0
	var count func(*unstable.Node)
	count = func(node *unstable.Node) {
		if node.Kind == unstable.Key {
			keys++
			offset = int(node.Raw.Offset)
		}
		children := node.Children()
		for keys <= maxTOMLKeys && children.Next() {
			count(children.Node())
		}
	}
	var parser unstable.Parser
	parser.Reset(text)
	for keys <= maxTOMLKeys && parser.NextExpression() {
		count(parser.Expression())
	}
	return offset, keys > maxTOMLKeys
}
