package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/provider"
)

// Fault is a part of a tool's schema over which a model's provider refuses the whole request.
type Fault struct {
	Field     string // the path inside the tool, such as inputSchema.properties.tags
	Problem   string
	Providers []provider.Name
	// Repairable is false if the only repair would refuse values that the server takes.
	Repairable bool
}

// branchKeywords combine several schemas. Providers refuse them at the top of one.
var branchKeywords = []string{"allOf", "anyOf", "oneOf"}

// Faults returns what providers refuse in the tool's schema.
func (t Tool) Faults() []Fault {
	var faults []Fault
	visitSchemas(t.Schema().Raw, func(schema gjson.Result, path []string) {
		for _, fault := range faultsOf(schema, len(path) == 0) {
			fault.Field = strings.Join(slices.Concat([]string{"inputSchema"}, path), ".")
			faults = append(faults, fault)
		}
	})
	return faults
}

// faultsOf looks at one level of a schema.
func faultsOf(schema gjson.Result, isRoot bool) []Fault {
	var faults []Fault
	add := func(problem string, providers ...provider.Name) {
		faults = append(faults, Fault{Problem: problem, Providers: providers, Repairable: true})
	}
	if lacksItems(schema) {
		add(`is an array without "items"`, provider.OpenAI, provider.Gemini)
	}
	for _, name := range undefinedRequired(schema) {
		add(fmt.Sprintf(`requires %q, which is not among its "properties"`, name), provider.Gemini)
	}
	for _, keyword := range branchKeywords {
		if isRoot && config.Field(schema, keyword).Exists() {
			add(fmt.Sprintf("has %q at its top", keyword), provider.Anthropic, provider.OpenAI)
		}
	}
	for _, keyword := range []string{"not", "enum"} {
		if isRoot && config.Field(schema, keyword).Exists() {
			add(fmt.Sprintf("has %q at its top", keyword), provider.OpenAI)
		}
	}
	if !isRoot && isObjectWithoutProperties(schema) {
		faults = append(faults, Fault{
			Problem:   `is an object without "properties"`,
			Providers: []provider.Name{provider.Gemini},
		})
	}
	return faults
}

func hasType(schema gjson.Result, name string) bool {
	return slices.Contains(texts(config.Field(schema, "type")), name)
}

// texts returns the strings of a list, or a lone string.
func texts(value gjson.Result) []string {
	var found []string
	for _, item := range value.Array() {
		if item.Type == gjson.String {
			found = append(found, item.Str)
		}
	}
	return found
}

func lacksItems(schema gjson.Result) bool {
	return hasType(schema, "array") && !config.Field(schema, "items").Exists()
}

func isObjectWithoutProperties(schema gjson.Result) bool {
	hasBranches := slices.ContainsFunc(branchKeywords, func(keyword string) bool {
		return config.Field(schema, keyword).Exists()
	})
	properties := config.Members(config.Field(schema, "properties"))
	return hasType(schema, "object") && len(properties) == 0 && !hasBranches
}

// undefinedRequired returns the names that an object's schema requires and does not define.
// A schema that holds nothing but "required" is a condition on another, and defines no object.
func undefinedRequired(schema gjson.Result) []string {
	properties := config.Field(schema, "properties")
	required := config.Field(schema, "required")
	isBareObject := !properties.Exists() && hasType(schema, "object")
	definesObject := properties.IsObject() || isBareObject
	if !definesObject || !required.IsArray() {
		return nil
	}
	defined := map[string]bool{}
	for _, property := range config.Members(properties) {
		defined[property.Key.Str] = true
	}
	return slices.DeleteFunc(texts(required), func(name string) bool { return defined[name] })
}

// propertiesOf returns the text of a schema's "properties", or "{}" if it has none.
func propertiesOf(schema gjson.Result) string {
	return cmp.Or(config.Field(schema, "properties").Raw, "{}")
}
