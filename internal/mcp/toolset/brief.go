package toolset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

// brief returns a short form of the tool. It keeps the first sentence of the description, and each
// argument's type, choices and whether it is required. It also keeps warnings of harm and text that
// gives an argument's format. The schema accepts every value that the original does, because bounds
// such as "maximum" are left for the server to check.
func (t Tool) brief(keepsObjects bool) Tool {
	whole := t.trimmed().repaired()
	shorten := shortener{
		prose:        prose{keepsWarnings: t.mayDestroy()},
		root:         whole.Schema(),
		keepsObjects: keepsObjects,
	}
	brief := whole
	if whole.Schema().IsObject() {
		// Inlining the references can make a schema longer. It can also move a keyword such as anyOf
		// to the top, where providers refuse it, so the result is repaired again.
		schema := shorten.schema(whole.Schema(), 0)
		isNoLonger := len(schema) <= len(whole.Schema().Raw)
		isComplete := shorten.count < maxSchemas
		if isNoLonger && isComplete {
			brief = whole.withSchema(schema).repaired()
		}
	}
	if t.Description() == "" {
		return brief
	}
	description := config.Raw(shorten.prose.ofTool(t.Description()))
	return Tool{gjson.Parse(withField(brief.Raw, "description", description))}
}

// mayDestroy follows MCP: a tool may destroy data unless its server says otherwise.
func (t Tool) mayDestroy() bool {
	return !t.IsReadOnly() && t.Get("annotations.destructiveHint").Type != gjson.False
}

const (
	// maxObjectDepth is the depth down to which an object keeps the schemas of its properties:
	// the tool's arguments, and an object that is one of them. A deeper object becomes an outline.
	maxObjectDepth = 1
	// maxSchemas bounds the work on a schema whose references multiply.
	maxSchemas = 2000
	// anything is the schema that accepts every value.
	anything = "{}"
)

// shortener writes the brief form of one tool's schema.
type shortener struct {
	prose        prose
	root         gjson.Result
	keepsObjects bool     // no object loses its properties, however deep it is
	following    []string // the references that lead to the current schema
	count        int      // schemas written so far
}

// schema returns the brief form of a schema. Depth counts the objects and the anyOf or oneOf
// lists around it.
func (s *shortener) schema(schema gjson.Result, depth int) string {
	s.count++
	switch {
	case !schema.IsObject():
		return cmp.Or(schema.Raw, anything)
	case s.count >= maxSchemas:
		return anything
	}
	var brief string
	if reference := config.Field(schema, "$ref"); reference.Exists() {
		brief = s.reference(schema, reference.Str, depth)
	} else {
		brief = s.keywords(schema, depth)
	}
	if needed := s.description(schema); needed != "" {
		already := gjson.Get(brief, "description").Str
		brief = withField(brief, "description", config.Raw(strings.TrimSpace(needed+" "+already)))
	}
	return brief
}

// reference returns the brief form of a reference's target. If the reference is circular or cannot
// be resolved, only the type is kept.
func (s *shortener) reference(schema gjson.Result, reference string, depth int) string {
	target := mcp.FollowPointer(s.root, reference)
	if reference == "#" {
		target = s.root
	}
	if !target.IsObject() {
		target = schema
	}
	if target.Raw == schema.Raw || slices.Contains(s.following, reference) {
		if kind := config.Field(target, "type"); kind.Exists() {
			return `{"type":` + kind.Raw + "}"
		}
		return anything
	}
	s.following = append(s.following, reference)
	defer func() { s.following = s.following[:len(s.following)-1] }()
	return s.schema(target, depth)
}

func (s *shortener) description(schema gjson.Result) string {
	isDefined := slices.ContainsFunc([]string{"enum", "pattern", "format"}, func(keyword string) bool {
		return config.Field(schema, keyword).Exists()
	})
	isFreeText := !isDefined && strings.Contains(schema.Raw, `"string"`)
	return s.prose.ofArgument(config.Field(schema, "description").Str, isFreeText)
}

// keywords returns a schema with the keywords that a call needs, except its description.
func (s *shortener) keywords(schema gjson.Result, depth int) string {
	brief := anything
	for _, member := range config.Members(schema) {
		keyword := member.Key.Str
		if value := s.keyword(schema, keyword, member.Value, depth); value != "" {
			// Without their bounds, several branches of a oneOf may fit one value.
			brief = withField(brief, strings.Replace(keyword, "oneOf", "anyOf", 1), value)
		}
	}
	if s.keepsObjects {
		// Gemini cannot fill an outline, and has trouble with the lists of types that are made below.
		return brief
	}
	if depth > maxObjectDepth {
		brief = asOutline(gjson.Parse(brief))
	}
	brief = withFewerBranches(gjson.Parse(brief))
	return withNullAsType(gjson.Parse(brief))
}

// keyword returns the brief value of one keyword of schema, or "" to leave it out.
func (s *shortener) keyword(schema gjson.Result, keyword string, value gjson.Result, depth int) string {
	each := func(depth int) string {
		return mapValues(value, func(_ string, inner gjson.Result) string {
			return s.schema(inner, depth)
		})
	}
	switch keyword {
	case "type", "enum", "const", "nullable", "contentEncoding":
		return value.Raw
	case "pattern": // If the description gives the format in words, the pattern would only repeat it.
		if !formatWords().MatchString(config.Field(schema, "description").Str) {
			return value.Raw
		}
	case "required":
		if value.Get("#").Int() > 0 {
			return value.Raw
		}
	case "format":
		if !slices.Contains([]string{"int32", "int64", "float", "double"}, value.Str) {
			return value.Raw
		}
	case "default": // Only a default of true is kept, because the model expects a flag to be off.
		if value.Type == gjson.True {
			return value.Raw
		}
	case "properties", "anyOf", "oneOf":
		return each(depth + 1)
	case "allOf", "prefixItems":
		return each(depth)
	case "items":
		if value.IsArray() {
			return each(depth)
		}
		return s.schema(value, depth)
	case "additionalProperties":
		if len(config.Members(value)) > 0 && !config.Field(schema, "patternProperties").Exists() {
			return s.schema(value, depth+1)
		}
	}
	return ""
}
