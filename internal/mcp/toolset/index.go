package toolset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
)

// The two tools that stand for all the others in an index.
const (
	Describe = "describe_tool"
	Call     = wrap.IndexCall
)

const (
	nameProperty = `"name":{"type":"string"}`
	// The arguments are a string, because Gemini cannot fill an object that has no properties.
	argumentsProperty = `"arguments":{"type":"string","description":"A JSON object"}`
)

// Indexed returns every tool that the model can call when an index is in use, and otherwise nil.
func (o Offer) Indexed(tools List) List {
	callable := tools.Callable(o.Options)
	if _, isUsed := o.index(callable); !isUsed {
		return nil
	}
	return callable.Where(func(tool Tool) bool { return !o.Hides(tool) })
}

// index returns the tools that keep their own names, followed by describe_tool and call_tool, through
// which the model reaches the rest.
// No index is used for a server that has an index of its own, or whose list would not get smaller.
func (o Offer) index(callable List) (index List, isUsed bool) {
	if o.Options.Tools != wrap.Index {
		return nil, false
	}
	var indexed []string
	for _, tool := range callable {
		name := tool.Name()
		switch {
		case name == Describe || name == Call:
			return nil, false
		case o.Hides(tool):
			continue
		case slices.Contains(o.Approved, name), o.Options.Keeps(name):
			index = append(index, tool.repaired())
		case tool.isTooLongToDescribe():
			index = append(index, tool.trimmed().repaired())
		case o.IsGuarded(tool):
			index = append(index, tool.brief(o.KeepsObjects))
		default:
			indexed = append(indexed, name)
		}
	}
	if len(indexed) > 0 {
		names := strings.Join(indexed, ", ")
		index = append(index,
			indexTool(Describe, "Get a tool's usage, then run it with "+Call+". Tools: "+names, nameProperty),
			indexTool(Call, "Run a tool that "+Describe+" lists.", nameProperty+","+argumentsProperty))
	}
	return index, callable.costsMore(index.Tokens(""))
}

func indexTool(name, description, properties string) Tool {
	const form = `{"name":%q,"description":%s,` +
		`"inputSchema":{"type":"object","properties":{%s},"required":["name"]}}`
	return Tool{gjson.Parse(fmt.Sprintf(form, name, config.Raw(description), properties))}
}

// isTooLongToDescribe reports whether Cline would cut the definition if it came as a result.
func (t Tool) isTooLongToDescribe() bool {
	const envelope = 100 // the JSON around the text of a result
	room := host.ResultLimit(host.CLI) - envelope
	if len(t.Raw) < room/3 { // Quoting cannot make so short a definition too long.
		return false
	}
	return host.Length(config.Raw(t.Definition())) > room
}

// CallForm shows the model how to use call_tool.
const CallForm = `{"name": "TOOL", "arguments": "{\"key\": \"value\"}"}`

// ReadCall takes the input of call_tool apart. The arguments come back as a JSON object on one
// line. Whatever could not be passed on to the server is an error, so that nothing is dropped.
func ReadCall(input gjson.Result) (name, arguments string, err error) {
	for _, member := range config.Members(input) {
		if key := member.Key.Str; key != "name" && key != "arguments" {
			const message = `%s has no key %q; put all of the tool's own arguments inside "arguments"`
			return "", "", fmt.Errorf(message, Call, key)
		}
	}
	name = config.Field(input, "name").Str
	if name == "" {
		return "", "", errors.New(`"name" must be the name of a tool`)
	}
	given := config.Field(input, "arguments")
	arguments = given.Raw
	if given.Type == gjson.String {
		arguments = strings.TrimSpace(given.Str)
	}
	if arguments == "" || arguments == "null" {
		return name, "{}", nil
	}
	if !strings.HasPrefix(arguments, "{") || !json.Valid([]byte(arguments)) {
		return "", "", errors.New(`"arguments" must hold one valid JSON object`)
	}
	return name, string(pretty.Ugly([]byte(arguments))), nil
}
