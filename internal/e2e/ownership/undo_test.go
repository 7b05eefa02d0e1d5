//go:build unix

package ownership

import (
	"slices"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

// change is a command in the history, with what it found. A nil server was not there.
type change struct {
	id     string
	before map[place]*server
}

func (c change) concerns(r *repository) bool {
	for p := range c.before {
		if p.in == r {
			return true
		}
	}
	return false
}

// overlaps reports whether two changes touch a server of the same name, in whichever scope.
func (c change) overlaps(other change) bool {
	for p := range c.before {
		for q := range other.before {
			if p.name == q.name && (p.in == q.in || p.in == nil || q.in == nil) {
				return true
			}
		}
	}
	return false
}

// set changes the model, and returns what would take that back.
func (m *machine) set(after map[place]*server) map[place]*server {
	before := map[place]*server{}
	for p, now := range after {
		servers := m.serversAt(p)
		before[p] = nil
		if old, found := servers[p.name]; found {
			before[p] = &old
		}
		delete(servers, p.name)
		if now != nil {
			servers[p.name] = *now
		}
	}
	return before
}

// record notes what the last command did.
func (m *machine) record(after map[place]*server) {
	history := m.try(m.home, "", "history", "--json")
	id := gjson.Get(history.stdout, "history.0.id").String()
	m.undoable = append(m.undoable, change{id: id, before: m.set(after)})
}

// forget gives up undoing the earlier changes of a server that has since been changed outside the history.
func (m *machine) forget(p place) {
	outside := change{before: map[place]*server{p: nil}}
	for i, c := range slices.Backward(m.undoable) {
		if c.overlaps(outside) {
			m.undoable = slices.Delete(m.undoable, i, i+1)
			for earlier := range c.before {
				outside.before[earlier] = nil
			}
		}
	}
}

// undo takes back any command whose servers no later one has changed.
func (m *machine) undo() {
	var candidates []int
	for i, c := range m.undoable {
		if !slices.ContainsFunc(m.undoable[i+1:], c.overlaps) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return
	}
	i := rapid.SampledFrom(candidates).Draw(m.t, "change")
	_, folder := m.somewhere()
	m.run(folder, "", "undo", m.undoable[i].id, "--yes")
	m.set(m.undoable[i].before)
	m.undoable = slices.Delete(m.undoable, i, i+1)
}
