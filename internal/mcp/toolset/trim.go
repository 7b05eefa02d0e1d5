package toolset

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// defaultDialect is what MCP takes a schema for that names none.
const defaultDialect = "https://json-schema.org/draft/2020-12/schema"

// Trim returns a schema without the definitions that nothing refers to. It accepts and refuses the same values.
func Trim(schema gjson.Result) string {
	members := config.Members(schema)
	if len(config.Distinct(members)) < len(members) { // parsers differ on which of them counts
		return schema.Raw
	}
	raw := schema.Raw
	if config.Field(schema, "$schema").Str == defaultDialect {
		raw, _ = sjson.Delete(raw, gjson.Escape("$schema")) // it fails only on an empty path
	}
	used := usage{definitions: map[[2]string]gjson.Result{}, reached: map[[2]string]bool{}}
	for _, member := range members {
		for i, inner := 0, config.Members(member.Value); holdsDefinitions(member.Key.Str) && i < len(inner); i++ {
			used.definitions[[2]string{member.Key.Str, inner[i].Key.Str}] = inner[i].Value
		}
	}
	if len(used.definitions) == 0 || !used.follow(members) {
		return raw
	}
	for _, member := range members {
		if key := member.Key.Str; holdsDefinitions(key) && member.Value.IsObject() {
			raw = withDefinitions(raw, key, slices.DeleteFunc(config.Members(member.Value), func(definition config.Member) bool {
				return !used.reached[[2]string{key, definition.Key.Str}]
			}))
		}
	}
	return raw
}

func holdsDefinitions(keyword string) bool { return keyword == "$defs" || keyword == "definitions" }

func withDefinitions(schema, keyword string, kept []config.Member) string {
	if len(kept) == 0 {
		schema, _ = sjson.Delete(schema, gjson.Escape(keyword))
		return schema
	}
	pairs := make([]string, len(kept))
	for i, definition := range kept {
		pairs[i] = definition.Key.Raw + ":" + definition.Value.Raw
	}
	schema, _ = sjson.SetRaw(schema, gjson.Escape(keyword), "{"+strings.Join(pairs, ",")+"}")
	return schema
}

// usage finds the definitions that a schema's references lead to. It takes every "$ref" for one, wherever it stands.
type usage struct {
	definitions map[[2]string]gjson.Result // by keyword and name
	reached     map[[2]string]bool
	queue       []gjson.Result
}

// follow reports false if a reference could lead to a definition in a way that it does not trace.
func (u *usage) follow(root []config.Member) bool {
	for _, member := range root {
		if !holdsDefinitions(member.Key.Str) && !u.visit(member.Key.Str, member.Value, 0) {
			return false
		}
	}
	for len(u.queue) > 0 {
		next := u.queue[0]
		if u.queue = u.queue[1:]; !u.visit("", next, 0) {
			return false
		}
	}
	return true
}

func (u *usage) visit(key string, value gjson.Result, depth int) (traced bool) {
	if value.Type == gjson.String {
		return key == "$ref" && u.reach(value.Str) || !slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef"}, key)
	}
	if value.Type != gjson.JSON {
		return true
	}
	traced = depth < diag.MaxNesting
	value.ForEach(func(key, inner gjson.Result) bool {
		traced = traced && u.visit(key.Str, inner, depth+1)
		return traced
	})
	return traced
}

func (u *usage) reach(reference string) (traced bool) {
	pointer, err := url.PathUnescape(reference)
	parts := strings.Split(pointer, "/")
	switch {
	case err != nil || parts[0] != "#":
		return false
	case len(parts) == 1 || !holdsDefinitions(parts[1]):
		return true
	case len(parts) == 2:
		return false
	}
	key := [2]string{parts[1], strings.NewReplacer("~1", "/", "~0", "~").Replace(parts[2])}
	if !u.reached[key] {
		u.reached[key], u.queue = true, append(u.queue, u.definitions[key])
	}
	return true
}
