package proxy

import (
	"fmt"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

// listing gathers the pages of one list, because Cline reads only the first.
type listing struct {
	relay *relay
	call  *call
	first message
	pages mcp.Pages
	paged bool
}

func (r *relay) gatherPages(c *call, first message) {
	(&listing{relay: r, call: c, first: first, pages: mcp.Pages{Method: c.request.method}}).add(first)
}

func (l *listing) add(page message) {
	r, request := l.relay, l.call.request
	if page.failed() {
		r.answer(l.call, page.replacing(page.id, request.id.Raw), ending{outcome: outcomeError})
		return
	}
	switch cursor, err := l.pages.Add(page.result); {
	case err != nil:
		r.fail(l.call, outcomeError, codeInternal, fmt.Sprintf("the server's %s: %v", request.method, err))
	case cursor == "":
		r.answer(l.call, l.merged(), ending{outcome: outcomeOK})
	case r.find(request.id) == l.call: // not cancelled
		l.paged = true
		// Not from the goroutine that reads the server: it may be unable to read until we have.
		go r.server.send(r.pages.prepare(request.with("params.cursor", cursor), l.add))
	}
}

// merged returns one page with all the items. A list that needs no change keeps its bytes.
func (l *listing) merged() message {
	var items []string
	edited := false
	for _, item := range l.pages.Items {
		shown := item.Raw
		if l.pages.Method == methodListTools {
			shown = l.relay.offeredTool(item)
		}
		if edited = edited || shown != item.Raw; shown != "" {
			items = append(items, shown)
		}
	}
	if !l.paged && !edited {
		return l.first
	}
	result := setRaw(without(l.first.result.Raw, "nextCursor"), mcp.ListKey(l.pages.Method), list(items))
	return l.first.replacing(l.first.result, result)
}

// offeredTool returns a tool's definition as Cline gets it, or "" if the tool is hidden.
func (r *relay) offeredTool(tool gjson.Result) string {
	if !r.options.Allows(config.Field(tool, "name").Str) {
		return ""
	}
	// A client rejects a result that does not fit the output schema, as a cut one cannot. And Cline loses
	// every tool over one schema that is not of an object, or that it cannot compile.
	schema := config.Field(tool, "outputSchema")
	if schema.Exists() && (r.options.MaxResult > 0 || config.Field(schema, "type").Str != "object" || mcp.CompileFault(schema) != "") {
		return without(tool.Raw, "outputSchema")
	}
	return tool.Raw
}
