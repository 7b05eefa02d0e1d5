package servers

import (
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// keepOwnOptions gives each replaced server the proxy options that the person had set on it.
// Otherwise --force would lift a filter or a lock, and nobody would notice.
func (m Manager) keepOwnOptions(plan *Plan) {
	if plan.IfTaken != Replace || plan.Scope == Project {
		return
	}
	before := ownFiles(plan.files, plan.Scope)
	for _, edit := range plan.Edits {
		if edit.put == nil || len(before.Holding(edit.Name)) == 0 {
			continue
		}
		old, err := before.Entry(edit.Name)
		kept := old.Proxy.Effective()
		if team := kept.Team; team != nil { // the name passes to the person, and the team's filters with it
			kept = withFilters(kept, *team)
		}
		kept.Team = nil
		kept.Login = ""
		if err != nil || kept.IsZero() {
			continue
		}
		plan.keptOptions = append(plan.keptOptions, keptOptions{edit.Name, kept})
		plan.addPersonal(Change(edit.Name, func(entry *live.Entry) error {
			brought := entry.Proxy
			entry.Wrapped = true
			entry.Proxy = withFilters(kept, brought)
			entry.Proxy.Login = brought.Login
			return nil
		}))
	}
}

// withFilters adds the filters of other to options. It never offers a tool that options hides.
func withFilters(options, other wrap.Options) wrap.Options {
	options.DenyTools = slices.Concat(options.DenyTools, without(other.DenyTools, options.DenyTools))
	if len(options.AllowTools) == 0 {
		options.AllowTools = other.AllowTools
	}
	return options
}

// keepTeamOptions does the same for the options in a project's file.
func (m Manager) keepTeamOptions(plan *Plan) {
	if plan.IfTaken != Replace {
		return
	}
	for i, edit := range plan.Edits {
		if edit.put == nil {
			continue
		}
		old, err := m.Entry(Project, edit.Name)
		if err != nil || !old.Wrapped {
			continue
		}
		plan.keptOptions = append(plan.keptOptions, keptOptions{edit.Name, old.Proxy})
		plan.Edits[i].rewrite = func(data []byte) ([]byte, error) {
			return project.SetTeamOptions(data, edit.Name, &old.Proxy)
		}
	}
}

type keptOptions struct {
	server  string
	options wrap.Options
}

func (m Manager) sayKeptOptions(plan *Plan) {
	for _, kept := range plan.keptOptions {
		if flags := kept.options.Flags(); len(flags) > 0 {
			m.say("%s keeps its options: %s", kept.server, diag.Shell(flags...))
		}
	}
}
