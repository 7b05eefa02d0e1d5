package toolset

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// defaultDialect is what MCP takes a schema for that names none.
const defaultDialect = "https://json-schema.org/draft/2020-12/schema"

func (t Tool) trimmed() Tool { return t.withSchema(Trim(t.Schema())) }

// Trim returns a schema without the definitions that nothing refers to.
// It accepts and refuses the same values.
func Trim(schema gjson.Result) string {
	members := config.Members(schema)
	if len(config.Distinct(members)) < len(members) { // Parsers differ on which repeated key counts.
		return schema.Raw
	}
	raw := schema.Raw
	if config.Field(schema, "$schema").Str == defaultDialect {
		raw = withoutField(raw, "$schema")
	}
	used := tracer{definitions: map[definitionKey]gjson.Result{}, reached: map[definitionKey]bool{}}
	for _, member := range members {
		if !holdsDefinitions(member.Key.Str) {
			continue
		}
		for _, definition := range config.Members(member.Value) {
			used.definitions[definitionKey{member.Key.Str, definition.Key.Str}] = definition.Value
		}
	}
	if len(used.definitions) == 0 || !used.follow(members) {
		return raw
	}
	for _, member := range members {
		if holdsDefinitions(member.Key.Str) && member.Value.IsObject() {
			raw = used.keepReached(raw, member)
		}
	}
	return raw
}

func holdsDefinitions(keyword string) bool { return keyword == "$defs" || keyword == "definitions" }

// keepReached returns schema with only the reached ones of these definitions.
func (t *tracer) keepReached(schema string, definitions config.Member) string {
	keyword := definitions.Key.Str
	var kept []string
	for _, definition := range config.Members(definitions.Value) {
		if t.reached[definitionKey{keyword, definition.Key.Str}] {
			kept = append(kept, definition.Key.Raw+":"+definition.Value.Raw)
		}
	}
	if len(kept) == 0 {
		return withoutField(schema, keyword)
	}
	return withField(schema, keyword, jsonObject(kept))
}

// definitionKey is where a definition stands: under "$defs" or "definitions", and by its name.
type definitionKey struct{ keyword, name string }

// tracer finds the definitions that a schema's references lead to.
// It takes every "$ref" for one, wherever it stands.
type tracer struct {
	definitions map[definitionKey]gjson.Result
	reached     map[definitionKey]bool
	queue       []gjson.Result
}

// follow reports false if a reference could lead to a definition in a way that it does not trace.
func (t *tracer) follow(root []config.Member) bool {
	for _, member := range root {
		if !holdsDefinitions(member.Key.Str) && !t.visit(member.Key.Str, member.Value, 0) {
			return false
		}
	}
	for len(t.queue) > 0 {
		next := t.queue[0]
		t.queue = t.queue[1:]
		if !t.visit("", next, 0) {
			return false
		}
	}
	return true
}

func (t *tracer) visit(key string, value gjson.Result, depth int) (traced bool) {
	if value.Type == gjson.String {
		if key == "$ref" {
			return t.reach(value.Str)
		}
		return key != "$dynamicRef" && key != "$recursiveRef"
	}
	if value.Type != gjson.JSON {
		return true
	}
	traced = depth < diag.MaxNesting
	value.ForEach(func(key, inner gjson.Result) bool {
		traced = traced && t.visit(key.Str, inner, depth+1)
		return traced
	})
	return traced
}

func (t *tracer) reach(reference string) (traced bool) {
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
	key := definitionKey{parts[1], strings.NewReplacer("~1", "/", "~0", "~").Replace(parts[2])}
	if !t.reached[key] {
		t.reached[key] = true
		t.queue = append(t.queue, t.definitions[key])
	}
	return true
}
