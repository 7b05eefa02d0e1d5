package toolset

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// withField returns a JSON object with one more field, or with another value in it.
func withField(object, key, value string) string {
	if key == "" { // sjson has no path for this key.
		return jsonObject(append(fieldsOf(gjson.Parse(object)), `"":`+value))
	}
	edited, _ := sjson.SetRaw(object, ":"+gjson.Escape(key), value) // It fails only on an empty path.
	return edited
}

func withoutField(object, key string) string {
	edited, _ := sjson.Delete(object, gjson.Escape(key)) // It fails only on an empty path.
	return edited
}

// fieldsOf returns each field of an object as `"key":value`.
func fieldsOf(object gjson.Result) []string {
	var fields []string
	for _, member := range config.Members(object) {
		fields = append(fields, member.Key.Raw+":"+member.Value.Raw)
	}
	return fields
}

func jsonObject(fields []string) string { return "{" + strings.Join(fields, ",") + "}" }
func jsonArray(items []string) string   { return "[" + strings.Join(items, ",") + "]" }

// The keywords of JSON Schema whose values hold further schemas: by name, or else alone or in a list.
var (
	keywordsWithNamedSchemas = []string{
		"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies",
	}
	keywordsWithSchemas = []string{
		"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties", "propertyNames",
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else",
	}
)

// schemaEdit returns the new text of one schema. Path is the keys that lead to it from the root.
type schemaEdit func(schema gjson.Result, path []string) string

// editSchemas applies edit to every schema inside root, the innermost first, and then to root.
// Values that only look like schemas, such as those of "default" or "enum", are left alone.
func editSchemas(root string, edit schemaEdit) string {
	return edit.applyTo(gjson.Parse(root), nil)
}

// visitSchemas is editSchemas for a caller that only looks.
func visitSchemas(root string, visit func(schema gjson.Result, path []string)) {
	editSchemas(root, func(schema gjson.Result, path []string) string {
		visit(schema, path)
		return schema.Raw
	})
}

func (edit schemaEdit) applyTo(schema gjson.Result, path []string) string {
	if !schema.IsObject() || len(path) > diag.MaxNesting {
		return schema.Raw
	}
	edited := mapValues(schema, func(keyword string, value gjson.Result) string {
		isNamed := slices.Contains(keywordsWithNamedSchemas, keyword)
		if !isNamed && !slices.Contains(keywordsWithSchemas, keyword) {
			return value.Raw
		}
		inner := append(slices.Clip(path), keyword)
		if !isNamed && !value.IsArray() {
			return edit.applyTo(value, inner)
		}
		return mapValues(value, func(key string, item gjson.Result) string {
			return edit.applyTo(item, append(slices.Clip(inner), key))
		})
	})
	return edit(gjson.Parse(edited), path)
}

// mapValues changes each value of an object or a list. If none changes, it keeps its bytes.
func mapValues(container gjson.Result, change func(key string, value gjson.Result) string) string {
	if container.Type != gjson.JSON {
		return container.Raw
	}
	isObject := container.IsObject()
	var keys, values []string
	isChanged := false
	container.ForEach(func(key, value gjson.Result) bool {
		changed := change(key.String(), value)
		isChanged = isChanged || changed != value.Raw
		keys = append(keys, key.Raw)
		values = append(values, changed)
		return true
	})
	switch {
	case !isChanged:
		return container.Raw
	case !isObject:
		return jsonArray(values)
	}
	for i, key := range keys {
		values[i] = key + ":" + values[i]
	}
	return jsonObject(values)
}
