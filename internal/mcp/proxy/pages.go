package proxy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
)

// listing gathers the pages of one list, because Cline reads only the first.
type listing struct {
	relay   *relay
	request message
	pages   mcp.Pages
	paged   bool
	wanted  func() bool                   // false once no one waits for it
	done    func(last message, err error) // last is the server's last reply, which may be a failure
}

func (l *listing) add(page message) {
	if page.failed() {
		l.done(page, nil)
		return
	}
	switch cursor, err := l.pages.Add(page.result); {
	case err != nil:
		l.done(page, fmt.Errorf("the server's %s: %w", l.request.method, err))
	case cursor == "":
		l.done(page, nil)
	case l.wanted():
		l.paged = true
		next := l.relay.own.prepare(l.request.with("params.cursor", cursor), l.add)
		// This goroutine reads the server, which may be unable to read until its output is read.
		go l.relay.server.send(next)
	}
}

// gatherPages answers a request for a list, of which first is the server's first page.
func (r *relay) gatherPages(c *call, first message) {
	l := &listing{relay: r, request: c.request, pages: mcp.Pages{Method: c.request.method}}
	l.wanted = func() bool { return r.find(c.request.id) == c }
	l.done = func(last message, err error) {
		switch {
		case err != nil:
			r.fail(c, outcomeError, codeInternal, err.Error())
		case last.failed():
			r.answer(c, last.replacing(last.id, c.request.id.Raw), ending{outcome: outcomeError})
		default:
			if !c.request.param("cursor").Exists() {
				r.noteList(c.request.method, l.pages.Items)
			}
			r.answer(c, l.merged(first), ending{outcome: outcomeOK})
		}
	}
	l.add(first)
}

// ownList asks the server for a whole list.
// The function then learns whether that differs from the remembered one.
func (r *relay) ownList(method string, then func(items []gjson.Result, changed bool, err error)) {
	l := &listing{relay: r, request: newMessage(method, "{}"), pages: mcp.Pages{Method: method}}
	l.wanted = func() bool { return true }
	l.done = func(last message, err error) {
		if err == nil && last.failed() {
			err = errors.New(last.failure.Get("message").Str)
		}
		changed := err == nil && r.noteList(method, l.pages.Items)
		go then(l.pages.Items, changed, err)
	}
	r.server.send(r.own.prepare(l.request, l.add))
}

// merged returns one page with all the items. A list that needs no change keeps its bytes.
func (l *listing) merged(first message) message {
	all := toolset.Of(l.pages.Items)
	shown := all
	result := without(first.result.Raw, "nextCursor")
	if l.pages.Method == methodListTools {
		shown = l.relay.offerTools(all)
		if l.relay.wholeTools && len(shown) < len(all) {
			result = setRaw(result, "_meta."+mcp.HiddenTools, leftOut(all, shown).JSON())
		}
	}
	if !l.paged && shown.JSON() == all.JSON() {
		return first
	}
	return first.replacing(first.result, setRaw(result, mcp.ListKey(l.pages.Method), shown.JSON()))
}

func leftOut(all, shown toolset.List) toolset.List {
	names := shown.Names()
	return all.Where(func(tool toolset.Tool) bool { return !slices.Contains(names, tool.Name()) })
}
