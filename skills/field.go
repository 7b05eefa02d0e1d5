package skills

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// Field is a top-level field of the frontmatter, with its byte offsets in the file.
type Field struct {
	Key                  string
	Start                int // the key
	ValueStart, ValueEnd int // the value as written, without a comment after it; both follow the colon if there is none

	node *yaml.Node // nil if the value is not valid YAML
}

// Value returns the text of a scalar value, and "" for any other.
func (f Field) Value() string {
	if f.node == nil {
		return ""
	}
	return resolve(f.node).Value
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// newField finds the value of the key at start. The field ends with text. Node may be nil.
func newField(text, key string, start int, node *yaml.Node) Field {
	colon := min(keyEnd(text, start)+1, len(text))
	field := Field{Key: key, Start: start, ValueStart: colon, ValueEnd: colon, node: node}
	first := skipComments(text, colon)
	if first == len(text) {
		return field
	}
	field.ValueStart = first
	switch content := skipProperties(text, first); {
	case node == nil || content == len(text):
		field.ValueEnd = contentEnd(text, first, start-lineStart(text, start))
	case node.Style&quotedStyles != 0:
		field.ValueEnd = quotedEnd(text, content)
	case node.Style&yaml.FlowStyle != 0:
		field.ValueEnd = flowEnd(text, content)
	case node.Style&blockStyles != 0 || node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode:
		field.ValueEnd = contentEnd(text, first, start-lineStart(text, start))
	default:
		field.ValueEnd = first + len(strings.TrimRight(text[first:commentStart(text, first)], " \t\r\n"))
	}
	return field
}

const (
	quotedStyles = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
)

// keyEnd returns the offset of the colon after the key at start, or the end of text.
func keyEnd(text string, start int) int {
	if start < len(text) && (text[start] == '"' || text[start] == '\'') {
		return skipBlanks(text, quotedEnd(text, start))
	}
	for i := start; i < len(text); i++ {
		if text[i] == ':' && (i+1 == len(text) || isSpace(text[i+1])) {
			return i
		}
	}
	return len(text)
}

// skipComments returns the first offset from offset on that is neither white space nor in a comment.
func skipComments(text string, offset int) int {
	for {
		offset = len(text) - len(strings.TrimLeft(text[offset:], " \t\r\n"))
		if offset == len(text) || text[offset] != '#' {
			return offset
		}
		offset = nextLine(text, offset)
	}
}

// skipProperties passes a node's anchor and tag.
func skipProperties(text string, offset int) int {
	for offset < len(text) && (text[offset] == '&' || text[offset] == '!') {
		for offset < len(text) && !isSpace(text[offset]) {
			offset++
		}
		offset = skipComments(text, offset)
	}
	return offset
}

// commentStart returns the offset of the first # after offset that follows white space, or the end of text.
func commentStart(text string, offset int) int {
	for {
		i := strings.IndexByte(text[offset:], '#')
		if i < 0 {
			return len(text)
		}
		offset += i
		if offset > 0 && isSpace(text[offset-1]) {
			return offset
		}
		offset++
	}
}

// contentEnd returns the end of the last line that is neither blank nor a comment at the key's own depth.
func contentEnd(text string, first, indent int) int {
	end := lineEnd(text, first)
	for at := nextLine(text, first); at < len(text); at = nextLine(text, at) {
		line := text[at:lineEnd(text, at)]
		content := strings.TrimLeft(line, " \t")
		isComment := strings.HasPrefix(content, "#") && indentOf(line) <= indent
		if content != "" && !isComment {
			end = at + len(line)
		}
	}
	return first + len(strings.TrimRight(text[first:end], " \t"))
}

// quotedEnd returns the offset after the quote that closes the one at start, or the end of text.
func quotedEnd(text string, start int) int {
	quote := text[start]
	for i := start + 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}

// flowEnd returns the offset after the bracket that closes the one at start, or the end of text.
func flowEnd(text string, start int) int {
	depth := 0
	previous := byte('[')
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		case (c == '"' || c == '\'') && strings.IndexByte("[{,:", previous) >= 0:
			i = quotedEnd(text, i) - 1
		case c == '#' && isSpace(text[i-1]):
			i = nextLine(text, i) - 1
		}
		if !isSpace(text[i]) {
			previous = text[i]
		}
	}
	return len(text)
}
