package toolset

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

// repaired returns the tool with a schema that providers take. That schema accepts every value
// that the original does, and perhaps more, which the server then refuses. A sound tool keeps
// its bytes.
func (t Tool) repaired() Tool {
	if !t.needsRepair() {
		return t
	}
	schema := editSchemas(t.Schema().Raw, withoutNegations)
	schema = mergeRootBranches(gjson.Parse(schema))
	schema = withoutField(schema, "enum") // OpenAI refuses it at the top
	schema = editSchemas(schema, withMissingParts)
	return t.withSchema(schema)
}

func (t Tool) needsRepair() bool {
	return slices.ContainsFunc(t.Faults(), func(fault Fault) bool { return fault.Repairable })
}

// withoutNegations removes keywords such as "not" and "if", and turns oneOf into anyOf. The later
// steps loosen parts of the schema. Under these keywords, a looser part could make the whole schema
// refuse a value that it accepted before.
func withoutNegations(schema gjson.Result, _ []string) string {
	edited := schema.Raw
	if branches := config.Field(schema, "oneOf"); branches.Exists() {
		edited = withField(edited, "anyOf", branches.Raw)
	}
	for _, keyword := range []string{
		"oneOf", "not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems",
	} {
		edited = withoutField(edited, keyword)
	}
	if leadsIntoRemovedPart(config.Field(schema, "$ref").Str) {
		edited = withoutField(edited, "$ref")
	}
	return edited
}

// removableKeywords hold the parts of a schema that a repair may move or remove.
var removableKeywords = []string{"oneOf", "anyOf", "allOf", "not", "if", "then", "else"}

// leadsIntoRemovedPart reports whether a reference points into a part that a repair may move.
func leadsIntoRemovedPart(reference string) bool {
	return slices.ContainsFunc(strings.Split(reference, "/"), func(key string) bool {
		return slices.Contains(removableKeywords, key)
	})
}

// withMissingParts gives an array its "items", and an object the properties that it requires.
func withMissingParts(schema gjson.Result, _ []string) string {
	edited := schema.Raw
	if lacksItems(schema) {
		edited = withField(edited, "items", anything)
	}
	if missing := undefinedRequired(schema); len(missing) > 0 {
		properties := propertiesOf(schema)
		for _, name := range missing {
			properties = withField(properties, name, anything)
		}
		edited = withField(edited, "properties", properties)
	}
	return edited
}

// mergedObject is the one object that takes the place of a schema with branches at its top.
type mergedObject struct {
	properties string
	required   []string
}

// mergeRootBranches moves the properties of the branches at the top of a schema into the schema.
func mergeRootBranches(root gjson.Result) string {
	if !config.Field(root, "allOf").Exists() && !config.Field(root, "anyOf").Exists() {
		return root.Raw
	}
	merged := mergedObject{properties: "{}"}
	merged.addAllOf(root)
	for _, branch := range branchesOf(root, "allOf") {
		merged.addAllOf(branch)
	}
	alternatives := branchesOf(root, "anyOf")
	merged.addAnyOf(alternatives)

	edited := withoutField(withoutField(root.Raw, "allOf"), "anyOf")
	edited = withField(edited, "type", `"object"`)
	edited = withField(edited, "properties", merged.properties)
	if len(merged.required) > 0 {
		edited = withField(edited, "required", config.Raw(merged.required))
	}
	if choice := describeChoice(alternatives); choice != "" {
		description := strings.TrimSpace(config.Field(root, "description").Str + " " + choice)
		edited = withField(edited, "description", config.Raw(description))
	}
	return edited
}

// branchesOf returns the branches under a keyword, each with a reference replaced by its target.
func branchesOf(root gjson.Result, keyword string) []gjson.Result {
	branches := config.Items(config.Field(root, keyword))
	for i, branch := range branches {
		if reference := config.Field(branch, "$ref"); reference.Exists() {
			branches[i] = mcp.FollowPointer(root, reference.Str)
		}
	}
	return branches
}

// addAllOf merges in a schema that every value must meet. If a property is defined twice, the first
// definition stays, which can only make the result looser.
func (m *mergedObject) addAllOf(schema gjson.Result) {
	for _, property := range config.Members(config.Field(schema, "properties")) {
		m.define(property.Key.Str, property.Value.Raw)
	}
	for _, name := range requiredBy(schema) {
		m.required = appendNew(m.required, name)
	}
}

// addAnyOf merges in alternatives, of which a value meets at least one.
func (m *mergedObject) addAnyOf(alternatives []gjson.Result) {
	for _, alternative := range alternatives {
		for _, property := range config.Members(config.Field(alternative, "properties")) {
			m.define(property.Key.Str, unionOf(property.Key.Str, alternatives))
		}
		for _, name := range requiredBy(alternative) {
			isOptional := slices.ContainsFunc(alternatives, func(other gjson.Result) bool {
				return !slices.Contains(requiredBy(other), name)
			})
			if !isOptional {
				m.required = appendNew(m.required, name)
			}
		}
	}
}

func (m *mergedObject) define(name, schema string) {
	if !config.Field(gjson.Parse(m.properties), name).Exists() {
		m.properties = withField(m.properties, name, schema)
	}
}

func requiredBy(schema gjson.Result) []string { return texts(config.Field(schema, "required")) }

// unionOf returns a schema for the named property that accepts whatever any alternative accepts.
// An alternative that does not define the property accepts any value, unless it forbids others.
func unionOf(name string, alternatives []gjson.Result) string {
	var variants []string
	for _, alternative := range alternatives {
		variant := config.Field(config.Field(alternative, "properties"), name).Raw
		if variant == "" && forbidsOtherProperties(alternative) {
			continue
		}
		if variant == "" {
			variant = anything
		}
		variants = appendNew(variants, variant)
	}
	if len(variants) == 1 {
		return variants[0]
	}
	return `{"anyOf":` + jsonArray(variants) + "}"
}

func forbidsOtherProperties(schema gjson.Result) bool {
	return config.Field(schema, "additionalProperties").Type == gjson.False &&
		!config.Field(schema, "patternProperties").Exists()
}

// describeChoice says in words what the merged schema no longer can: which arguments go together.
func describeChoice(alternatives []gjson.Result) string {
	var groups []string
	for _, alternative := range alternatives {
		required := requiredBy(alternative)
		if len(required) == 0 {
			return ""
		}
		groups = appendNew(groups, strings.Join(required, " and "))
	}
	if len(groups) < 2 {
		return ""
	}
	return "The arguments must be one of: " + strings.Join(groups, "; ") + "."
}
