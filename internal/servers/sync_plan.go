package servers

import (
	"context"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// syncPlan is the part of a plan that gives Cline a project's servers.
type syncPlan struct {
	project *project.Project
	all     []project.Item
	ready   []project.Item // those that it changes
	left    []project.Item // those that are out of step, and stay so
}

// planSync plans for the items that status gives, which depend on whether the project is scoped.
func (m Manager) planSync(
	ctx context.Context, plan *Plan, p *project.Project, status func() []project.Item, opts SyncOptions,
) error {
	s := &syncPlan{project: p}
	choose := func() {
		s.all = status()
		s.ready, s.left = project.Choose(s.all, opts.TakeOver, opts.AcceptedOnly)
	}
	choose()
	plan.adds = slices.ContainsFunc(s.ready, func(it project.Item) bool { return it.State != project.Removed })
	if p.Scoped && plan.adds {
		err := m.settleScope(ctx, plan, s)
		if err != nil {
			return err
		}
		if !p.Scoped {
			choose()
		}
	}
	plan.sync = s
	return m.planLogins(plan)
}

// settleScope gets the plugin that keeps servers to their project. Without it, those that are global
// already stay so, and no other becomes global unasked.
func (m Manager) settleScope(ctx context.Context, plan *Plan, s *syncPlan) (err error) {
	if s.project.WasGlobal(plan.files[0], s.ready) {
		s.project.Scoped, err = m.mayUsePlugin(ctx, plan)
		return err
	}
	if !m.MayAgree(Permission) && slices.ContainsFunc(s.ready, project.Item.NeedsConsent) {
		return nil // the question of consent stops the command, and first shows what would run
	}
	const otherwise = "; to have them in every project instead: clinectl mcp sync --everywhere"
	return m.requirePlugin(ctx, plan, "keeping servers to this project", otherwise)
}

func (s *syncPlan) readyNames() map[string]bool {
	names := map[string]bool{}
	if s == nil {
		return names
	}
	for _, it := range s.ready {
		names[it.Name] = true
	}
	return names
}

// passesOver reports whether the sync leaves the entry of this name in this file to another project.
func (s *syncPlan) passesOver(file live.File, name string) bool {
	if s == nil || file.Hosts.Overlaps(host.TellsProject) {
		return false
	}
	return slices.ContainsFunc(s.ready, func(it project.Item) bool {
		return it.Name == name && it.Occupant != "" && it.State != project.Clash
	})
}

// reach returns the items as they stand after the sync, as far as Reach looks at them.
func (s *syncPlan) reach(files live.Files) []project.Item {
	global := files.Global().Hosts()
	if s.project.Scoped {
		global = global.Without(host.TellsProject)
	}
	changed := s.readyNames()
	items := slices.DeleteFunc(slices.Clone(s.all), func(it project.Item) bool {
		return it.State != project.Live || it.Moves || changed[it.Name]
	})
	for _, it := range s.ready {
		if it.State == project.Clash {
			it.Occupant = ""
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
