package skills

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/invisible"
)

// ErrUneditable means that the frontmatter is in a state or form in which an edit could harm other fields.
var ErrUneditable = errors.New("its frontmatter cannot be edited safely")

// Scalar returns text as a YAML value on one line that every host reads as exactly that text.
func Scalar(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	printable := !needsMask(text) && !strings.ContainsAny(text, "\t\r\n") && !strings.ContainsFunc(text, invisible.Is)
	// Other tools read these as booleans and dates.
	ambiguous := slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "=", "<<"}, strings.ToLower(text)) ||
		strings.Trim(text, "0123456789-:._") == ""
	if printable && !ambiguous && staysPlain(text) && plainKind(text, host.CLI) == kindString &&
		plainKind(text, host.Legacy) == kindString {
		return text
	}
	// Each of Go's escapes is one of YAML's too. "Plan C:" before a line break must not look like a Windows path.
	return drivePath().ReplaceAllStringFunc(strconv.Quote(text), func(path string) string { return strings.Replace(path, ":", `\x3a`, 1) })
}

// SetField gives a top-level field any text as its value, and keeps all other bytes. It adds the field, and
// the frontmatter, if they are missing.
func SetField(data []byte, key, text string) ([]byte, error) { return set(data, key, Scalar(text)) }

// SetFlag is SetField for true or false.
func SetFlag(data []byte, key string, value bool) ([]byte, error) {
	return set(data, key, strconv.FormatBool(value))
}

func set(data []byte, key, scalar string) ([]byte, error) {
	s := Parse("", data)
	if !s.block.found && strings.HasPrefix(host.Trim(s.text), fence) &&
		!strings.HasPrefix(s.text[s.BodyStart:], fence+newline(s.text)+fence) {
		return nil, fmt.Errorf("%w: a fence is missing or misshapen", ErrUneditable)
	}
	edited := s.edited(s.setEdit(key, scalar))
	if field, _ := edited.Field(key); edited.text[field.ValueStart:field.ValueEnd] != scalar ||
		field.node == nil || !s.keptIn(edited, key) {
		return nil, ErrUneditable
	}
	return []byte(edited.text), nil
}

// DeleteField removes a top-level field's lines. Without such a field it changes nothing.
func DeleteField(data []byte, key string) ([]byte, error) {
	s := Parse("", data)
	field, ok := s.Field(key)
	if !ok {
		return data, nil
	}
	edit := diag.Edit{Start: lineStart(s.text, field.Start), End: nextLine(s.text, field.ValueEnd)}
	if edit.Start == s.block.start && edit.End > s.block.end {
		edit.End = s.block.end // to Cline, two fences with no line between them are body
	}
	edited := s.edited(edit)
	if _, left := edited.Field(key); left || !s.keptIn(edited, key) {
		return nil, ErrUneditable
	}
	return []byte(edited.text), nil
}

func (s *Skill) edited(edit diag.Edit) *Skill {
	return parse(s.Folder, s.text[:edit.Start]+edit.New+s.text[edit.End:])
}

// keptIn reports whether an edit of one field left the others as they were, and broke nothing.
func (s *Skill) keptIn(edited *Skill, key string) bool {
	others := func(s *Skill) (values []string) {
		for _, field := range s.Fields {
			if field.Key != key {
				values = append(values, field.Key, s.text[field.ValueStart:field.ValueEnd])
			}
		}
		return values
	}
	return len(edited.faults) <= len(s.faults) && slices.Equal(others(s), others(edited))
}

// setEdit plans to give a field a value that is already YAML.
func (s *Skill) setEdit(key, scalar string) diag.Edit {
	field, ok := s.Field(key)
	if !ok {
		return s.addEdit(key, scalar)
	}
	edit := diag.Edit{Start: field.ValueStart, End: field.ValueEnd, New: scalar}
	colon := min(keyEnd(s.text, field.Start)+1, field.ValueStart)
	switch header := s.text[:lineEnd(s.text, field.ValueStart)]; {
	case field.ValueStart == field.ValueEnd, strings.TrimSpace(s.text[colon:field.ValueStart]) == "" &&
		strings.Contains(s.text[colon:field.ValueStart], "\n"):
		edit.Start = colon
		edit.New = " " + scalar
	case field.node != nil && field.node.Style&blockStyles != 0 && commentStart(header, field.ValueStart) < len(header):
		edit.New += header[commentStart(header, field.ValueStart)-1:]
	}
	return edit
}

// addEdit plans a new field: the name first, any other last.
func (s *Skill) addEdit(key, scalar string) diag.Edit {
	end := newline(s.text)
	line := key + ": " + scalar + end
	if !s.block.found {
		at := bomLength(s.text)
		if strings.HasPrefix(s.text[at:], fence+end+fence) {
			return diag.Edit{Start: at + len(fence+end), End: at + len(fence+end), New: line}
		}
		return diag.Edit{Start: at, End: at, New: fence + end + line + fence + end}
	}
	at := nextLine(s.text, s.block.end)
	if len(s.Fields) > 0 {
		first := s.Fields[0].Start
		line = strings.Repeat(" ", indentOf(s.text[lineStart(s.text, first):])) + line
		if key == "name" {
			at = lineStart(s.text, first)
		}
	}
	return diag.Edit{Start: at, End: at, New: line}
}
