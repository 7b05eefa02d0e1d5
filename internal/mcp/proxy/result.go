package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
)

// answerCall passes on the reply to a tool call or to the reading of a resource, in a shape in
// which the model can read all of it.
func (r *relay) answerCall(c *call, reply message) {
	end := ending{outcome: outcomeOK, size: len(reply.raw)}
	isTool := c.request.method == methodCallTool
	if isTool && r.mayShorten(c) {
		reply = r.withDefinition(c, reply)
	}
	switch {
	case reply.failed():
		r.answer(c, reply, ending{outcome: outcomeError})
		return
	case r.log != nil && isTool && reply.toolFailed():
		end.outcome = outcomeToolError
	}

	if limit := r.options.MaxResult; limit > 0 && len(reply.result.Raw) > limit {
		reply = cutResult(c.request, reply, limit, r.saveWhole(readableText(reply.result)))
		end.cut = true
	} else if isTool {
		reply = r.makeReadable(reply)
	}
	r.answer(c, reply, end)
}

// mayShorten reports whether the model may have been offered less than the tool's definition.
func (r *relay) mayShorten(c *call) bool {
	listed := r.listed.Load()
	return c.indexed != nil || r.options.Tools == wrap.Brief || listed != nil && listed.isChanged
}

// makeReadable lets the model reach the middle of a result that Cline will cut. It takes nothing
// away, so a version of Cline with a higher limit still gets all of it.
func (r *relay) makeReadable(reply message) message {
	limit := host.ResultLimit(host.CLI)
	if len(reply.result.Raw) <= limit {
		return reply
	}
	client := r.clientName.Load()
	isCLI := client == host.CLIClientName
	if !isCLI && client != host.EditorClientName || mcp.SentLength(reply.result) <= limit {
		return reply
	}
	// The cache holds the result as YAML, which is larger by its indentation.
	if isCLI && len(reply.result.Raw) < host.ResultCacheLimit/2 {
		return withShortLines(reply)
	}
	text := readableText(reply.result)
	if len(text) < limit/4 { // The result is long only because of an image or other data.
		return reply
	}
	place := r.saveWhole(text)
	if place == "" {
		return reply
	}
	// The note comes first, because Cline keeps the start of a result.
	note := textItem(ownPrefix + "Cline may cut this long result." + place)
	return withContent(reply, slices.Insert(contentOf(reply), 0, note))
}

// withShortLines breaks the lines that read_files would cut when it reads the CLI's cache.
func withShortLines(reply message) message {
	isMarked := false
	fold := func(text string) string {
		folded, marked := foldLines(text)
		isMarked = isMarked || marked
		return folded
	}
	items := contentOf(reply)
	for i, item := range items {
		path, text := textOf(gjson.Parse(item))
		if folded := fold(text.Str); folded != text.Str {
			items[i] = setRaw(item, path, quote(folded))
		}
	}
	structured := config.Field(reply.result, "structuredContent").Raw
	if folded := jsontext.MapStrings(structured, fold); folded != structured {
		reply = reply.replacing(reply.result, setRaw(reply.result.Raw, "structuredContent", folded))
	}
	if isMarked {
		items = slices.Insert(items, 0, textItem(ownPrefix+foldNote))
	}
	if slices.Equal(items, contentOf(reply)) {
		return reply
	}
	return withContent(reply, items)
}

// saveWhole keeps the text of a result in a file, and returns the sentences that tell the model
// how to read it. It returns "" if there is nothing to keep, or nowhere to keep it.
func (r *relay) saveWhole(text string) string {
	if text == "" || r.results == nil {
		return ""
	}
	text, isMarked := foldLines(r.masks.Load().text(text))
	path, err := r.results.save(text)
	if err != nil {
		return ""
	}
	ranges := cmp.Or(host.PlanReading(text).Ranges(), "it at once")
	place := fmt.Sprintf(" The whole is in %s; read %s.", path, ranges)
	if isMarked {
		place += " " + foldNote
	}
	return place
}

// readableText returns all that a model can read in a result: its texts, and its structured
// content unless that repeats one of them.
func readableText(result gjson.Result) string {
	structured := config.Field(result, "structuredContent")
	isRepeated := false
	var texts []string
	for _, key := range []string{"content", "contents"} {
		for _, item := range config.Items(config.Field(result, key)) {
			_, text := textOf(item)
			switch {
			case text.Exists():
				texts = append(texts, text.Str)
				isRepeated = isRepeated || repeats(structured, text.Str)
			case item.Get("type").Str == "resource_link":
				texts = append(texts, item.Raw)
			}
		}
	}
	if structured.Exists() && !isRepeated {
		texts = append(texts, structured.Raw)
	}
	return strings.Join(texts, "\n")
}

// repeats reports whether structured content is text as JSON, or only a wrapper around text.
func repeats(structured gjson.Result, text string) bool {
	members := config.Members(structured)
	if len(members) == 1 && members[0].Value.Type == gjson.String && members[0].Value.Str == text {
		return true
	}
	return structured.Exists() && isJSON(text) && config.SameJSON(structured, gjson.Parse(text))
}

// textOf returns the text of one item of a result, and its path in the item.
func textOf(item gjson.Result) (path string, text gjson.Result) {
	for _, path := range []string{"text", "resource.text"} {
		if text := item.Get(path); text.Type == gjson.String {
			return path, text
		}
	}
	return "", gjson.Result{}
}

func textItem(text string) string { return `{"type":"text","text":` + quote(text) + "}" }

// contentOf returns the items of a tool's result, each as JSON.
func contentOf(reply message) []string {
	var items []string
	for _, item := range config.Items(config.Field(reply.result, "content")) {
		items = append(items, item.Raw)
	}
	return items
}

func withContent(reply message, items []string) message {
	return reply.replacing(reply.result, setRaw(reply.result.Raw, "content", list(items)))
}
