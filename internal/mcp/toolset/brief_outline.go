package toolset

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
)

// asOutline replaces the properties of an object by a description such as
// "{name, size?: integer, order: 'asc'|'desc'}", which takes far fewer tokens than their schemas.
// An object that an outline cannot describe stays as it is.
func asOutline(schema gjson.Result) string {
	var properties []string
	for _, property := range config.Members(config.Field(schema, "properties")) {
		text := property.Key.Str
		if !slices.Contains(requiredBy(schema), text) {
			text += "?"
		}
		value, isComplete := outlineValue(property.Value)
		if !isComplete {
			return schema.Raw
		}
		if value != "string" {
			text += ": " + value
		}
		properties = append(properties, text)
	}
	if properties == nil {
		return schema.Raw
	}
	outline := schema.Raw
	for _, keyword := range []string{"properties", "required", "additionalProperties"} {
		outline = withoutField(outline, keyword)
	}
	return withField(outline, "description", config.Raw("{"+strings.Join(properties, ", ")+"}"))
}

// outlineValue describes a brief schema in a few words, and reports whether they say all of it.
func outlineValue(schema gjson.Result) (text string, isComplete bool) {
	text = strings.Join(texts(config.Field(schema, "type")), "|")
	var notes []string
	for _, member := range config.Members(schema) {
		switch member.Key.Str {
		case "type", "items", "enum", "const":
			// These make up the text, and need no note.
		case "description", "format", "pattern":
			notes = append(notes, member.Value.Str)
		default:
			return "", false
		}
	}
	for _, keyword := range []string{"enum", "const"} {
		if choices := config.Field(schema, keyword); choices.Exists() {
			text = strings.ReplaceAll(strings.Trim(choices.Raw, "[]"), `","`, `"|"`)
			text = strings.ReplaceAll(text, `"`, "'")
		}
	}
	if items := config.Field(schema, "items"); items.Exists() {
		item, isComplete := outlineValue(items)
		if !isComplete || text != "array" {
			return "", false
		}
		text = "[" + item + "]"
	}
	note := strings.Join(notes, " ")
	switch {
	case text == "" && note == "":
		return "any", true
	case note == "":
		return text, true
	case text == "object" && strings.HasPrefix(note, "{"):
		return note, true
	default:
		return text + " (" + note + ")", true
	}
}

// withFewerBranches writes an anyOf whose branches have only types and descriptions as one schema.
func withFewerBranches(schema gjson.Result) string {
	branches := config.Items(config.Field(schema, "anyOf"))
	if len(branches) == 0 || len(config.Members(schema)) > 1 {
		return schema.Raw
	}
	var types, descriptions []string
	for _, branch := range branches {
		kinds := texts(config.Field(branch, "type"))
		otherKeywords := withoutField(branch.Raw, "type")
		otherKeywords = withoutField(otherKeywords, "description")
		if kinds == nil || otherKeywords != "{}" {
			return schema.Raw
		}
		types = appendNew(types, kinds...)
		descriptions = appendNew(descriptions, texts(config.Field(branch, "description"))...)
	}
	merged := `{"type":` + config.Raw(types) + "}"
	if len(types) == 1 {
		merged = `{"type":` + config.Raw(types[0]) + "}"
	}
	if descriptions == nil {
		return merged
	}
	return withField(merged, "description", config.Raw(strings.Join(descriptions, " or ")))
}

// withNullAsType writes "this schema, or null" as that schema with one more type.
func withNullAsType(schema gjson.Result) string {
	branches := config.Items(config.Field(schema, "anyOf"))
	isOrNull := len(branches) == 2 && branches[1].Raw == `{"type":"null"}`
	hasOtherKeywords := len(config.Members(schema)) > 1
	if !isOrNull || hasOtherKeywords {
		return schema.Raw
	}
	other := branches[0]
	kind := config.Field(other, "type").Str
	if kind == "" {
		return schema.Raw
	}
	// These keywords would still refuse null.
	for _, keyword := range []string{"const", "anyOf", "allOf"} {
		if config.Field(other, keyword).Exists() {
			return schema.Raw
		}
	}
	merged := withField(other.Raw, "type", config.Raw(appendNew([]string{kind}, "null")))
	if choices := config.Field(other, "enum"); choices.Get("#").Int() > 0 {
		merged = withField(merged, "enum", strings.TrimSuffix(choices.Raw, "]")+",null]")
	}
	return merged
}

// appendNew appends the items that list does not hold yet.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
