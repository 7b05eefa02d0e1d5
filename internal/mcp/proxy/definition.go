package proxy

import (
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/toolset"
)

var (
	// otherCause matches a failure that other arguments would not fix.
	otherCause = lazy.Pattern(`(?i)timed out|ETIMEDOUT|ECONN|ENOTFOUND|connection (refused|reset)|` +
		`fetch failed|unauthori[sz]ed|rate limit|too many requests|service unavailable`)
	// unmarkedRefusal matches the result of a server that refuses arguments without "isError",
	// as those that are generated from a web API do.
	unmarkedRefusal = lazy.Pattern(`^\{\s*"status":\s*4(00|22)\b`)
)

// withDefinition adds the tool's whole definition to a failed call, if the model was offered less
// than that and the arguments may be the cause.
func (r *relay) withDefinition(c *call, reply message) message {
	if !mayBeAboutArguments(reply) {
		return reply
	}
	tool, isShortened := r.shortenedTool(c)
	if !isShortened {
		return reply
	}
	if reply.failed() { // Cline shows the model only the message of an error.
		text := reply.failure.Get("message").Str + " " + reply.failure.Get("data").Raw
		reply = newToolResult(c.request.id, strings.TrimSpace(text), true)
	}
	note := ownPrefix + "if the arguments were wrong, follow the tool's whole definition: "
	items := append(contentOf(reply), textItem(note+tool.Definition()))
	return withContent(reply, items)
}

// mayBeAboutArguments errs towards yes, because servers word their refusals in every way, and a
// needless definition costs less than a missing one.
func mayBeAboutArguments(reply message) bool {
	if reply.failure.Get("code").Int() == codeInvalidParams {
		return true
	}
	text := reply.failure.Get("message").Str
	if !reply.failed() {
		text = reply.result.Get("content.0.text").Str
	}
	if !reply.failed() && !reply.toolFailed() {
		return unmarkedRefusal().MatchString(text)
	}
	return !strings.HasPrefix(text, ownPrefix) && !otherCause().MatchString(text)
}

// shortenedTool returns the tool of a call, and whether its definition says more about the
// arguments than the model was offered.
func (r *relay) shortenedTool(c *call) (tool toolset.Tool, isShortened bool) {
	if c.indexed != nil {
		return *c.indexed, takesArguments(*c.indexed) || hasArguments(c.request)
	}
	listed := r.listed.Load()
	if listed == nil { // Cline has the list from an earlier run.
		all := r.memory.lastTools()
		listed = &listedTools{all: all, offered: r.offer().Of(all)}
	}
	tool, found := listed.all.Find(c.tool)
	offered, wasOffered := listed.offered.Find(c.tool)
	if !found || !wasOffered || !takesArguments(tool) && !hasArguments(c.request) {
		return tool, false
	}
	return tool, !config.SameJSON(gjson.Parse(offered.Definition()), gjson.Parse(tool.Definition()))
}

func takesArguments(tool toolset.Tool) bool {
	schema := tool.Schema()
	return schema.Get("properties.@keys.#").Int() > 0 ||
		schema.Get("[required.0,allOf,anyOf,oneOf,\\$ref].#").Int() > 0
}

func hasArguments(request message) bool {
	return len(config.Members(request.param("arguments"))) > 0
}
