package servers

import (
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// syncPlan is the part of a plan that makes a project's servers live.
type syncPlan struct {
	project     *project.Project
	ready, left []project.Item
}

// planInProject edits the project's file, and syncs the edited servers in the same step.
func (r Road) planInProject(plan *Plan) error {
	p, err := project.Open(r.Env)
	if err == nil {
		err = checkNames(p.Files(), plan.Request)
	}
	if err != nil {
		return err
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
	edited, verified := map[string]bool{}, false
	for _, edit := range plan.Edits {
		if edit.renameTo != "" {
			plan.writes = append(plan.writes, p.Rename(plan.files, edit.Name, edit.renameTo)...)
			continue
		}
		edited[edit.Name], verified = true, verified || edit.verify
		accepted[edit.Name] = accepted[edit.Name] || edit.put != nil
	}
	items := slices.DeleteFunc(p.Status(plan.files), func(it project.Item) bool { return !edited[it.Name] })
	for i, it := range items {
		items[i].Accepted = it.Accepted || accepted[it.Name]
	}
	plan.NoVerify = plan.NoVerify || !verified
	r.planSync(plan, p, items, SyncOptions{AcceptedOnly: plan.disables() || !r.Person.CanAsk() && !r.Yes})
	if unsynced := p.Findings(plan.sync.left); diag.Fails(unsynced, false) {
		return diag.Explained{Findings: unsynced, Err: diag.Refuse("the change cannot be made live; nothing was written")}
	}
	if plan.disables() { // stopping a server needs no consent, whatever else has changed in it
		plan.Cures = append(plan.Cures, Each(plan.sync.outdated(), func(name string) Edit { return Switch(name, true) })...)
	}
	return nil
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
		return config.Update(data, edit.Name, func(declared *config.Server) error {
			// The change sees the folder in which the server really starts.
			entry, cwd, folder := live.Entry{Server: declared.Clone()}, declared.Cwd, p.Folder(*declared)
			entry.Cwd = folder
			err := edit.change(&entry)
			if err == nil {
				*declared, err = p.Portable(entry.Server)
			}
			if entry.Cwd == folder && entry.Type == config.Stdio {
				declared.Cwd = cwd
			}
			return err
		})
	})
}

func (r Road) planSync(plan *Plan, p *project.Project, items []project.Item, opts SyncOptions) {
	plan.sync = &syncPlan{project: p}
	plan.sync.ready, plan.sync.left = project.Choose(items, opts.TakeOver, opts.AcceptedOnly)
	for _, it := range plan.sync.ready {
		// A dry run asks for no consent, so it starts nothing that lacks it.
		if it.Starts && (it.Accepted || !r.DryRun) {
			plan.toCheck, plan.adds = append(plan.toCheck, it.Name), true
		}
	}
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
	result.Findings = slices.Concat(result.Findings, unsynced, project.GlobalNote(s.ready))
	// An edit that lacks consent leaves Cline running the old entry, which is not what was asked.
	stale := len(plan.Edits) > 0 && !plan.disables() && len(s.outdated()) > 0
	result.Failed = result.Failed || stale || diag.Fails(unsynced, false)
}
