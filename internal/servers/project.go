package servers

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/policy"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// syncPlan is the part of a plan that makes a project's servers live.
type syncPlan struct {
	project          *project.Project
	all, ready, left []project.Item
}

// planInProject edits the project's file, and syncs the edited servers in the same step.
func (m Manager) planInProject(ctx context.Context, plan *Plan) error {
	p, err := project.Open(m.Env)
	if err == nil {
		err = m.checkNames(p.Files(), plan.Request)
	}
	if err == nil && !plan.disables() && !slices.ContainsFunc(plan.Edits, func(edit Edit) bool { return edit.remove }) {
		p.Policy, err = m.policy()
	}
	if err == nil {
		plan.files, err = m.filesOfProject(p)
		plan.root = p.Root
	}
	if err != nil {
		return err
	}
	for name, value := range maps.Clone(plan.Secrets.Values) { // a new value goes where this repository's servers will look
		delete(plan.Secrets.Values, name)
		plan.Secrets.Put(p.Secrets.For(name), value)
	}
	// The person's own edit of an entry that they had accepted needs no second yes, nor does an entry that they typed.
	accepted := map[string]bool{}
	for _, it := range p.Status(plan.files) {
		accepted[it.Name] = it.Accepted
	}
	change, err := p.Edit(func(data []byte) ([]byte, error) { return editProjectFile(p, data, plan.Request) })
	if err != nil {
		return err
	}
	plan.writes = []store.Change{change}
	edited := map[string]bool{}
	for _, edit := range plan.Edits {
		if edit.renameTo != "" {
			plan.writes = append(plan.writes, p.Rename(plan.files, edit.Name, edit.renameTo)...)
			continue
		}
		edited[edit.Name] = true
		accepted[edit.Name] = accepted[edit.Name] || edit.put != nil
	}
	status := func() []project.Item {
		items := slices.DeleteFunc(p.Status(plan.files), func(it project.Item) bool { return !edited[it.Name] })
		for i, it := range items {
			items[i].Accepted = it.Accepted || accepted[it.Name]
		}
		return items
	}
	if _, err := m.planSync(ctx, plan, p, status, SyncOptions{AcceptedOnly: plan.disables() || !m.Prompter.CanAsk() && !m.Yes}); err != nil {
		return err
	}
	if unsynced := p.Findings(plan.sync.left); diag.Fails(unsynced, false) {
		return diag.Explained{Findings: unsynced, Err: diag.Refuse("the change cannot be made live; nothing was written")}
	}
	if plan.disables() { // stopping a server needs no consent, whatever else has changed in it
		plan.addPersonal(Each(plan.sync.outdated(), func(name string) Edit { return Switch(name, true) })...)
	}
	return nil
}

// policy reads what the team allows. A fault elsewhere in the file is lint's to report.
func (m Manager) policy() (policy.Policy, error) {
	decided, err := m.Config()
	if err != nil && !decided.MayHavePolicy() {
		err = nil
	}
	return decided.Policy, err
}

func (r Request) disables() bool {
	return slices.ContainsFunc(r.Edits, func(edit Edit) bool { return edit.disables })
}

func editProjectFile(p *project.Project, data []byte, request Request) ([]byte, error) {
	edits, err := editsFor(p.Files()[0], data, request)
	for _, edit := range edits {
		if err == nil && edit.put != nil {
			*edit.put, err = p.Portable(*edit.put)
		}
	}
	if err != nil {
		return nil, err
	}
	return applyEdits(data, edits, func(data []byte, edit Edit) ([]byte, error) {
		entry, err := p.Entry(edit.Name)
		if err != nil {
			return nil, err
		}
		// The change sees the folder in which the server really starts.
		was, folder := entry, p.Folder(entry.Server)
		entry.Server, entry.Cwd = entry.Clone(), folder
		if err := edit.change(&entry); err != nil {
			return nil, err
		}
		data, err = config.Update(data, edit.Name, func(declared *config.Server) (err error) {
			if *declared, err = p.Portable(entry.Server); entry.Cwd == folder && entry.Type == config.Stdio {
				declared.Cwd = was.Cwd
			}
			return err
		})
		switch {
		case err != nil || entry.Wrapped == was.Wrapped && reflect.DeepEqual(entry.Proxy, was.Proxy):
			return data, err
		case entry.Wrapped:
			return project.SetTeamOptions(data, edit.Name, &entry.Proxy)
		}
		return project.SetTeamOptions(data, edit.Name, nil)
	})
}

