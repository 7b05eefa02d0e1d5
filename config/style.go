package config

import (
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/jsontext"
)

const jsonSpace = " \t\r\n"

func trimSpace(text string) string { return strings.Trim(text, jsonSpace) }

// style is how a file lays its JSON out, so that new text can match.
type style struct {
	eol    string // empty in a file of one line
	indent string // one level
	colon  string // with the spaces around it
}

func detectStyle(text string, root gjson.Result) style {
	found := style{eol: "\n", indent: "  ", colon: ": "}
	if strings.Contains(text, "\r\n") {
		found.eol = "\r\n"
	}
	root.ForEach(func(key, value gjson.Result) bool {
		if colon := text[end(key):value.Index]; !strings.Contains(colon, "\n") {
			found.colon = colon
		}
		if lead := spaceBefore(text, key.Index); strings.Contains(lead, "\n") {
			found.indent = strings.TrimPrefix(lineIndent(text, key.Index), lineIndent(text, root.Index))
		}
		if !strings.Contains(root.Raw, "\n") {
			found.eol = ""
		}
		return false
	})
	return found
}

// inline returns the style for a value that stays on one line.
func (s style) inline() style {
	s.eol = ""
	return s
}

// space is what follows a comma within a line.
func (s style) space() string {
	if strings.HasSuffix(s.colon, " ") {
		return " "
	}
	return ""
}

// like returns the style for a value beside, or in place of, sample: one line if sample is a filled object or list on one line.
func (s style) like(sample gjson.Result) style {
	hasMembers := sample.Type == gjson.JSON && trimSpace(sample.Raw[1:len(sample.Raw)-1]) != ""
	if hasMembers && !strings.Contains(sample.Raw, "\n") {
		return s.inline()
	}
	return s
}

// render lays out a JSON value that starts on a line indented by margin.
func (s style) render(value gjson.Result, margin string) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	opening := value.Raw[:1]
	closing := value.Raw[len(value.Raw)-1:]
	var items []string
	value.ForEach(func(key, item gjson.Result) bool {
		text := s.render(item, margin+s.indent)
		if value.IsObject() {
			text = key.Raw + s.colon + text
		}
		items = append(items, text)
		return true
	})
	if s.eol == "" || items == nil {
		return opening + strings.Join(items, ","+s.space()) + closing
	}
	lead := s.eol + margin + s.indent
	return opening + lead + strings.Join(items, ","+lead) + s.eol + margin + closing
}

func spaceBefore(text string, offset int) string {
	return text[len(strings.TrimRight(text[:offset], jsonSpace)):offset]
}

// lineIndent returns the indentation of the line that holds offset.
func lineIndent(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Value is what an entry's fields hold.
type Value interface {
	~string | bool | float64 | []string | map[string]string
}

// Raw encodes a value as Cline would: & and < stay as they are.
func Raw[T Value](value T) string {
	raw, _ := jsontext.Compact(value) // Only NaN and infinity fail, and Validate refuses them.
	return string(raw)
}
