package servers

import (
	"context"
	"reflect"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// planInProject edits the project's file, and syncs the edited servers in the same step.
func (m Manager) planInProject(ctx context.Context, plan *Plan) error {
	p, err := m.openForEdits(plan)
	if err != nil {
		return err
	}
	// The person needs no second yes for an entry that they typed, or for their own edit of one
	// that they had accepted.
	accepted := map[string]bool{}
	for _, it := range p.Status(plan.files) {
		accepted[it.Name] = it.Accepted
	}
	change, err := p.EditFile(func(data []byte) ([]byte, error) { return editProjectFile(p, data, plan.Request) })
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
	cannotConsent := !m.Prompter.CanAsk() && !m.Yes
	if err := m.planSync(ctx, plan, p, status, SyncOptions{AcceptedOnly: plan.disables() || cannotConsent}); err != nil {
		return err
	}
	if unsynced := p.Findings(plan.sync.left); diag.Fails(unsynced, false) {
		return diag.Explained{Findings: unsynced, Err: diag.Refuse("the change cannot be synced; nothing was written")}
	}
	if plan.disables() { // stopping a server needs no consent, whatever else has changed in it
		plan.addPersonal(Each(plan.sync.outdated(), func(name string) Edit { return Switch(name, true) })...)
	}
	return nil
}

// openForEdits reads the project and the plan's files. Taking a server away needs no policy, so
// that one which cannot be read does not stand in the way.
func (m Manager) openForEdits(plan *Plan) (*project.Project, error) {
	p, err := project.Open(m.Env)
	if err != nil {
		return nil, err
	}
	if err := m.checkNames(p.Files(), plan.Request); err != nil {
		return nil, err
	}
	takesAway := slices.ContainsFunc(plan.Edits, func(edit Edit) bool { return edit.remove || edit.disables })
	if !takesAway {
		if p.Policy, err = m.policy(); err != nil {
			return nil, err
		}
	}
	plan.files, err = m.filesOfProject(p)
	return p, err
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
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if edit.put == nil {
			continue
		}
		if *edit.put, err = p.Portable(*edit.put); err != nil {
			return nil, err
		}
	}
	return applyEdits(data, edits, func(data []byte, edit Edit) ([]byte, error) {
		return changeProjectEntry(p, data, edit)
	})
}

func changeProjectEntry(p *project.Project, data []byte, edit Edit) ([]byte, error) {
	was, err := p.Entry(edit.Name)
	if err != nil {
		return nil, err
	}
	// The change sees the folder in which the server really starts.
	folder := p.Folder(was.Server)
	entry := was
	entry.Server = was.Clone()
	entry.Cwd = folder
	if err := edit.change(&entry); err != nil {
		return nil, err
	}
	data, err = config.Update(data, edit.Name, func(declared *config.Server) (err error) {
		*declared, err = p.Portable(entry.Server)
		if entry.Cwd == folder && entry.Type == config.Stdio {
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
}
