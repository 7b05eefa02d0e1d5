package toolset

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// defaultDialect is the dialect that MCP assumes for a schema without "$schema".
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

// keepReached returns schema without those of the definitions that no reference leads to.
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
// It treats every "$ref" key as a reference, even inside an example, so it may keep too much but
// never too little.
type tracer struct {
	definitions map[definitionKey]gjson.Result
	reached     map[definitionKey]bool
	queue       []gjson.Result
}

// follow marks each definition that the root refers to, directly or through others. It returns false
// if it meets a reference that it cannot trace, and then no definition is safe to remove.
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

// reach marks the definition that a reference points to, and queues it to be visited.
func (t *tracer) reach(reference string) (traced bool) {
	pointer, err := url.PathUnescape(reference)
	parts := strings.Split(pointer, "/")
	switch {
	case err != nil || parts[0] != "#":
		return false // an anchor or a URL could lead anywhere
	case len(parts) == 1 || !holdsDefinitions(parts[1]):
		return true // it points outside the definitions
	case len(parts) == 2:
		return false // it points at all the definitions at once
	}
	name := strings.NewReplacer("~1", "/", "~0", "~").Replace(parts[2]) // JSON Pointer's escapes
	key := definitionKey{parts[1], name}
	if !t.reached[key] {
		t.reached[key] = true
		t.queue = append(t.queue, t.definitions[key])
	}
	return true
}
