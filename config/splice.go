package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"
)

// Setting gives a key of one object a JSON value. An empty Raw deletes the key.
type Setting struct{ Key, Raw string }

// Set changes keys of the object at path, in the file's own style, and keeps every other byte.
// It creates the objects that path needs. Deleting a key that Set added restores the original bytes.
func Set(data []byte, path []string, settings ...Setting) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	text := string(data)
	if !doc.Root.Exists() {
		text = "{}\n"
	}
	var writes []Setting
	deleted := map[string]bool{}
	for _, setting := range settings {
		if setting.Raw == "" {
			deleted[setting.Key] = true
		} else {
			writes = append(writes, setting)
		}
	}
	if len(deleted) > 0 {
		text = deleteKeys(text, path, deleted)
	}
	if writes != nil {
		text = writeKeys(text, path, writes)
	} else if !doc.Root.Exists() {
		return data, nil
	}
	if !gjson.Valid(text) {
		return nil, errors.New("the edit would leave invalid JSON")
	}
	return []byte(text), nil
}

// descend follows path through objects as far as it leads, and returns the rest of it.
func descend(root gjson.Result, path []string) (object gjson.Result, rest []string) {
	for object = root; len(path) > 0; path = path[1:] {
		next := Field(object, path[0])
		if !next.IsObject() {
			break
		}
		object = next
	}
	return object, path
}

func writeKeys(text string, path []string, settings []Setting) string {
	root := parseValue(text)
	object, missing := descend(root, path)
	for _, key := range slices.Backward(missing) {
		settings = []Setting{{key, rawObject(settings)}}
	}
	layout := detectStyle(text, root)
	members := Members(object)
	existing := make(map[string]Member, len(members))
	for _, member := range members {
		existing[member.Key.Str] = member
	}
	var edits []udiff.Edit
	var added []Setting
	for _, setting := range settings {
		old, ok := existing[setting.Key]
		if !ok {
			added = append(added, setting)
			continue
		}
		valueLayout := layout.like(object).like(old.Value)
		edits = append(edits, udiff.Edit{Start: old.Value.Index, End: end(old.Value),
			New: valueLayout.render(parseValue(setting.Raw), lineIndent(text, old.Key.Index))})
	}
	if added != nil {
		edits = append(edits, appendMembers(text, object, members, layout, added))
	}
	edited, _ := udiff.Apply(text, edits) // on a repeated key this is "", which Set refuses
	return edited
}

func appendMembers(text string, object gjson.Result, members []Member, layout style, added []Setting) udiff.Edit {
	var inserted strings.Builder
	write := func(lead, margin string, setting Setting) {
		inserted.WriteString(lead + Raw(setting.Key) + layout.colon + layout.render(parseValue(setting.Raw), margin))
	}
	if len(members) == 0 {
		lead := ""
		margin := lineIndent(text, object.Index) + layout.indent
		closing := closingSpace(text, object, layout)
		if layout.eol != "" {
			lead = layout.eol + margin
		}
		write(lead, margin, added[0])
		for _, setting := range added[1:] {
			write(","+cmp.Or(lead, layout.space()), margin, setting)
		}
		// Space already between the braces stays after the new text, so that deleteKeys can restore it.
		return udiff.Edit{Start: object.Index + 1, End: object.Index + 1, New: inserted.String() + closing}
	}
	last := members[len(members)-1]
	lead := spaceBefore(text, last.Key.Index)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		lead = layout.eol + lead[i+1:]
		layout = layout.like(last.Value)
	} else {
		lead = layout.space()
		layout = layout.inline()
	}
	for _, setting := range added {
		write(","+lead, lineIndent(text, last.Key.Index), setting)
	}
	return udiff.Edit{Start: end(last.Value), End: end(last.Value), New: inserted.String()}
}

// closingSpace is what stands before the closing brace of an object that Set filled.
func closingSpace(text string, object gjson.Result, layout style) string {
	if layout.eol == "" {
		return ""
	}
	return layout.eol + lineIndent(text, object.Index)
}

// deleteKeys deletes every member with one of these keys: otherwise an earlier one would count in its place.
func deleteKeys(text string, path []string, keys map[string]bool) string {
	root := parseValue(text)
	object, missing := descend(root, path)
	members := Members(object)
	isKept := func(member Member) bool { return !keys[member.Key.Str] }
	if len(missing) > 0 || len(members) == 0 {
		return text
	}
	firstKept := slices.IndexFunc(members, isKept)
	if firstKept < 0 {
		after := text[end(members[len(members)-1].Value):]
		return text[:object.Index+1] + strings.TrimPrefix(after, closingSpace(text, object, detectStyle(text, root)))
	}
	edits := []udiff.Edit{{Start: members[0].Key.Index, End: members[firstKept].Key.Index}}
	for i := firstKept + 1; i < len(members); i++ {
		if !isKept(members[i]) {
			edits = append(edits, udiff.Edit{Start: end(members[i-1].Value), End: end(members[i].Value)})
		}
	}
	edited, _ := udiff.Apply(text, edits) // the ranges are in order and apart
	return edited
}

func rawObject(settings []Setting) string {
	members := make([]string, len(settings))
	for i, setting := range settings {
		members[i] = Raw(setting.Key) + ":" + setting.Raw
	}
	return "{" + strings.Join(members, ",") + "}"
}
