package proxy

import (
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
)

// listedTools is the last list that Cline was given, beside the server's own.
type listedTools struct {
	all, offered toolset.List
	isChanged    bool
}

// offerTools returns the definitions that Cline gets for the server's tools.
func (r *relay) offerTools(all toolset.List) toolset.List {
	offered := all.Callable(r.options)
	if !r.wholeTools {
		offered = r.offer().Of(all)
	}
	r.listed.Store(&listedTools{all: all, offered: offered, isChanged: offered.JSON() != all.JSON()})

	safe := make(toolset.List, len(offered))
	for i, tool := range offered {
		safe[i] = r.withoutHarmfulOutputSchema(tool)
	}
	return safe
}

// withoutHarmfulOutputSchema drops an output schema if results may be cut, since a client rejects
// a result that no longer fits it. It also drops one over which Cline would lose every tool.
func (r *relay) withoutHarmfulOutputSchema(tool toolset.Tool) toolset.Tool {
	schema := config.Field(tool.Result, "outputSchema")
	if !schema.Exists() {
		return tool
	}
	isSound := config.Field(schema, "type").Str == "object" && mcp.CompileFault(schema) == ""
	if isSound && r.options.MaxResult == 0 {
		return tool
	}
	return toolset.Tool{Result: gjson.Parse(without(tool.Raw, "outputSchema"))}
}
