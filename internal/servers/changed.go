package servers

import (
	"reflect"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// candidate is an entry as Cline would start it, so a wrapped one starts the proxy.
type candidate struct {
	config.Server
	login config.Login
	hosts host.Set
}

// changedEntry is an entry that starts differently after a plan.
type changedEntry struct {
	candidate
	before   *candidate // nil for a new server
	require  Requirement
	mayStart bool
	isNew    bool // it is added, or replaced whole
}

// changedEntries compares the settings before and after the plan. This is what decides which
// servers are checked, so no command can forget to ask for it.
func (m Manager) changedEntries(plan *Plan) ([]changedEntry, error) {
	after, err := m.foresee(plan)
	if err != nil {
		return nil, err
	}
	c := m.newComparison(plan, after)
	var changed []changedEntry
	for _, name := range c.after.Names() {
		if entry, differs := c.compare(name); differs {
			changed = append(changed, entry)
		}
	}
	return changed, nil
}

// comparison holds the settings before and after a plan.
type comparison struct {
	Manager
	plan          *Plan
	before, after live.Files

	oldNames map[string]string // by the new name
	chosen   map[string]bool   // the person accepts its tools, so it is started even if it is the same
	typed    map[string]bool   // the request holds the whole entry
	synced   map[string]bool   // it changes only because the project's file has changed
}

func (m Manager) newComparison(plan *Plan, after live.Files) comparison {
	c := comparison{
		Manager: m, plan: plan,
		before: ownFiles(plan.files, plan.Scope), after: ownFiles(after, plan.Scope),
		oldNames: map[string]string{}, chosen: map[string]bool{}, typed: map[string]bool{},
	}
	for _, edit := range plan.allEdits() {
		if edit.renameTo != "" {
			c.oldNames[edit.renameTo] = edit.Name
		}
		if edit.acceptsTools && (edit.toolList == nil || edit.put != nil) {
			c.chosen[edit.Name] = true
		}
		if edit.put != nil {
			c.typed[edit.Name] = true
		}
	}
	if len(plan.Edits) == 0 {
		c.synced = c.plan.sync.readyNames()
	}
	return c
}

func (c comparison) compare(name string) (changedEntry, bool) {
	if c.oldNames[name] != "" {
		return changedEntry{}, false
	}
	holders := c.after.Holding(name)
	first := slices.IndexFunc(holders, func(file live.File) bool { return c.differsIn(file, name) })
	if first < 0 && !c.chosen[name] {
		return changedEntry{}, false
	}
	holders = holders[max(first, 0):]
	entry := changedEntry{
		candidate: c.candidateIn(holders, name),
		require:   c.plan.Require,
		mayStart:  c.typed[name] || c.MayStart() == nil,
	}
	entry.Disabled = entry.Disabled && !c.after.IsOn(name)
	if old := c.oldCopies(holders[0], name); len(old) > 0 {
		entry.before = new(c.candidateIn(old, name))
		entry.before.hosts = entry.hosts
	}
	entry.isNew = entry.before == nil || c.typed[name]
	if entry.before == nil && (c.plan.BeforeConsent || c.plan.ofWholeFiles && c.DryRun) {
		c.plan.awaitingConsent = append(c.plan.awaitingConsent, name)
	}
	if c.typed[name] || c.synced[name] && entry.runsSomethingNew() {
		entry.require = Working
	}
	return entry, true
}

// oldCopies returns the files that held a server before the plan, beginning with this file.
func (c comparison) oldCopies(file live.File, name string) live.Files {
	holders := c.before.Holding(name)
	same := slices.IndexFunc(holders, func(old live.File) bool { return old.Path == file.Path })
	return holders[max(same, 0):]
}

func (e changedEntry) runsSomethingNew() bool {
	if e.before == nil || e.before.Disabled {
		return true
	}
	return !wrap.Inner(e.before.Server).SameLaunch(wrap.Inner(e.Server))
}

// differsIn reports whether the plan changes how one file starts a server.
func (c comparison) differsIn(file live.File, name string) bool {
	i := slices.IndexFunc(c.before, func(old live.File) bool { return old.Path == file.Path })
	old, existed := c.before[i].Whole.Lookup(name)
	now, _ := file.Doc.Lookup(name)
	switch {
	case !existed || c.getsNewSecret(now):
		return true
	case old.Value.Raw == now.Value.Raw:
		return false
	case c.synced[name] && old.Server().Disabled && !now.Server().Disabled:
		return true // it arrived switched off, so it has never been started
	}
	return startsDifferently(old, now)
}

func (c comparison) getsNewSecret(entry config.Entry) bool {
	pending := c.plan.Secrets.Values
	if len(pending) == 0 {
		return false
	}
	spec, _, _ := wrap.Read(entry.Server()) // a damaged description names no secret
	return slices.ContainsFunc(spec.Secrets(), func(name string) bool { return pending[name] != "" })
}

// startsDifferently compares the launch, the proxy's options and the login of two entries.
// Losing a login is no difference, since the server can then only ask for a new one.
func startsDifferently(old, now config.Entry) bool {
	was, _ := live.Decode(old) // a damaged one is compared as the plain entry that Cline sees
	is, _ := live.Decode(now)
	gainsLogin := is.Login.HasTokens() && is.Login.AccessToken() != was.Login.AccessToken()
	if is.Proxy.Login == "" {
		was.Proxy.Login = ""
	}
	sameProgram := old.Server().Command == now.Server().Command
	sameProxy := was.Wrapped == is.Wrapped && reflect.DeepEqual(was.Proxy, is.Proxy)
	sameLaunch := was.SameLaunch(is.Server) && was.Timeout == is.Timeout
	return gainsLogin || !sameProgram || !sameProxy || !sameLaunch
}

// candidateIn takes the first copy of an entry. It speaks for the hosts whose copy is the same.
func (m Manager) candidateIn(files live.Files, name string) candidate {
	var c candidate
	for i, file := range files.Holding(name) {
		entry, _ := file.Doc.Lookup(name)
		if i == 0 {
			c.Server = file.AsStarted(m.Env, entry.Server())
			c.login = entry.Login()
		}
		if i == 0 || entry.Server().SameLaunch(c.Server) {
			c.hosts = c.hosts.Union(file.Hosts)
		}
	}
	return c
}

// StartAlike reports whether two plans leave a server to start in the same way, so that the check of
// one holds for the other.
func (m Manager) StartAlike(a, b *Plan, name string) bool {
	if a.IgnoreChoices != b.IgnoreChoices && m.Choices().changeServers() {
		return false
	}
	var entries []candidate
	for _, plan := range []*Plan{a, b} {
		after, err := m.foresee(plan)
		if err != nil {
			return false
		}
		entries = append(entries, m.candidateIn(ownFiles(after, plan.Scope), name))
	}
	return entries[0].SameLaunch(entries[1].Server) && entries[0].Timeout == entries[1].Timeout
}
