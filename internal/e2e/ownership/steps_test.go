//go:build unix

package ownership

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"pgregory.net/rapid"

	"clinectl/internal/testutil"
)

// steps are what can happen next. One that does not apply in the present state does nothing.
func (m *machine) steps() map[string]func() {
	return map[string]func(){
		"add":           m.add,
		"add again":     m.add,
		"import":        m.importFile,
		"sync":          m.sync,
		"secret set":    m.setSecret,
		"override":      m.override,
		"override team": m.overrideTeamServer,
		"rename":        m.rename,
		"move":          m.move,
		"editor":        m.toggleInEditor,
		"pull":          m.pull,
		"worktree":      m.addWorktree,
		"moved folder":  m.moveFolder,
		"new clone":     m.cloneAtOldPath,
		"kill":          m.killAdd,
		"undo":          m.undo,
		"undo again":    m.undo,
	}
}

func draw[T any](m *machine, label string, choices []T) T {
	return rapid.SampledFrom(choices).Draw(m.t, label)
}

// somewhere returns a repository and one of its folders.
func (m *machine) somewhere() (*repository, string) {
	r := m.repositories[rapid.IntRange(0, len(m.repositories)-1).Draw(m.t, "repository")]
	return r, r.folders[rapid.IntRange(0, len(r.folders)-1).Draw(m.t, "folder")]
}

// place is where one of the person's own servers is, or could be.
type place struct {
	in   *repository // nil for a global server
	name string
}

func (m *machine) serversAt(p place) map[string]server {
	if p.in == nil {
		return m.global
	}
	return p.in.local
}

func (p place) scope() string {
	if p.in == nil {
		return "user"
	}
	return "local"
}

// anyServer picks one of the person's servers that work in a repository.
func (m *machine) anyServer(r *repository) (place, bool) {
	names := slices.Sorted(maps.Keys(m.ownServers(r)))
	if len(names) == 0 {
		return place{}, false
	}
	name := draw(m, "server", names)
	if _, isLocal := r.local[name]; isLocal {
		return place{in: r, name: name}, true
	}
	return place{name: name}, true
}

// newPlace picks where to add a server. Repositories use the same names, but no name is both global and local.
func (m *machine) newPlace(r *repository) (place, bool) {
	name := draw(m, "name", []string{"one", "two", "three"})
	_, isGlobal := m.global[name]
	if draw(m, "scope", []string{"user", "local", "local"}) == "local" {
		return place{in: r, name: name}, !isGlobal
	}
	return place{name: name}, isGlobal || m.holders(name) == 0
}

// addition returns the arguments that add or replace the server at p, and what they should leave there.
func (m *machine) addition(p place) ([]string, server) {
	added := server{mark: m.fresh("mark"), token: m.fresh(secretPrefix)}
	added.denied = m.serversAt(p)[p.name].denied
	args := []string{"mcp", "add", p.name, "--scope", p.scope(), "--force", "--yes", "--secret", "TOKEN"}
	return append(args, "--", "fakemcp", added.mark), added
}

func (m *machine) add() {
	r, folder := m.somewhere()
	if p, isFree := m.newPlace(r); isFree {
		args, added := m.addition(p)
		m.run(folder, added.token, args...)
		m.record(map[place]*server{p: &added})
	}
}

// killAdd ends the command at one of its writes. All of it must then hold, or none.
func (m *machine) killAdd() {
	r, folder := m.somewhere()
	p, isFree := m.newPlace(r)
	if !isFree {
		return
	}
	args, added := m.addition(p)
	checkpoint := strconv.Itoa(rapid.IntRange(1, 12).Draw(m.t, "checkpoint"))
	m.t.Logf("%s$ %s clinectl %v, killed at write %s", filepath.Base(folder), added.token, args, checkpoint)
	m.start(folder, added.token, append([]string{"clinectl-dying", checkpoint}, args...)...)
	shown := m.try(folder, "", "mcp", "show", p.name, "--json")
	if gjson.Get(shown.stdout, "args.0").Str == added.mark {
		m.serversAt(p)[p.name] = added
	}
	m.forget(p)
	// A kill may leave a half-written file, which doctor names and one repair removes.
	report := m.try(m.home, "", "doctor", "--json")
	if gjson.Get(report.stdout, `findings.#(rule=="machine-stray-copy")`).Exists() {
		m.run(m.home, "", "doctor", "--fix", "--yes")
	}
}

func (m *machine) importFile() {
	r, folder := m.somewhere()
	name := m.fresh("imported")
	imported := server{mark: m.fresh("mark"), token: m.fresh(secretPrefix)}
	const form = `{"mcpServers": {%q: {"command": "fakemcp", "args": [%q], "env": {"TOKEN": %q}}}}`
	path := filepath.Join(m.home, "pasted.json")
	m.write(path, fmt.Sprintf(form, name, imported.mark, imported.token))
	m.run(folder, "", "mcp", "import", path, "--scope", "local", "--yes")
	m.check(os.Remove(path))
	m.record(map[place]*server{{in: r, name: name}: &imported})
}

// sync may not help itself to another's secret: without the repository's own it starts nothing.
func (m *machine) sync() {
	r, folder := m.somewhere()
	if r.team != nil && r.own.token == "" {
		m.t.Logf("%s$ clinectl mcp sync --yes, without the secret", filepath.Base(folder))
		m.try(folder, "", "mcp", "sync", "--yes")
		return
	}
	m.syncIn(r, folder)
}

