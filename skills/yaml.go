package skills

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// maxItems bounds the lines and commas of one frontmatter: the parser needs some hundred bytes for each.
const maxItems = 20_000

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
	return fault{hosts: host.All, offset: offset, cause: cause, hint: "move the data out of the frontmatter, into a file beside the skill",
		limit: true}
}

func tooDeep(offset int) fault {
	return limitFault(offset, fmt.Sprintf("the frontmatter is nested more than %d levels deep", diag.MaxNesting))
}

// readYAML returns the fields of the block and what each host's parser refuses in it.
func readYAML(text string, b block) ([]Field, []fault) {
	text = text[:b.end]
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
	root   *yaml.Node // nil if there is no content
	passed []fault    // what was blanked out because only legacy accepts it
}

// load parses text from start on.
func load(text string, start int) (document, *fault) {
	doc := document{source: newSource(text, start)}
	for {
		failure := doc.decode()
		if failure == nil || len(doc.passed) == maxPerRule || !doc.passOver(failure.offset) {
			return doc, failure
		}
	}
}

// passOver blanks out the rest of the line at offset, if it is a comment or white space that legacy alone takes in its stride.
func (d *document) passOver(offset int) bool {
	line := lineStart(d.text, offset)
	end := lineEnd(d.text, offset)
	content := strings.TrimLeft(d.text[line:end], " \t")
	switch {
	case offset >= end:
		return false
	case d.text[offset] == '#' && offset > line && strings.IndexByte(`"']}`, d.text[offset-1]) >= 0:
		d.passed = append(d.passed,
			fault{hosts: host.SDK, offset: offset, cause: "no space comes before this comment", hint: "put a space before the #"})
	case d.text[offset] == '\t' && (content == "" || content[0] == '#'):
		d.passed = append(d.passed, fault{hosts: host.SDK, offset: offset, cause: "a line is indented with a tab", hint: "delete the tab"})
	default:
		return false
	}
	masked := []rune(d.masked)
	from := utf8.RuneCountInString(d.text[d.start:offset])
	copy(masked[from:], []rune(strings.Repeat(" ", utf8.RuneCountInString(d.text[offset:end]))))
	d.masked = string(masked)
	return true
}

func (d *document) decode() *fault {
	decoder := yaml.NewDecoder(strings.NewReader(d.masked))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if err == nil {
		if err = decoder.Decode(&second); err == nil {
			return secondDocument(d.offsetOf(&second))
		}
	}
	if !errors.Is(err, io.EOF) {
		return new(d.syntaxFault(err))
	}
	if len(first.Content) > 0 {
		d.root = first.Content[0]
		// The Go parser skips the end of an empty document.
		if at := skipComments(d.text, d.start); at == lineStart(d.text, at) && strings.TrimSpace(d.text[at:lineEnd(d.text, at)]) == "..." {
			return secondDocument(d.offsetOf(d.root))
		}
	}
	return nil
}

func secondDocument(offset int) *fault {
	return &fault{hosts: host.All, offset: offset, cause: "a second YAML document begins here", hint: "remove the line of three dots"}
}

func (d document) syntaxFault(err error) fault {
	failure := fault{hosts: host.All, offset: d.start, cause: err.Error(), syntax: true}
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		failure.offset = d.offset(syntax.Mark.Line, syntax.Mark.Column)
		failure.cause = syntax.Message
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
		start := d.offsetOf(pairs[i])
		end := len(d.text)
		if i+2 < len(pairs) {
			end = max(start, d.offsetOf(pairs[i+2]))
		}
		fields = append(fields, newField(d.text[:end], unmask(resolve(pairs[i])), start, pairs[i+1]))
	}
	return fields
}
