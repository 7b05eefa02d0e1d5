package servers

import (
	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// PlanChanges returns the plan of a caller that has worked out whole files itself, as undo and
// doctor do. The settings need not be readable: such a change may be what repairs them.
func (m Manager) PlanChanges(request Request, changes []store.Change) *Plan {
	plan := m.newPlan(request)
	plan.writes = changes
	plan.ofWholeFiles = true
	selected, _ := live.Select(m.Env, m.File, m.Target) // the caller has refused an unknown target
	var files []live.File
	for _, file := range selected {
		if file.Target == live.ScopeTarget {
			view, _ := live.Load(m.Env, []platform.SettingsFile{file}) // a damaged record has no servers
			files = append(files, view...)
			continue
		}
		data, _ := platform.ReadFile(file.Path) // a file that cannot be read gives Cline no server
		doc := config.ParseLeniently(data)
		if doc == nil {
			doc = &config.Document{}
		}
		files = append(files, live.File{SettingsFile: file, Data: data, Whole: doc})
	}
	plan.files = live.Of(files...)
	return plan
}
