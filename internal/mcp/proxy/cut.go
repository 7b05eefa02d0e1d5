package proxy

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"clinectl/config"
)

// cutResult shortens the result of a tool call or a resource to limit bytes of JSON. Text is cut;
// anything else is kept whole or left out. A last item says so, and is there even if it does not
// fit. It ends with place, which tells where the whole is.
func cutResult(request, reply message, limit int, place string) message {
	const form = "[Truncated: clinectl cut this result from %d bytes to its --max-result limit of %d.%s]"
	notice := fmt.Sprintf(form, len(reply.result.Raw), limit, place)
	key := "content"
	last := textItem(notice)
	if request.method == methodRead {
		key = "contents"
		uri := quote(request.param("uri").Str)
		last = `{"uri":` + uri + `,"mimeType":"text/plain","text":` + quote(notice) + "}"
	}

	result := "{}"
	for _, kept := range []string{"isError", "resultType"} {
		if value := config.Field(reply.result, kept); value.Exists() {
			result = setRaw(result, kept, value.Raw)
		}
	}
	items, notes := splitOwnNotes(config.Items(config.Field(reply.result, key)))
	structured := config.Field(reply.result, "structuredContent")
	if items == nil && structured.Exists() {
		items = []gjson.Result{gjson.Parse(textItem(structured.Raw))}
	}
	notes = append(notes, last)
	room := limit - len(setRaw(result, key, list(notes)))
	shortened := append(fitItems(items, room), notes...)
	return reply.replacing(reply.result, setRaw(result, key, list(shortened)))
}

// splitOwnNotes sets the proxy's short notes apart, such as that of a restart, so that they are
// never cut.
func splitOwnNotes(all []gjson.Result) (items []gjson.Result, notes []string) {
	const longestNote = 1000
	for _, item := range all {
		isNote := len(item.Raw) < longestNote && strings.HasPrefix(item.Get("text").Str, ownPrefix)
		if isNote {
			notes = append(notes, item.Raw)
		} else {
			items = append(items, item)
		}
	}
	return items, notes
}

// fitItems returns as much of items as takes room bytes, with a comma after each.
func fitItems(items []gjson.Result, room int) []string {
	var kept []string
	for _, item := range items {
		if len(item.Raw) < room {
			kept = append(kept, item.Raw)
			room -= len(item.Raw) + len(",")
			continue
		}
		path, text := textOf(item)
		if !text.Exists() {
			continue
		}
		aroundText := len(item.Raw) - len(text.Raw) + len(",")
		if start := fitText(text.Str, room-aroundText); start != "" {
			kept = append(kept, setRaw(item.Raw, path, quote(start)))
		}
		break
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
		// Escapes made it longer, so try a start that is shorter in that proportion.
		shorter := int(int64(end) * int64(room) / int64(size))
		end = min(end-1, shorter)
	}
	return ""
}
