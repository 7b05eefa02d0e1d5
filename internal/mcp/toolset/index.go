package toolset

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

// The two tools that stand for all the others in an index.
const (
	Describe = "describe_tool"
	Call     = wrap.IndexCall
)

// index returns the tools that stay whole and the two that lead to the rest, and whether that is the shorter list.
func (l List) index(options wrap.Options, approved []string) (index List, smaller bool) {
	var named []string
	for _, tool := range l {
		switch name := tool.Name(); {
		case name == Describe || name == Call: // it has an index of its own
			return l, false
		case slices.Contains(approved, name) || options.Keeps(name):
			index = append(index, tool)
		default:
			named = append(named, name)
		}
	}
	const name = `"name":{"type":"string"}`
	define := func(tool, description, properties string) Tool {
		return Tool{gjson.Parse(`{"name":"` + tool + `","description":` + config.Raw(description) +
			`,"inputSchema":{"type":"object","properties":{` + properties + `},"required":["name"]}}`)}
	}
	index = append(index,
		define(Describe, "Get a tool's usage, then run it with "+Call+". Tools: "+strings.Join(named, ", "), name),
		define(Call, "Run a tool that "+Describe+" lists.", name+`,"arguments":{"type":"object"}`))
	return index, l.costsMore(index.Tokens(""))
}

// IsIndexed reports whether the model gets an index in place of these tools.
func (l List) IsIndexed(options wrap.Options, approved []string) bool {
	if options.Tools != wrap.Index {
		return false
	}
	_, smaller := l.Callable(options).index(options, approved)
	return smaller
}

// Usage returns what the model needs in order to call the tool, as JSON.
func (t Tool) Usage() string {
	usage := `{"name":` + config.Raw(t.Name()) + `,"description":` + config.Raw(t.Description())
	if t.Schema().Exists() {
		usage += `,"inputSchema":` + Trim(t.Schema())
	}
	return usage + "}"
}

// Check says why arguments do not fit the tool's schema. With a schema that it cannot apply, the server is the judge.
func (t Tool) Check(arguments string) error {
	var schema jsonschema.Schema
	var value any // the library takes decoded JSON
	if json.Unmarshal([]byte(Trim(t.Schema())), &schema) != nil || json.Unmarshal([]byte(arguments), &value) != nil {
		return nil //nolint:nilerr // See above.
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil //nolint:nilerr // See above.
	}
	if err = resolved.Validate(value); err != nil && strings.HasPrefix(err.Error(), "cannot validate version") {
		return nil
	}
	return err
}
