package probe

import (
	"cmp"
	"fmt"

	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"

	"github.com/tidwall/gjson"
)

// field is a demand that the TypeScript SDK's schemas make. A null never counts as absent.
type field struct {
	path     string
	kind     string
	required bool
}

// The kinds of value, as messages name them.
const (
	aString  = "a string"
	aBoolean = "a boolean"
	anObject = "an object"
	aList    = "a list"
	aNumber  = "a number"
)

func kindOf(value gjson.Result) string {
	switch {
	case value.IsObject():
		return anObject
	case value.IsArray():
		return aList
	case value.IsBool():
		return aBoolean
	case value.Type == gjson.String:
		return aString
	case value.Type == gjson.Number:
		return aNumber
	}
	return "null"
}

// firstFault says how value breaks the first demand that it breaks, or returns "".
func firstFault(value gjson.Result, fields ...field) string {
	for _, f := range fields {
		switch found := value.Get(f.path); {
		case !found.Exists() && f.required:
			return fmt.Sprintf("%q is missing", f.path)
		case found.Exists() && kindOf(found) != f.kind:
			return fmt.Sprintf("%q is %s, not %s", f.path, kindOf(found), f.kind)
		}
	}
	return ""
}

func greetingFault(greeting gjson.Result) string {
	return firstFault(greeting,
		field{"protocolVersion", aString, true},
		field{"capabilities", anObject, true},
		field{"serverInfo", anObject, true},
		field{"serverInfo.name", aString, true},
		field{"serverInfo.version", aString, true},
		field{"instructions", aString, false},
		field{"capabilities.tools", anObject, false},
		field{"capabilities.tools.listChanged", aBoolean, false},
		field{"capabilities.resources", anObject, false},
		field{"capabilities.prompts", anObject, false})
}

func pageFault(page gjson.Result) string {
	return firstFault(page, field{"tools", aList, true},
		field{"nextCursor", aString, false})
}

// toolFault says why the TypeScript SDK refuses a tool, and with it the whole list, or returns "".
func toolFault(tool gjson.Result) string {
	fault := firstFault(tool,
		field{"name", aString, true},
		field{"title", aString, false},
		field{"description", aString, false},
		field{"inputSchema", anObject, true},
		field{"annotations", anObject, false},
		field{"annotations.title", aString, false},
		field{"annotations.readOnlyHint", aBoolean, false},
		field{"annotations.destructiveHint", aBoolean, false},
		field{"annotations.idempotentHint", aBoolean, false},
		field{"annotations.openWorldHint", aBoolean, false},
		field{"icons", aList, false},
		field{"execution", anObject, false},
		field{"_meta", anObject, false})
	return cmp.Or(fault, inField("inputSchema", mcp.SchemaFault(tool.Get("inputSchema"))))
}

// outputFault is toolFault for the one field that the proxy can leave out.
func outputFault(tool gjson.Result) string {
	if schema := tool.Get("outputSchema"); schema.Exists() {
		return inField("outputSchema", mcp.SchemaFault(schema))
	}
	return ""
}

func compileFault(tool gjson.Result) string {
	return inField("outputSchema", mcp.CompileFault(tool.Get("outputSchema")))
}

func inField(name, fault string) string {
	if fault == "" {
		return ""
	}
	return fmt.Sprintf("in %q, %s", name, fault)
}

// cliKeeps reports whether the CLI's own stdio client keeps a tool. It drops the others one by one.
func cliKeeps(tool gjson.Result) bool { return toolset.Tool{Result: tool}.IsWhole() }
