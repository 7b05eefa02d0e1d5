package probe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
)

// Tool is one of a server's tools.
type Tool struct {
	Name        string          `json:"name"`
	ModelName   string          `json:"modelName"` // as the cli and the extension offer it
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	ReadOnly    bool            `json:"readOnly"` // by the server's own word
	Approved    bool            `json:"approved"` // the entry's autoApprove names it
	Hosts       host.Set        `json:"hosts"`    // those that offer it to the model

	server  string
	unasked host.Set
	hashed  bool
	tokens  int
}

func (l launch) newTool(raw gjson.Result) Tool {
	raw = l.maskJSON(raw)
	tool := Tool{
		Name:        raw.Get("name").String(),
		Description: raw.Get("description").String(),
		InputSchema: json.RawMessage(cmp.Or(raw.Get("inputSchema").Raw, "null")),
		ReadOnly:    raw.Get("annotations.readOnlyHint").Type == gjson.True,
		Hosts:       host.Set{},
		server:      l.Name,
		tokens:      toolset.Tool{Result: raw}.Tokens(l.Name),
	}
	tool.ModelName, tool.hashed = host.ToolName(l.Name, tool.Name)
	tool.Approved = slices.Contains(l.AutoApprove, tool.Name)
	tool.unasked = l.env.Cline.RunUnasked(l.Name, tool.Name, tool.Approved)
	return tool
}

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
	schema, parameters := gjson.ParseBytes(t.InputSchema), []Parameter{}
	required := mcp.Items(schema.Get("required"))
	schema.Get("properties").ForEach(func(name, property gjson.Result) bool {
		parameter := Parameter{Name: name.Str, Types: []string{}, Description: property.Get("description").Str}
		parameter.Required = slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str })
		for _, variant := range variants(schema, property) {
			parameter.Types = appendTypes(parameter.Types, variant)
			for _, choice := range mcp.Items(variant.Get("enum")) {
				parameter.Choices = append(parameter.Choices, choice.String())
				if choice.Type == gjson.String && !slices.Contains(parameter.Types, "string") {
					parameter.Types = append(parameter.Types, "string")
				}
			}
			for _, item := range variants(schema, variant.Get("items")) {
				parameter.itemTypes = appendTypes(parameter.itemTypes, item)
			}
		}
		parameters = append(parameters, parameter)
		return true
	})
	return parameters
}

// variants returns a schema and the alternatives that it names or refers to. The bound ends a cycle.
func variants(root, schema gjson.Result) []gjson.Result {
	const most = 64
	found := []gjson.Result{schema}
	for i := 0; i < len(found) && len(found) < most; i++ {
		if pointer, local := strings.CutPrefix(found[i].Get(`\$ref`).Str, "#/"); local {
			target := root
			for key := range strings.SplitSeq(pointer, "/") {
				target = target.Get(gjson.Escape(key))
			}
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

// Tokens estimates what the tool's definition adds to every request.
func (t Tool) Tokens() int { return t.tokens }

// Notes says what would make a model pick or call the tool badly.
func (t Tool) Notes() []string {
	const fewWords, fewCharacters = 4, 20 // both, for languages that put no spaces between words
	notes, description := []string{}, strings.TrimSpace(t.Description)
	switch {
	case description == "":
		notes = append(notes, "it has no description, so the model must guess from the name")
	case len(strings.Fields(description)) < fewWords && len(description) < fewCharacters:
		notes = append(notes, "the description is vague: say what the tool does, and when to use it")
	}
	var bare []string
	for _, parameter := range t.Parameters() {
		if parameter.Description == "" && len(parameter.Types) == 0 && len(parameter.Choices) == 0 {
			bare = append(bare, parameter.Name)
		}
	}
	if len(bare) > 0 {
		notes = append(notes, fmt.Sprintf("neither a type nor a description says what goes in: %s", strings.Join(bare, ", ")))
	}
	return notes
}

// Unasked returns the hosts that run the tool without asking, with Cline's default switches.
func (t Tool) Unasked() host.Set {
	return t.Hosts.Intersect(t.unasked)
}

// Type describes the parameter's type for people: "string", "number or null", "array of string".
func (p Parameter) Type() string {
	types := slices.Clone(p.Types)
	if i := slices.Index(types, "array"); i >= 0 && len(p.itemTypes) > 0 {
		types[i] += " of " + strings.Join(p.itemTypes, "/")
	}
	return cmp.Or(strings.Join(types, " or "), "any")
}
