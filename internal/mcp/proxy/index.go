package proxy

import (
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
)

// isIndexCall reports whether a call is for one of the index's two tools, and not for a tool of
// the server's that has the same name.
func (r *relay) isIndexCall(c *call, tools toolset.List) bool {
	if r.options.Tools != wrap.Index || c.tool != toolset.Describe && c.tool != toolset.Call {
		return false
	}
	_, serverHasIt := tools.Callable(r.options).Find(c.tool)
	return !serverHasIt
}

// callIndex answers describe_tool, or passes on what call_tool asks for. The arguments are the
// server's to judge, since schemas come in more dialects than any one validator knows.
func (r *relay) callIndex(c *call, tools toolset.List) {
	input := c.request.param("arguments")
	name := config.Field(input, "name").Str
	arguments := ""
	if c.tool == toolset.Call {
		var err error
		name, arguments, err = toolset.ReadCall(input)
		if err != nil {
			reason := fmt.Sprintf("nothing was run: %v. The form is: %s", err, toolset.CallForm)
			r.failTool(c, outcomeToolError, reason)
			return
		}
	}

	offer := r.offer()
	reachable := tools.Callable(r.options).Where(func(tool toolset.Tool) bool {
		return !offer.Hides(tool)
	})
	tool, found := reachable.Find(name)
	switch {
	case !found:
		r.failTool(c, outcomeDenied, r.whyNotInIndex(name, tools, reachable))
	case c.tool == toolset.Describe:
		r.answerCall(c, newToolResult(c.request.id, tool.Definition(), false))
	case offer.IsGuarded(tool):
		r.announceChange(methodListTools) // The hook may be newer than the list that Cline has.
		const reason = "nothing was run: a PreToolUse hook has to see the calls of %q, so call " +
			"it under its own name. If it is not among your tools, it will be in the next task"
		r.failTool(c, outcomeDenied, fmt.Sprintf(reason, name))
	default:
		r.callByName(c, tool, arguments)
	}
}

func (r *relay) whyNotInIndex(name string, tools, reachable toolset.List) string {
	if reason := r.whyWithheld(name, tools); reason != "" {
		return reason
	}
	names := strings.Join(reachable.Names(), ", ")
	return fmt.Sprintf("no tool that is allowed is named %q. The tools are: %s", name, names)
}

// callByName turns a call of call_tool into one of the tool that it names.
func (r *relay) callByName(c *call, tool toolset.Tool, arguments string) {
	// The message is new, so that a repeated key cannot name another tool than was checked here.
	params := `{"name":` + quote(tool.Name()) + `,"arguments":` + arguments + "}"
	if meta := c.request.param("_meta"); meta.Exists() {
		params = setRaw(params, "_meta", meta.Raw)
	}
	inner := *c
	inner.request = newMessage(methodCallTool, params).with("id", c.request.id.Raw)
	inner.tool = tool.Name()
	inner.indexed = &tool
	if r.replace(c, &inner) {
		r.forward(&inner)
	}
}
