package proxy

import (
	"encoding/json"
	"sync"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
)

// memory is what the proxy knows of its server's answers, from this run or an earlier one.
type memory struct {
	place *remembered.Server // nil if nothing is kept on disk
	// unasked holds the lists that are to be remembered even if Cline does not ask for them.
	unasked []string

	mu         sync.Mutex
	known      remembered.Answers    // what Cline gets while no server runs
	fresh      remembered.Answers    // what the latest server has said itself; only this is saved
	conditions remembered.Conditions // under which that server was started
	// changedByCall is set once that server has announced new tools after a call. They may last
	// only as long as it does, as when a tool switches others on.
	changedByCall bool
	unreliable    bool         // its tools have changed in that way, so nothing more of it is saved
	tools         toolset.List // as last listed in this run; nil if they may have changed since
}

// recall loads the answers of an earlier run, and reports whether they hold for this one.
func (m *memory) recall(conditions remembered.Conditions) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	answers, found := m.place.Recall(conditions)
	m.known = answers
	return found
}

// noteStart is called before each start of the server.
func (m *memory) noteStart(conditions remembered.Conditions) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conditions = conditions
	m.fresh = remembered.Answers{}
	m.changedByCall = false
	m.unreliable = false
}

func (m *memory) greeting() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return string(m.known.Greeting)
}

// declares reports whether the server says that it has a list.
func (m *memory) declares(method string) bool {
	return gjson.Get(m.greeting(), "capabilities."+mcp.CapabilityOf(method)).Exists()
}

// list returns the items of a list as a JSON array.
func (m *memory) list(method string) (items string, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	list, known := m.known.Lists[method]
	return string(list), known
}

// assumeEmpty notes that Cline is given no items for a list, and returns these.
func (m *memory) assumeEmpty(method string) (items string) {
	const none = "[]"
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known.SetList(method, json.RawMessage(none))
	return none
}

// lastTools returns the tools as they were last seen, in this run or an earlier one.
func (m *memory) lastTools() toolset.List {
	items, _ := m.list(methodListTools)
	return toolset.Parse(items)
}

func (m *memory) knownTools() toolset.List {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tools
}

func (m *memory) forgetTools() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tools = nil
}

func (m *memory) noteGreeting(result gjson.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known.Greeting = json.RawMessage(result.Raw)
	m.fresh.Greeting = m.known.Greeting
	m.save()
}

// save writes what the latest server has said to the disk. The caller holds m.mu.
func (m *memory) save() {
	switch {
	case m.place == nil:
	case m.unreliable:
		m.place.Distrust()
	default:
		m.place.Record(m.conditions, m.fresh)
	}
}

// followToolChange lists the tools again when the server says that they have changed. Cline's CLI
// does not, and its next task would get the old ones from memory.
func (r *relay) followToolChange(afterCall bool) {
	m := &r.memory
	if m.place == nil {
		return
	}
	m.mu.Lock()
	m.changedByCall = m.changedByCall || afterCall
	m.mu.Unlock()
	// Not from the goroutine that reads the server, which may be unable to read until we have.
	go r.ownList(methodListTools, func([]gjson.Result, bool, error) {})
}

// noteList remembers a list, and reports whether it replaces one that was different.
func (r *relay) noteList(method string, items []gjson.Result) (changed bool) {
	m := &r.memory
	list := toolset.Of(items)
	now := list.JSON()

	m.mu.Lock()
	defer m.mu.Unlock()
	if method == methodListTools && r.checksCalls() {
		m.tools = list
	}
	before, wasKnown := m.known.Lists[method]
	same := wasKnown && isSameJSON(string(before), now)
	if !same {
		m.unreliable = m.unreliable || m.changedByCall && method == methodListTools
		m.known.SetList(method, json.RawMessage(now))
	}
	// Before the server's greeting, the list is one that the proxy has just answered from memory.
	_, saved := m.fresh.Lists[method]
	if m.fresh.Greeting != nil && (!same || !saved) {
		m.fresh.SetList(method, m.known.Lists[method])
		m.save()
	}
	return wasKnown && !same
}

func isSameJSON(a, b string) bool {
	return a == b || config.SameJSON(gjson.Parse(a), gjson.Parse(b))
}

// surveyLists asks a server that Cline has greeted for the lists that a later on-demand run will
// need.
func (r *relay) surveyLists() {
	for _, method := range r.memory.unasked {
		if r.memory.declares(method) {
			r.refreshList(method)
		}
	}
}

// refreshLists asks a server that has started behind Cline's back for its lists.
func (r *relay) refreshLists() {
	for _, method := range mcp.ListMethods {
		_, known := r.memory.list(method)
		if known || r.options.OnDemand && r.memory.declares(method) {
			r.refreshList(method)
		}
	}
}

// refreshList remembers a list, and tells Cline if it has an older one.
func (r *relay) refreshList(method string) {
	r.ownList(method, func(_ []gjson.Result, changed bool, _ error) {
		if changed {
			r.announceChange(method)
		}
	})
}

func (r *relay) announceChange(method string) {
	r.out.write(newMessage("notifications/"+mcp.CapabilityOf(method)+"/list_changed", "{}"))
}

// isOptionalList is true of the lists that Cline does without if a server lacks them.
func isOptionalList(method string) bool {
	return mcp.ListKey(method) != "" && method != methodListTools
}