func (m *machine) syncIn(r *repository, folder string) {
	m.run(folder, "", "mcp", "sync", "--yes")
	r.accepted = r.team
}

func (m *machine) setSecret() {
	r, folder := m.somewhere()
	if r.team == nil {
		return
	}
	isFirst := r.own.token == ""
	r.own.token = m.fresh(secretPrefix)
	m.run(folder, r.own.token, "secret", "set", "db.TOKEN")
	if isFirst {
		m.syncIn(r, folder)
	}
}

// changeOption takes one step that alters a server without replacing it.
func (m *machine) changeOption(folder, name string, s *server) {
	switch draw(m, "option", []string{"deny", "approve", "switch"}) {
	case "deny":
		s.denied = !s.denied
		m.run(folder, "", "mcp", "wrap", name, "--yes", "--deny-tool="+choose(s.denied, "add", ""))
	case "approve":
		s.approved = !s.approved
		m.run(folder, "", "mcp", "approve", name, "echo", "--yes", "--revoke="+strconv.FormatBool(!s.approved))
	default:
		s.disabled = !s.disabled
		m.run(folder, "", "mcp", choose(s.disabled, "disable", "enable"), name)
	}
}

func choose(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func (m *machine) override() {
	r, folder := m.somewhere()
	p, found := m.anyServer(r)
	if !found {
		return
	}
	changed := m.serversAt(p)[p.name]
	m.changeOption(folder, p.name, &changed)
	m.record(map[place]*server{p: &changed})
}

// overrideTeamServer leaves a server alone whose "echo" the team denies, since that cannot be approved.
func (m *machine) overrideTeamServer() {
	r, folder := m.somewhere()
	if r.runsTeamServer() && !r.team.denied && !r.accepted.denied {
		m.changeOption(folder, teamServer, &r.own)
	}
}

func (m *machine) rename() {
	r, folder := m.somewhere()
	from, found := m.anyServer(r)
	if !found {
		return
	}
	to := place{in: from.in, name: m.fresh("renamed")}
	renamed := m.serversAt(from)[from.name]
	m.run(folder, "", "mcp", "rename", from.name, to.name)
	m.record(map[place]*server{from: nil, to: &renamed})
}

func (m *machine) move() {
	r, folder := m.somewhere()
	from, found := m.anyServer(r)
	if !found || m.holders(from.name) > 1 {
		return
	}
	to := place{name: from.name}
	if from.in == nil {
		to.in = r
	}
	moved := m.serversAt(from)[from.name]
	m.run(folder, "", "mcp", "move", from.name, "--scope", to.scope(), "--yes")
	m.record(map[place]*server{from: nil, to: &moved})
}

// toggleInEditor edits Cline's settings as the extension's panel does.
func (m *machine) toggleInEditor() {
	if len(m.global) == 0 {
		return
	}
	name := draw(m, "server", slices.Sorted(maps.Keys(m.global)))
	toggled := m.global[name]
	toggled.disabled = !toggled.disabled
	path := filepath.Join(m.home, testutil.SettingsFile)
	before, err := os.ReadFile(path)
	m.check(err)
	after, err := sjson.Set(string(before), "mcpServers."+name+".disabled", toggled.disabled)
	m.check(err)
	m.write(path, gjson.Get(after, "@pretty").Raw)
	m.t.Logf("an editor sets disabled of %s to %v", name, toggled.disabled)
	m.global[name] = toggled
	m.forget(place{name: name})
}

func (m *machine) pull() {
	r, folder := m.somewhere()
	switch change := draw(m, "change", []string{"deny", "replace", "remove"}); {
	case r.team == nil:
		r.team = &teamEntry{mark: m.fresh("mark")}
	case change == "deny":
		r.team = &teamEntry{mark: r.team.mark, denied: true}
	case change == "replace":
		r.team = &teamEntry{mark: m.fresh("mark"), denied: r.team.denied}
	default:
		r.team = nil
	}
	m.t.Logf("%s$ git pull, which brings %+v", filepath.Base(folder), r.team)
	m.checkOut(r)
}

func (m *machine) addWorktree() {
	r, folder := m.somewhere()
	if len(r.folders) > 1 {
		return
	}
	worktree := filepath.Join(m.home, m.fresh("worktree"))
	m.t.Logf("%s$ git worktree add %s", filepath.Base(folder), filepath.Base(worktree))
	m.git(folder, "worktree", "add", "--quiet", "--detach", worktree)
	r.folders = append(r.folders, worktree)
	m.checkOut(r)
}

func (m *machine) moveFolder() {
	r, _ := m.somewhere()
	moved := filepath.Join(m.home, m.fresh("moved"))
	m.t.Logf("$ mv %s %s", filepath.Base(r.folders[0]), filepath.Base(moved))
	m.check(os.Rename(r.folders[0], moved))
	r.folders[0] = moved
	m.git(moved, "worktree", "repair")
}

// cloneAtOldPath puts a stranger's repository, with the very same entry, in the place of one of ours.
func (m *machine) cloneAtOldPath() {
	old, _ := m.somewhere()
	m.t.Logf("$ rm -rf %s; git clone OTHER %[1]s", filepath.Base(old.folders[0]))
	for _, folder := range old.folders {
		m.check(os.RemoveAll(folder))
	}
	for name := range old.local {
		m.forget(place{in: old, name: name})
	}
	m.undoable = slices.DeleteFunc(m.undoable, func(c change) bool { return c.concerns(old) })
	m.repositories[slices.Index(m.repositories, old)] = m.clone(old.folders[0], old.team)
}
