package proxy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
)

// memory is what the proxy knows of its server's answers, from this run or an earlier one.
type memory struct {
	place *remembered.Server // nil if nothing is kept

	mu      sync.Mutex
	answers remembered.Answers
	tools   toolset.List // as last listed in this run; nil if they may have changed since
}

func (m *memory) snapshot() remembered.Answers {
	m.mu.Lock()
	defer m.mu.Unlock()
	answers := m.answers
	answers.Lists = maps.Clone(answers.Lists)
	return answers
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
	if m.place != nil && !config.SameJSON(gjson.ParseBytes(m.answers.Greeting), result) {
		m.answers.Greeting = json.RawMessage(result.Raw)
		m.place.Save(m.answers)
	}
}

// noteList remembers a list, and reports whether it differs from the one before.
func (r *relay) noteList(method string, items []gjson.Result) (changed bool) {
	m, list := &r.memory, toolset.Of(items)
	m.mu.Lock()
	defer m.mu.Unlock()
	if method == methodListTools && r.checksCalls() {
		m.tools = list
	}
	if m.place == nil {
		return false
	}
	now, was := list.JSON(), string(m.answers.Lists[method])
	if now == was || config.SameJSON(gjson.Parse(was), gjson.Parse(now)) {
		return false
	}
	if m.answers.Lists == nil {
		m.answers.Lists = map[string]json.RawMessage{}
	}
	m.answers.Lists[method] = json.RawMessage(now)
	m.place.Save(m.answers)
	return true
}

// compareLists asks a server that has started late for the lists that Cline got from memory, and tells Cline of each that differs.
func (r *relay) compareLists() {
	for _, method := range slices.Sorted(maps.Keys(r.memory.snapshot().Lists)) {
		r.ownList(method, func(_ []gjson.Result, changed bool, _ error) {
			if changed {
				r.announceChange(method)
			}
		})
	}
}

func (r *relay) announceChange(method string) {
	r.out.write(newMessage("notifications/"+capabilityOf(method)+"/list_changed", "{}"))
}

// capabilityOf gives "tools" for tools/list.
func capabilityOf(method string) string {
	capability, _, _ := strings.Cut(method, "/")
	return capability
}

// isOptionalList is true of the lists that Cline does without if a server lacks them.
func isOptionalList(method string) bool {
	return mcp.ListKey(method) != "" && method != methodListTools
}
