package mcp

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// SchemaFault says why the TypeScript SDK refuses a tool's inputSchema or outputSchema, or returns "".
func SchemaFault(schema gjson.Result) string {
	properties := config.Field(schema, "properties")
	required := config.Field(schema, "required")
	isNoName := func(name gjson.Result) bool { return name.Type != gjson.String }
	switch {
	case config.Field(schema, "type").Str != "object":
		return `"type" is not "object"`
	case properties.Exists() && !properties.IsObject():
		return `"properties" is not an object`
	case required.Exists() && !required.IsArray():
		return `"required" is not a list`
	case slices.ContainsFunc(Items(required), isNoName):
		return `"required" holds something other than names`
	}
	for _, property := range config.Members(properties) {
		if property.Value.Type != gjson.JSON {
			return fmt.Sprintf("the property %q is not an object", property.Key.Str)
		}
	}
	return ""
}

// CompileFault says why Ajv cannot compile a schema, or returns "". The TypeScript SDK's client compiles each
// tool's outputSchema as it lists them, and fails the whole list if one is at fault.
func CompileFault(schema gjson.Result) string {
	c := compiler{root: schema, followed: map[string]bool{}}
	return c.check(schema, 0)
}

type compiler struct {
	root     gjson.Result
	followed map[string]bool // references
}

// check looks only at what the schema uses. Ajv never compiles a definition that nothing refers to.
func (c compiler) check(schema gjson.Result, depth int) string {
	if depth > diag.MaxNesting {
		return ""
	}
	for _, keyword := range config.Members(schema) {
		if fault := keywordFault(schema, keyword.Key.Str, keyword.Value); fault != "" {
			return fault
		}
		used := subschemas(keyword.Key.Str, keyword.Value)
		if reference := keyword.Value.Str; keyword.Key.Str == "$ref" && !c.followed[reference] {
			c.followed[reference] = true
			target, found := c.resolve(reference)
			if !found {
				return fmt.Sprintf(`its "$ref" %q leads to nothing`, reference)
			}
			used = []gjson.Result{target}
		}
		for _, inner := range used {
			if fault := c.check(inner, depth+1); fault != "" {
				return fault
			}
		}
	}
	return ""
}

// subschemas returns the schemas under a keyword of draft 7, which is the one that the SDK's Ajv knows.
func subschemas(keyword string, value gjson.Result) []gjson.Result {
	var found []gjson.Result
	switch keyword {
	case "properties", "patternProperties", "dependencies":
		for _, member := range config.Members(value) {
			found = append(found, member.Value)
		}
	case "allOf", "anyOf", "oneOf", "items", "additionalProperties", "contains", "propertyNames", "not":
		found = value.Array()
	}
	return found
}

// keywordFault knows the forms of older drafts and of OpenAPI that Ajv refuses.
func keywordFault(schema gjson.Result, keyword string, value gjson.Result) string {
	isUnknown := func(name gjson.Result) bool {
		types := []string{"string", "number", "integer", "boolean", "object", "array", "null"}
		return !slices.Contains(types, name.Str)
	}
	wasOnceBoolean := slices.Contains([]string{"required", "exclusiveMinimum", "exclusiveMaximum"}, keyword)
	switch {
	case keyword == "type" && slices.ContainsFunc(value.Array(), isUnknown):
		return fmt.Sprintf(`its "type" %s is none of JSON Schema's`, value.Raw)
	case keyword == "nullable" && !config.Field(schema, "type").Exists():
		return `it has "nullable" without "type"`
	case keyword == "enum" && len(config.Items(value)) == 0:
		return `its "enum" lists nothing`
	case keyword == "id", value.IsBool() && wasOnceBoolean:
		return fmt.Sprintf("it uses %q as an older draft of JSON Schema did", keyword)
	}
	return ""
}

// resolve finds the target of a reference. One that is no JSON pointer is taken to be sound if the
// schema names any of its parts.
func (c compiler) resolve(reference string) (target gjson.Result, found bool) {
	if reference == "" || reference == "#" || reference == "#/" {
		return gjson.Result{}, true
	}
	if !strings.HasPrefix(reference, "#/") {
		hasNames := strings.Contains(c.root.Raw, `"$id"`) || strings.Contains(c.root.Raw, `"$anchor"`)
		return gjson.Result{}, hasNames || strings.Contains(reference, "json-schema.org/draft-07/")
	}
	target = FollowPointer(c.root, reference)
	hasInnerID := strings.Count(c.root.Raw, `"$id"`) > 1 // A pointer under it starts from there.
	return target, target.Exists() || hasInnerID
}

// FollowPointer returns the part of a schema that a reference such as "#/$defs/Page" leads to.
// For a reference of any other form, the result does not exist.
func FollowPointer(root gjson.Result, reference string) gjson.Result {
	pointer, isPointer := strings.CutPrefix(reference, "#/")
	if !isPointer {
		return gjson.Result{}
	}
	target := root
	for key := range strings.SplitSeq(pointer, "/") {
		if plain, err := url.PathUnescape(key); err == nil {
			key = plain
		}
		key = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
		target = target.Get(gjson.Escape(key))
	}
	return target
}
