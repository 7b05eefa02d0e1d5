// Package toolset works on the definitions of a server's tools: which of them the model is offered
// and in what form, what they cost, and how two lists differ.
package toolset

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
)

// Tool is a definition as its server wrote it.
type Tool struct{ gjson.Result }

// Name returns the server's own name for the tool.
func (t Tool) Name() string { return config.Field(t.Result, "name").Str }

// Description returns what the tool says of itself.
func (t Tool) Description() string { return config.Field(t.Result, "description").Str }

// Schema returns the schema of the tool's arguments.
func (t Tool) Schema() gjson.Result { return config.Field(t.Result, "inputSchema") }

// SchemaAsSent returns that schema as Cline gives it to the model.
func (t Tool) SchemaAsSent() string { return withoutField(t.Schema().Raw, "$schema") }

// IsWhole reports whether the tool has a name and a schema, which is all that the CLI asks of it
// over stdio.
func (t Tool) IsWhole() bool {
	return t.Get("name").Type == gjson.String && t.Schema().Type == gjson.JSON
}

// IsForApp reports whether the tool is meant for an MCP app's own interface alone.
func (t Tool) IsForApp() bool {
	visibility := t.Get("_meta.ui.visibility")
	return visibility.IsArray() && !strings.Contains(visibility.Raw, `"model"`)
}

// IsReadOnly reports whether the server says that the tool changes nothing.
func (t Tool) IsReadOnly() bool { return t.Get("annotations.readOnlyHint").Type == gjson.True }

// Definition returns what the model needs in order to call the tool, as JSON.
func (t Tool) Definition() string {
	definition := `{"name":` + config.Raw(t.Name()) + `,"description":` + config.Raw(t.Description())
	if t.Schema().Exists() {
		definition += `,"inputSchema":` + Trim(t.Schema())
	}
	return definition + "}"
}

// withSchema returns the tool with another schema. If that is the same, the tool keeps its bytes.
func (t Tool) withSchema(schema string) Tool {
	if schema == t.Schema().Raw {
		return t
	}
	return Tool{gjson.Parse(withField(t.Raw, "inputSchema", schema))}
}

// List is tools in their server's order.
type List []Tool

// Parse reads a JSON array of tools.
func Parse(array string) List { return Of(mcp.Items(gjson.Parse(array))) }

// Of returns the tools that items define.
func Of(items []gjson.Result) List {
	list := make(List, len(items))
	for i, item := range items {
		list[i] = Tool{item}
	}
	return list
}

// JSON returns the list as an array.
func (l List) JSON() string {
	items := make([]string, len(l))
	for i, tool := range l {
		items[i] = tool.Raw
	}
	return jsonArray(items)
}

// Names returns the tools' names.
func (l List) Names() []string {
	names := make([]string, len(l))
	for i, tool := range l {
		names[i] = tool.Name()
	}
	return names
}

// Find returns the tool of this name.
func (l List) Find(name string) (Tool, bool) {
	if i := slices.IndexFunc(l, func(tool Tool) bool { return tool.Name() == name }); i >= 0 {
		return l[i], true
	}
	return Tool{}, false
}

// Where returns the tools that keep accepts.
func (l List) Where(keep func(Tool) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(tool Tool) bool { return !keep(tool) })
}

// Allowed returns the tools that the filters let through.
func (l List) Allowed(options wrap.Options) List {
	onlyReadOnly := options.Effective().ReadOnly
	return l.Where(func(tool Tool) bool {
		return options.Allows(tool.Name()) && (tool.IsReadOnly() || !onlyReadOnly)
	})
}

// Callable returns the tools that the filters let through and the lock does not withhold.
func (l List) Callable(options wrap.Options) List {
	return l.Allowed(options).Where(func(tool Tool) bool {
		return !options.LockTools || options.Locked[tool.Name()] == tool.Digest()
	})
}
