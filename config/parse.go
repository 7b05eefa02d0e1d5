package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// ServersKey is the top-level key that holds the entries.
const ServersKey = "mcpServers"

// SyntaxError says why a file cannot be read as settings at all.
type SyntaxError struct {
	Offset, Line, Column int
	Cause                error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Cause)
}

func (e *SyntaxError) Unwrap() error { return e.Cause }

// Document is a parsed settings file. Every gjson.Result in it has its byte offset in Index.
type Document struct {
	Root    gjson.Result // does not exist in a blank file
	Servers gjson.Result // does not exist when the file has no ServersKey
	Entries []Entry      // in file order; of entries with one name the last, as in JavaScript
	byName  map[string]int
}

// Entry is one member of ServersKey, valid or not.
type Entry struct {
	Name string
	Member
}

// Member is a key and its value in a JSON object.
type Member struct{ Key, Value gjson.Result }

// Parse reads strict JSON, as every host does. A missing or blank file has no entries.
// The error is a *SyntaxError.
func Parse(data []byte) (*Document, error) {
	doc := &Document{}
	text := string(data)
	if host.Trim(text) == "" {
		return doc, nil
	}
	if offset, cause := checkSyntax(data); cause != nil {
		return nil, newSyntaxError(data, offset, cause)
	}
	doc.Root = parseValue(text)
	if !doc.Root.IsObject() {
		return nil, newSyntaxError(data, doc.Root.Index, fmt.Errorf("the file holds %s, not an object", describe(doc.Root)))
	}
	doc.Servers = Field(doc.Root, ServersKey)
	if doc.Servers.Exists() && !doc.Servers.IsObject() {
		return nil, newSyntaxError(data, doc.Servers.Index, fmt.Errorf("%q is %s, not an object", ServersKey, describe(doc.Servers)))
	}
	members := Members(doc.Servers)
	doc.Entries = slices.Grow(doc.Entries, len(members))
	doc.byName = make(map[string]int, len(members))
	for _, member := range members {
		entry := Entry{Name: member.Key.Str, Member: member}
		if i, seen := doc.byName[entry.Name]; seen {
			doc.Entries[i] = entry
			continue
		}
		doc.byName[entry.Name] = len(doc.Entries)
		doc.Entries = append(doc.Entries, entry)
	}
	return doc, nil
}

// Lookup returns the entry with this name.
func (d *Document) Lookup(name string) (Entry, bool) {
	if i, ok := d.byName[name]; ok {
		return d.Entries[i], true
	}
	return Entry{}, false
}

// Without returns the document as if it lacked the entries that hide picks. Their text stays in Root and Servers.
func (d *Document) Without(hide func(Entry) bool) *Document {
	if !slices.ContainsFunc(d.Entries, hide) {
		return d
	}
	rest := &Document{Root: d.Root, Servers: d.Servers, Entries: slices.DeleteFunc(slices.Clone(d.Entries), hide), byName: map[string]int{}}
	for i, entry := range rest.Entries {
		rest.byName[entry.Name] = i
	}
	return rest
}

// Members returns an object's members in order, repeated keys included. Anything else has none.
func Members(object gjson.Result) []Member {
	var members []Member
	if object.IsObject() {
		object.ForEach(func(key, value gjson.Result) bool {
			members = append(members, Member{key, value})
			return true
		})
	}
	return members
}

// Field returns an object's value for key. Of repeated keys it takes the last, as JavaScript does and gjson does not.
func Field(object gjson.Result, key string) gjson.Result { return lastValue(Members(object), key) }

func lastValue(members []Member, key string) gjson.Result {
	for i := len(members) - 1; i >= 0; i-- { //nolint:modernize // slices.Backward copies each large member, and this is the hottest loop.
		if members[i].Key.Str == key {
			return members[i].Value
		}
	}
	return gjson.Result{}
}

// parseValue is gjson.Parse for valid JSON, with exact bounds.
func parseValue(text string) gjson.Result {
	value := gjson.Parse(text)
	value.Raw = trimSpace(value.Raw)
	return value
}

func end(value gjson.Result) int { return value.Index + len(value.Raw) }

func newSyntaxError(data []byte, offset int, cause error) *SyntaxError {
	line, column := diag.NewLines(data).Position(offset)
	return &SyntaxError{Offset: offset, Line: line, Column: column, Cause: cause}
}

func checkSyntax(data []byte) (offset int, cause error) {
	if offset, tooDeep := TooDeep(data); tooDeep {
		return offset, ErrTooDeep
	}
	if gjson.ValidBytes(data) {
		if offset, tooWide := TooWide(data); tooWide {
			return offset, ErrTooWide
		}
		return 0, nil
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if !ok {
		return 0, errors.New("it is not JSON")
	}
	offset = int(syntax.Offset) - 1
	if syntax.Error() == "unexpected end of JSON input" {
		return len(bytes.TrimRight(data, jsonSpace)), errors.New("the file ends before its JSON is complete")
	}
	before := bytes.TrimRight(data[:offset], jsonSpace)
	rest := data[offset:]
	switch {
	case bytes.HasPrefix(data, []byte(bom.Mark)):
		return 0, errors.New("the file starts with a byte order mark (BOM)")
	case looksLikeUTF16(data):
		return 0, errors.New("the file is saved as UTF-16, not UTF-8")
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
		return offset, errors.New("JSON allows no comments")
	case bytes.HasSuffix(before, []byte(",")) && (rest[0] == '}' || rest[0] == ']'):
		return len(before) - 1, errors.New("JSON allows no trailing comma")
	case gjson.ValidBytes(before):
		return offset, errors.New("there is text after the end of the JSON")
	case bytes.HasPrefix(rest, []byte("```")):
		return offset, errFence
	case bytes.HasPrefix(rest, []byte("“")), rest[0] == '\'':
		return offset, errors.New(`JSON takes only straight double quotes (")`)
	}
	return offset, syntax
}

// looksLikeUTF16 is true after its byte order mark, and of a first character that has a zero byte.
func looksLikeUTF16(data []byte) bool {
	first := string(data[:min(2, len(data))])
	return first == "\xff\xfe" || first == "\xfe\xff" || strings.Contains(first, "\x00")
}

var errFence = errors.New("a Markdown code fence (```) was pasted with the JSON")

// describe names a value's type for a message.
func describe(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "an object"
	case value.IsArray():
		return "a list"
	case value.IsBool():
		return "a boolean"
	case value.Type == gjson.Number:
		return "a number"
	case value.Type == gjson.String:
		return "a string"
	}
	return "null"
}
