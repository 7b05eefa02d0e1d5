package skills

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

// Document is a rule, a workflow or another file that the CLI and the extension read with the
// frontmatter parser of skills.
type Document struct{ skill *Skill }

// ParseDocument accepts any bytes.
func ParseDocument(data []byte) Document {
	text := string(data)
	s := &Skill{text: text, block: findBlock(text), BodyStart: bomLength(text)}
	if s.block.found {
		s.Fields, s.faults = readYAML(text, s.block)
	}
	if s.block.seenBy(host.CLI) {
		s.BodyStart = s.block.body
	}
	return Document{s}
}

// HasFrontmatter reports whether the hosts find both fences.
func (d Document) HasFrontmatter() bool { return d.skill.block.seenBy(host.CLI) }

// EndsAtFence reports whether the closing fence has its line to itself, but for these characters.
func (d Document) EndsAtFence(allowed string) bool {
	fenceStart := nextLine(d.skill.text, d.skill.block.end)
	line := d.skill.text[fenceStart:lineEnd(d.skill.text, fenceStart)]
	return strings.TrimRight(line, allowed) == fence
}

// Body returns the trimmed text after the frontmatter.
func (d Document) Body() string { return d.skill.body() }

// HiddenFrontmatter returns the document without the white space that hides its frontmatter from
// the hosts, and the edit that removes it.
func (d Document) HiddenFrontmatter() (Document, diag.Edit, bool) {
	s := d.skill
	if !s.block.found || !s.block.late {
		return Document{}, diag.Edit{}, false
	}
	edit := diag.Edit{Start: bomLength(s.text), End: s.block.open}
	return ParseDocument([]byte(s.text[s.block.open:])), edit, true
}

// SyntaxError is a reason for which the hosts refuse the frontmatter.
type SyntaxError struct {
	Offset      int
	Cause, Hint string
	Fix         []diag.Edit
	OverLimit   bool // it is clinectl that cannot read it, so what the hosts do is unknown
}

// SyntaxErrors returns why the frontmatter cannot be read, if it cannot.
func (d Document) SyntaxErrors() []SyntaxError {
	if !d.HasFrontmatter() {
		return nil
	}
	var found []SyntaxError
	for _, f := range d.skill.faults {
		if !f.hosts.Has(host.CLI) || len(found) == maxPerRule {
			continue
		}
		f, fix := d.skill.diagnose(f)
		problem := SyntaxError{Offset: f.offset, Cause: f.cause, Fix: fix, OverLimit: f.limit}
		problem.Hint = cmp.Or(f.hint, "put the value in quotes")
		if quotes := d.quotePatterns(f.offset); fix == nil && quotes != nil {
			problem.Cause = `a pattern starts with "*", which is YAML syntax`
			problem.Hint = "put each pattern in quotes"
			problem.Fix = quotes
		}
		found = append(found, problem)
	}
	return found
}

// barePattern matches an item of a list that starts with a star and goes on as a file pattern
// does. An alias, which also starts with a star, has no second star, dot or slash.
var barePattern = lazy.Pattern(
	`(?m)(?:^[ \t]*-[ \t]+|\[[ \t]*|,[ \t]*)(\*[*./](?:[^\s,\[\]{}"'\\]|\{[^\s{}"'\\]*\})*)`)

// quotePatterns plans quotes around the bare patterns in the list that holds offset.
func (d Document) quotePatterns(offset int) []diag.Edit {
	field, ok := d.skill.fieldAt(offset)
	if !ok {
		return nil
	}
	start := lineStart(d.skill.text, field.ValueStart)
	list := d.skill.text[start:field.ValueEnd]
	var edits []diag.Edit
	for _, match := range barePattern().FindAllStringSubmatchIndex(list, -1) {
		pattern := list[match[2]:match[3]]
		before := list[lineStart(list, match[2]):match[2]]
		if strings.Count(before, `"`)%2 == 0 && strings.Count(before, "'")%2 == 0 {
			edits = append(edits, diag.Edit{Start: start + match[2], End: start + match[3], New: quote(pattern)})
		}
	}
	if edits == nil {
		return nil
	}
	repaired := d.skill.text[:field.ValueEnd]
	for i := range edits {
		edit := edits[len(edits)-1-i]
		repaired = repaired[:edit.Start] + edit.New + repaired[edit.End:]
	}
	if _, failure := load(repaired, lineStart(repaired, field.Start)); failure != nil {
		return nil
	}
	return edits
}

// Type is the JavaScript type of a value, as a message names it.
type Type string

// The types that callers tell apart.
const (
	TypeNothing = Type(kindNull)
	TypeText    = Type(kindString)
	TypeNumber  = Type(kindNumber)
	TypeBoolean = Type(kindBoolean)
	TypeList    = Type(kindList)
	TypeMapping = Type(kindMapping)
)

// Value is a field of a Document as the hosts see it.
type Value struct {
	Key       string
	Type      Type
	Text      string // of a scalar
	ItemTypes []Type // of a list's items, or a mapping's values
	Start     int    // the offset of the value as written
	End       int
}

// Values returns the top-level fields, in order.
func (d Document) Values() []Value {
	if !d.HasFrontmatter() {
		return nil
	}
	values := make([]Value, len(d.skill.Fields))
	for i, field := range d.skill.Fields {
		values[i] = valueOf(field)
	}
	return values
}

// Value returns one field. One that is absent has no Key, and the type of nothing.
func (d Document) Value(key string) Value {
	field, ok := d.skill.Field(key)
	if !ok || !d.HasFrontmatter() {
		return Value{Type: TypeNothing}
	}
	return valueOf(field)
}

func valueOf(field Field) Value {
	value := Value{
		Key: field.Key, Type: Type(field.kindOn(host.CLI)), Text: field.Value(),
		Start: field.ValueStart, End: field.ValueEnd,
	}
	if field.node == nil {
		return value
	}
	node := resolve(field.node)
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode || i%2 == 1 {
			value.ItemTypes = append(value.ItemTypes, Type(kindOf(child, host.CLI)))
		}
	}
	return value
}

// QuoteEdits returns the edit that makes text of a plain number or boolean, and none for others.
func (d Document) QuoteEdits(value Value) []diag.Edit {
	if value.Text == "" || value.Text != d.skill.text[value.Start:value.End] {
		return nil
	}
	return []diag.Edit{{Start: value.Start, End: value.End, New: quote(value.Text)}}
}
