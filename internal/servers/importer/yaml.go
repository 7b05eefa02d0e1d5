package importer

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// maxYAMLSize bounds the text, and also the JSON that is made of it, which aliases can multiply.
const maxYAMLSize = 4 << 20

var errYAMLTooLarge = fmt.Errorf("it is over the limit of %d MiB for YAML", maxYAMLSize>>20)

func yamlOverLimit(text []byte) (offset int, cause error) {
	if len(text) > maxYAMLSize {
		return 0, errYAMLTooLarge
	}
	return 0, nil
}

// yamlBlock returns the first line of a text with those that are nested under it, so that prose
// which was copied after them is left out.
func yamlBlock(text []byte) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		if end > 0 && !strings.ContainsRune(" \t\r\n-#", rune(line[0])) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// parseYAML reads the settings of such clients as Continue, Goose and LibreChat.
func (s snippet) parseYAML() (document, *syntaxError) {
	var root yaml.Node
	if err := yaml.Unmarshal(s.text, &root); err != nil {
		fault := &syntaxError{offset: s.offset, cause: "it is not valid YAML"}
		if placed, ok := errors.AsType[*yaml.LoadError](err); ok {
			fault.offset += offsetOf(string(s.text), placed.Mark.Line, placed.Mark.Column)
			fault.cause += ": " + redact.Text(placed.Message)
		}
		return document{}, fault
	}
	var encoded jsonBuilder
	if err := encoded.add(&root, 0); err != nil {
		return document{}, &syntaxError{offset: s.offset, cause: err.Error()}
	}
	return document{root: gjson.Parse(encoded.String()), format: yamlFormat}, nil
}

// jsonBuilder writes YAML as JSON. Decoding it would lose the order of the servers, and turn an
// argument such as 1.10 into 1.1.
type jsonBuilder struct{ strings.Builder }

func (b *jsonBuilder) add(node *yaml.Node, depth int) error {
	if depth > diag.MaxNesting {
		return config.ErrTooDeep
	}
	if b.Len() > maxYAMLSize {
		return errYAMLTooLarge
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return b.add(node.Content[0], depth)
	case yaml.AliasNode:
		return b.add(node.Alias, depth+1)
	case yaml.SequenceNode:
		return b.addList(node.Content, depth)
	case yaml.MappingNode:
		return b.addObject(node.Content, depth)
	}
	switch node.ShortTag() {
	case "!!null":
		b.WriteString("null")
	case "!!bool":
		b.WriteString(strings.ToLower(node.Value))
	default: // a number too, since each field that takes one also takes its text
		b.WriteString(config.Raw(node.Value))
	}
	return nil
}

func (b *jsonBuilder) addList(items []*yaml.Node, depth int) error {
	b.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			b.WriteByte(',')
		}
		if err := b.add(item, depth+1); err != nil {
			return err
		}
	}
	b.WriteByte(']')
	return nil
}

// addObject writes a mapping, whose content alternates between keys and values.
func (b *jsonBuilder) addObject(content []*yaml.Node, depth int) error {
	b.WriteByte('{')
	for i := 0; i+1 < len(content); i += 2 {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(config.Raw(content[i].Value) + ":")
		if err := b.add(content[i+1], depth+1); err != nil {
			return err
		}
	}
	b.WriteByte('}')
	return nil
}
