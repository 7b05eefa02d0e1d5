package proxy

import (
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"clinectl/config"
)

// cutResult shortens the result of a tool call or a resource to limit bytes of JSON, and says so in
// a last item, which is there even if it does not fit. Text is cut; anything else is kept whole or left out.
func cutResult(request, reply message, limit int) (message, bool) {
	size := len(reply.result.Raw)
	if limit == 0 || size <= limit || request.method != methodCallTool && request.method != methodRead {
		return reply, false
	}
	notice := quote(fmt.Sprintf("[Truncated: clinectl cut this result from %d bytes to its --max-result limit of %d.]", size, limit))
	key, last := "content", `{"type":"text","text":`+notice+`}`
	if request.method == methodRead {
		key, last = "contents", `{"uri":`+quote(request.param("uri").Str)+`,"mimeType":"text/plain","text":`+notice+`}`
	}
	result := "{}"
	for _, kept := range []string{"isError", "resultType"} {
		if value := config.Field(reply.result, kept); value.Exists() {
			result = setRaw(result, kept, value.Raw)
		}
	}
	items := config.Items(config.Field(reply.result, key))
	if structured := config.Field(reply.result, "structuredContent"); items == nil && structured.Exists() {
		items = []gjson.Result{gjson.Parse(`{"type":"text","text":` + quote(structured.Raw) + `}`)}
	}
	room := limit - len(setRaw(result, key, list([]string{last})))
	return reply.replacing(reply.result, setRaw(result, key, list(append(fitItems(items, room), last)))), true
}

// fitItems returns as much of items as takes room bytes, with a comma after each.
func fitItems(items []gjson.Result, room int) []string {
	var kept []string
	for _, item := range items {
		if len(item.Raw) < room {
			kept, room = append(kept, item.Raw), room-len(item.Raw)-1
			continue
		}
		for _, path := range []string{"text", "resource.text"} {
			if text := item.Get(path); text.Type == gjson.String {
				if start := fitText(text.Str, room-1-(len(item.Raw)-len(text.Raw))); start != "" {
					kept = append(kept, setRaw(item.Raw, path, quote(start)))
				}
				return kept
			}
		}
	}
	return kept
}

// fitText returns a start of text, in whole characters, that takes at most room bytes as JSON.
func fitText(text string, room int) string {
	for end := min(len(text), room); end > 0; {
		for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		size := len(quote(text[:end]))
		if size <= room {
			return text[:end]
		}
		end = min(end-1, int(int64(end)*int64(room)/int64(size)))
	}
	return ""
}
