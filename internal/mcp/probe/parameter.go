package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

// Parameter is one property of a tool's input.
type Parameter struct {
	Name        string   `json:"name"`
	Types       []string `json:"types"` // JSON Schema's names; none means any
	Required    bool     `json:"required"`
	Description string   `json:"description"`
	Choices     []string `json:"choices,omitempty"`

	itemTypes []string
}

// Parameters returns the tool's parameters, in the server's order.
func (t Tool) Parameters() []Parameter {
	schema := gjson.ParseBytes(t.InputSchema)
	required := mcp.Items(schema.Get("required"))
	parameters := []Parameter{}
	for _, property := range config.Members(schema.Get("properties")) {
		name := property.Key.Str
		parameter := Parameter{
			Name:        name,
			Types:       []string{},
			Required:    slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name }),
			Description: property.Value.Get("description").Str,
		}
		for _, variant := range variants(schema, property.Value) {
			parameter.addVariant(schema, variant)
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}

// addVariant takes in the types and choices of one of the parameter's alternatives.
func (p *Parameter) addVariant(root, variant gjson.Result) {
	p.Types = appendTypes(p.Types, variant)
	for _, choice := range mcp.Items(variant.Get("enum")) {
		p.Choices = append(p.Choices, cmp.Or(choice.String(), choice.Raw))
		if choice.Type == gjson.String && !slices.Contains(p.Types, "string") {
			p.Types = append(p.Types, "string")
		}
	}
	for _, item := range variants(root, variant.Get("items")) {
		p.itemTypes = appendTypes(p.itemTypes, item)
	}
}

// variants returns a schema and the alternatives that it names or refers to.
func variants(root, schema gjson.Result) []gjson.Result {
	const most = 64 // References may lead in a circle.
	found := []gjson.Result{schema}
	for i := 0; i < len(found) && len(found) < most; i++ {
		if target := mcp.FollowPointer(root, found[i].Get(`\$ref`).Str); target.Exists() {
			found = append(found, target)
		}
		for _, key := range []string{"anyOf", "oneOf", "allOf"} {
			found = append(found, mcp.Items(found[i].Get(key))...)
		}
	}
	return found
}

func appendTypes(types []string, schema gjson.Result) []string {
	for _, name := range schema.Get("type").Array() {
		if !slices.Contains(types, name.String()) {
			types = append(types, name.String())
		}
	}
	return types
}

// Type describes the parameter's type for people: "string", "number or null", "array of string".
func (p Parameter) Type() string {
	types := slices.Clone(p.Types)
	if i := slices.Index(types, "array"); i >= 0 && len(p.itemTypes) > 0 {
		types[i] += " of " + strings.Join(p.itemTypes, "/")
	}
	return cmp.Or(strings.Join(types, " or "), "any")
}
