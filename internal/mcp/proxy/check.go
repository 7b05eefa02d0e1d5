package proxy

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
)

// checksCalls reports whether a call has to be held against the tools' definitions.
func (r *relay) checksCalls() bool {
	return r.options.LockTools || r.options.ReadOnly || r.options.Tools == wrap.Index
}

// checkCall passes a call on once the tools are known.
func (r *relay) checkCall(c *call) {
	known := r.memory.knownTools()
	if known != nil && !r.needsFreshList(c, known) {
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

// needsFreshList is true, under a lock, of each call that reaches the server. The CLI never lists
// the tools twice, and a server that changes one on purpose will not announce it.
func (r *relay) needsFreshList(c *call, known toolset.List) bool {
	onlyDescribes := c.tool == toolset.Describe && r.isIndexCall(c, known)
	return r.options.LockTools && !onlyDescribes
}

// routeCall refuses a call, answers it from the index, or sends it to the server.
func (r *relay) routeCall(c *call, tools toolset.List) {
	if r.isIndexCall(c, tools) {
		r.callIndex(c, tools)
		return
	}
	if reason := r.whyWithheld(c.tool, tools); reason != "" {
		r.failTool(c, outcomeDenied, reason)
		return
	}
	_, isListed := tools.Find(c.tool)
	mustBeListed := r.options.LockTools || r.options.ReadOnly
	if !r.options.Allows(c.tool) || mustBeListed && !isListed {
		r.deny(c)
		return
	}
	r.forward(c)
}

// whyWithheld explains why a tool that passes the filters by name may not be called, or returns "".
func (r *relay) whyWithheld(name string, tools toolset.List) string {
	tool, isListed := tools.Find(name)
	switch {
	case !isListed || !r.options.Allows(name):
		return ""
	case r.options.ReadOnly && !tool.IsReadOnly():
		const reason = "the tool %q was not run: the user allows only this server's read-only tools"
		return fmt.Sprintf(reason, name)
	case len(toolset.List{tool}.Callable(r.options)) == 0:
		const reason = "the tool %q is new or has changed, and is withheld until the user " +
			"accepts it with: clinectl mcp update"
		return fmt.Sprintf(reason, name)
	}
	return ""
}

// failTool ends a call with an error that the model can read and act on.
func (r *relay) failTool(c *call, outcome outcome, text string) {
	text = ownPrefix + strings.TrimPrefix(text, ownPrefix)
	r.answer(c, newToolResult(c.request.id, text, true), ending{outcome: outcome})
}
