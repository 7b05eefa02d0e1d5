package proxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
)

// checksCalls reports whether a call has to be held against the tools' definitions.
func (r *relay) checksCalls() bool { return r.options.LockTools || r.options.Tools == wrap.Index }

// checkCall passes a call on once the tools are known. Under a lock they are listed afresh for each call: the CLI never lists them
// twice, and a server that changes one on purpose will not announce it.
func (r *relay) checkCall(c *call) {
	known := r.memory.knownTools()
	if known != nil && (!r.options.LockTools || c.tool == toolset.Describe && known.IsIndexed(r.options, r.approved)) {
		r.routeCall(c, known)
		return
	}
	r.ownList(methodListTools, func(items []gjson.Result, _ bool, err error) {
		if err != nil {
			r.failTool(c, outcomeToolError, err.Error())
			return
		}
		tools := toolset.Of(items)
		if known != nil && known.Callable(r.options).JSON() != tools.Callable(r.options).JSON() {
			r.announceChange(methodListTools)
		}
		r.routeCall(c, tools)
	})
}

// routeCall refuses a call, answers it from the index, or sends it to the server.
func (r *relay) routeCall(c *call, tools toolset.List) {
	callable := tools.Callable(r.options)
	_, serverHasIt := tools.Find(c.tool)
	throughIndex := r.options.Tools == wrap.Index && !serverHasIt && (c.tool == toolset.Describe || c.tool == toolset.Call)
	name := c.tool
	if throughIndex {
		name = c.request.param("arguments").Get("name").Str
	}
	tool, found := callable.Find(name)
	_, withheld := tools.Allowed(r.options).Find(name)
	switch {
	case !found && withheld:
		const message = "the tool %q is new or has changed, and is withheld until the user accepts it with: clinectl mcp update"
		r.failTool(c, outcomeDenied, fmt.Sprintf(message, name))
	case !found && throughIndex:
		r.failTool(c, outcomeDenied,
			fmt.Sprintf("no tool that is allowed is named %q. The tools are: %s", name, strings.Join(callable.Names(), ", ")))
	case !r.options.Allows(name) || !found && r.options.LockTools:
		r.deny(c)
	case !throughIndex:
		r.forward(c)
	case c.tool == toolset.Describe:
		r.answer(c, newToolResult(c.request.id, tool.Usage(), false), ending{outcome: outcomeOK})
	default:
		r.callByName(c, tool)
	}
}

// callByName turns a call of call_tool into one of the tool that it names.
func (r *relay) callByName(c *call, tool toolset.Tool) {
	given := c.request.param("arguments").Get("arguments")
	if given.Type == gjson.String && json.Valid([]byte(given.Str)) { // models often quote a nested object
		given = gjson.Parse(given.Str)
	}
	if given.Type == gjson.Null {
		given = gjson.Result{}
	}
	arguments := cmp.Or(given.Get("@ugly").Raw, "{}")
	if err := tool.Check(arguments); err != nil {
		r.failTool(c, outcomeToolError, fmt.Sprintf("the arguments do not fit (%v). Call it again, following: %s", err, tool.Usage()))
		return
	}
	// A new message, so that a repeated key cannot name another tool to the server than was checked here.
	params := `{"name":` + quote(tool.Name()) + `,"arguments":` + arguments + "}"
	if meta := c.request.param("_meta"); meta.Exists() {
		params = setRaw(params, "_meta", meta.Raw)
	}
	inner := *c
	inner.request, inner.tool, inner.usage = newMessage(methodCallTool, params).with("id", c.request.id.Raw), tool.Name(), tool.Usage()
	r.mu.Lock()
	isWaiting := r.waiting[c.key] == c
	if isWaiting {
		r.waiting[c.key] = &inner
	}
	r.mu.Unlock()
	if isWaiting {
		r.forward(&inner)
	}
}

// failTool ends a call with an error that the model can read and act on.
func (r *relay) failTool(c *call, outcome outcome, text string) {
	text = "clinectl proxy: " + strings.TrimPrefix(text, "clinectl proxy: ")
	r.answer(c, newToolResult(c.request.id, text, true), ending{outcome: outcome})
}
