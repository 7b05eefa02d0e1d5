package skills

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/diag"
	"clinectl/internal/host"
)

// maxItems bounds the lines and commas of one frontmatter: the parser needs some hundred bytes for each.
const maxItems = 100_000

// maxFields bounds the work that is done field by field.
const maxFields = 200

// fault is something in the frontmatter that makes a host's YAML parser give up.
type fault struct {
	hosts  host.Set
	offset int
	cause  string
	hint   string // empty for the usual advice, to quote the value
	indent int    // the spaces that the line lacks, if that is the fault
	syntax bool   // the cause is the Go parser's own message
	limit  bool   // past one of clinectl's own limits
}

func limitFault(offset int, cause string) fault {
	return fault{hosts: host.All, offset: offset, cause: cause, hint: "move the data out of the frontmatter, into a file beside the skill", limit: true}
}

func tooDeep(offset int) fault {
	return limitFault(offset, fmt.Sprintf("the frontmatter is nested more than %d levels deep", diag.MaxNesting))
}

// readYAML returns the fields of the block and what each host's parser refuses in it.
func readYAML(text string, b block) ([]Field, []fault) {
	text = text[:b.end]
	if fields, ok := readFlat(text, b.start); ok {
		return fields, nil
	}
	if strings.Count(text[b.start:], "\n")+strings.Count(text[b.start:], ",") > maxItems {
		return nil, []fault{limitFault(b.start, fmt.Sprintf("the frontmatter has more than %d lines and list items", maxItems))}
	}
	doc, failure := load(text, b.start)
	switch {
	case failure == nil:
		return doc.fields(), doc.check()
	case failure.limit:
		return nil, []fault{*failure}
	}
	return readBroken(text, b.start, *failure)
}

// document is YAML that the Go parser accepts.
type document struct {
	*source
	root *yaml.Node // nil if there is no content
}

// load parses text from start on.
func load(text string, start int) (document, *fault) {
	doc := document{source: newSource(text, start)}
	decoder := yaml.NewDecoder(strings.NewReader(doc.masked))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if err == nil {
		if err = decoder.Decode(&second); err == nil {
			return doc, &fault{hosts: host.All, offset: doc.offsetOf(&second), cause: "a second YAML document begins here", hint: "remove the line of three dots"}
		}
	}
	if !errors.Is(err, io.EOF) {
		return doc, new(doc.syntaxFault(err))
	}
	if len(first.Content) > 0 {
		doc.root = first.Content[0]
	}
	return doc, nil
}

func (d document) syntaxFault(err error) fault {
	failure := fault{hosts: host.All, offset: d.start, cause: err.Error(), syntax: true}
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		failure.offset, failure.cause = d.offset(syntax.Mark.Line, syntax.Mark.Column), syntax.Message
	}
	if strings.Contains(failure.cause, "max depth") {
		return tooDeep(failure.offset)
	}
	return failure
}

func (d document) fields() []Field {
	if d.root == nil || d.root.Kind != yaml.MappingNode {
		return nil
	}
	pairs := d.root.Content
	fields := make([]Field, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		start, end := d.offsetOf(pairs[i]), len(d.text)
		if i+2 < len(pairs) {
			end = max(start, d.offsetOf(pairs[i+2]))
		}
		fields = append(fields, newField(d.text[:end], unmask(resolve(pairs[i])), start, pairs[i+1]))
	}
	return fields
}

// readFlat reads the frontmatter that most skills have, a line of "key: text" for each field, without the parser.
// It gives up on anything else.
func readFlat(text string, start int) (fields []Field, ok bool) {
	fields = make([]Field, 0, 4)
	for at := start; at < len(text); at = nextLine(text, at) {
		line := text[at:lineEnd(text, at)]
		key, value, _ := strings.Cut(line, ": ")
		node, ok := flatValue(value)
		if !ok || !isPlainKey(key) || len(fields) == maxFields {
			return nil, false
		}
		for _, field := range fields {
			if field.Key == key {
				return nil, false
			}
		}
		fields = append(fields, Field{Key: key, Start: at, ValueStart: at + len(line) - len(value), ValueEnd: at + len(line), node: node})
	}
	return fields, true
}

func flatValue(value string) (*yaml.Node, bool) {
	if value == "" || needsMask(value) || strings.ContainsAny(value, "\t\r") {
		return nil, false
	}
	if style := quoteStyle(value[0]); style != 0 {
		inner, closed := strings.CutSuffix(value[1:], value[:1])
		return &yaml.Node{Kind: yaml.ScalarNode, Style: style, Value: inner}, closed && !strings.Contains(inner, value[:1]) && !strings.Contains(inner, `\`)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}, staysPlain(value)
}

func quoteStyle(c byte) yaml.Style {
	switch c {
	case '"':
		return yaml.DoubleQuotedStyle
	case '\'':
		return yaml.SingleQuotedStyle
	}
	return 0
}

// staysPlain reports whether one line of printable text is a single scalar without quotes.
func staysPlain(value string) bool {
	return value != "" && strings.IndexByte(" -?:,[]{}#&*!|>'\"%@`", value[0]) < 0 && strings.IndexByte(": ", value[len(value)-1]) < 0 &&
		!strings.Contains(value, ": ") && commentStart(value, 0) == len(value)
}

// isPlainKey reports whether key is an ordinary field name, which every parser reads as text.
func isPlainKey(key string) bool {
	const maxLength = 100
	for i := range len(key) {
		if c := key[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '-' && c != '_') {
			return false
		}
	}
	return len(key) <= maxLength && plainKind(key, host.CLI) == kindString
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