// planSync plans for the items that status gives, which depend on whether the project is scoped. It returns them.
func (m Manager) planSync(
	ctx context.Context, plan *Plan, p *project.Project, status func() []project.Item, opts SyncOptions,
) (items []project.Item, err error) {
	s := &syncPlan{project: p}
	choose := func() {
		items = status()
		s.ready, s.left = project.Choose(items, opts.TakeOver, opts.AcceptedOnly)
	}
	choose()
	if p.Scoped && slices.ContainsFunc(s.ready, func(it project.Item) bool { return it.State != project.Removed }) {
		if p.Scoped, err = m.mayScope(ctx, plan); err != nil {
			return nil, err
		}
		if plan.scopes = p.Scoped; !p.Scoped {
			choose()
		}
	}
	for _, it := range s.ready {
		// A dry run asks for no consent, so it starts nothing that lacks it.
		if it.Starts && (it.Accepted || !m.DryRun) {
			plan.adds = true
		}
	}
	s.all, plan.sync = items, s
	return items, m.planLogins(plan)
}

// passesOver reports whether the sync leaves the entry of this name in this file to another project.
func (s *syncPlan) passesOver(file live.File, name string) bool {
	return s != nil && !file.Hosts.Overlaps(host.TellsProject) &&
		slices.ContainsFunc(s.ready, func(it project.Item) bool {
			return it.Name == name && it.Occupant != "" && it.State != project.Clash
		})
}

// reach returns the items as they stand after the sync, as far as Reach looks at them.
func (s *syncPlan) reach(files live.Files) []project.Item {
	global := files.Global().Hosts()
	if s.project.Scoped {
		global = global.Without(host.TellsProject)
	}
	items := slices.DeleteFunc(slices.Clone(s.all), func(it project.Item) bool { return it.State != project.Live || it.Moves })
	for _, it := range s.ready {
		if it.State == project.Clash {
			it.Occupant = ""
			items = slices.DeleteFunc(items, func(other project.Item) bool { return other.Name == it.Name })
		}
		if it.State != project.Removed && it.Occupant != "" {
			items = append(items, it)
		} else if it.State != project.Removed {
			it.GlobalOn = global
			items = append(items, it)
		}
	}
	return items
}

func (s *syncPlan) changes(files live.Files) []store.Change {
	if len(s.ready) == 0 {
		return nil
	}
	return s.project.Sync(files, s.ready)
}

// outdated names the servers that stay live in a form that the project no longer has.
func (s *syncPlan) outdated() (names []string) {
	for _, it := range s.left {
		if it.State == project.Outdated {
			names = append(names, it.Name)
		}
	}
	return names
}

// report adds what the sync did, and left undone, to the result.
func (s *syncPlan) report(plan *Plan, result *Result) {
	for i, finding := range result.Findings {
		if finding.Rule == probe.ManagedRule().ID { // a path of this machine cannot go in the project's file
			result.Findings[i].Hint = "start the editor from a terminal, or install the program for the whole system"
		}
	}
	unsynced := s.project.Findings(s.left)
	result.Findings = slices.Concat(result.Findings, unsynced, s.project.Reach(s.reach(plan.files)))
	// An edit that lacks consent leaves Cline running the old entry, which is not what was asked.
	stale := len(plan.Edits) > 0 && !plan.disables() && len(s.outdated()) > 0
	result.Failed = result.Failed || stale || diag.Fails(unsynced, false)
}
