package proxy

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// listKey returns the field that holds the items of a paged list, or "" for any other method.
func listKey(method string) string {
	switch method {
	case methodListTools:
		return "tools"
	case "resources/list":
		return "resources"
	case "resources/templates/list":
		return "resourceTemplates"
	case "prompts/list":
		return "prompts"
	}
	return ""
}

// listing gathers the pages of one list, because Cline reads only the first.
type listing struct {
	relay   *relay
	call    *call
	first   message
	items   []string
	cursors []string
	size    int
	edited  bool // an item was hidden or changed
}

func (l *listing) add(page message) {
	r, request := l.relay, l.call.request
	if page.failed() {
		r.answer(l.call, page.replacing(page.id, request.id.Raw), ending{outcome: outcomeError})
		return
	}
	for _, item := range config.Items(config.Field(page.result, listKey(request.method))) {
		l.addItem(item)
	}
	cursor := config.Field(page.result, "nextCursor")
	if cursor.String() == "" {
		r.answer(l.call, l.merged(), ending{outcome: outcomeOK})
		return
	}
	l.size += len(page.raw)
	if excess := l.excess(cursor.Raw); excess != "" {
		r.fail(l.call, outcomeError, codeInternal, fmt.Sprintf("the server's %s %s", request.method, excess))
		return
	}
	l.cursors = append(l.cursors, cursor.Raw)
	if r.find(request.id) == l.call { // not cancelled
		// Not from the goroutine that reads the server: it may be unable to read until we have.
		go r.server.send(r.pages.prepare(request.with("params.cursor", cursor.Raw), l.add))
	}
}

// excess says why the page at cursor is not asked for, if it is not.
func (l *listing) excess(cursor string) string {
	switch {
	case slices.Contains(l.cursors, cursor):
		return "repeats a cursor, so its pages never end"
	case len(l.cursors)+1 >= diag.MaxPages:
		return fmt.Sprintf("is over the limit of %d pages", diag.MaxPages)
	case l.size > diag.MaxMessageSize:
		return fmt.Sprintf("is over the limit of %d MiB", diag.MaxMessageSize>>20)
	}
	return ""
}

func (l *listing) addItem(item gjson.Result) {
	raw := item.Raw
	if options := l.relay.options; l.call.request.method == methodListTools {
		if !options.Allows(config.Field(item, "name").Str) {
			l.edited = true
			return
		}
		// A client rejects a result that does not fit the tool's output schema, as a cut one cannot.
		if options.MaxResult > 0 {
			raw = without(raw, "outputSchema")
		}
	}
	l.items, l.edited = append(l.items, raw), l.edited || raw != item.Raw
}

func (l *listing) merged() message {
	if l.cursors == nil && !l.edited {
		return l.first
	}
	result := setRaw(without(l.first.result.Raw, "nextCursor"), listKey(l.call.request.method), list(l.items))
	return l.first.replacing(l.first.result, result)
}
