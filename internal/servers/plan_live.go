package servers

import (
	"context"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// planInLiveFiles plans the edits of the person's own servers, and their own changes to a project's.
func (m Manager) planInLiveFiles(ctx context.Context, plan *Plan) (err error) {
	if plan.files, err = m.filesOf(plan.Scope); err != nil {
		return err
	}
	plan.root, _ = live.ScopeRoot(m.Env)
	switches := plan.takeSwitches()
	if err := m.checkNames(plan.files, plan.Request); err != nil {
		return err
	}
	var added, removed []string
	for _, edit := range plan.Edits {
		if err := m.admit(plan, edit); err != nil {
			return err
		}
		if edit.remove {
			removed = append(removed, edit.Name)
		} else if edit.put != nil && plan.IfTaken != Keep {
			added = append(added, edit.Name)
		}
	}
	// These names pass to the person, whoever synced them. Other edits only warn by the records.
	if plan.records, err = project.ReadRecords(m.Env); err != nil && len(added)+len(removed) > 0 {
		return err
	}
	own, receiving := ownFiles(plan.files, plan.Scope), plan.files.Global()
	if plan.Scope == Local {
		if err := m.requireScopes(ctx, plan); err != nil {
			return err
		}
		receiving = own
	}
	plan.writes = own.Edit(func(file live.File, data []byte) ([]byte, error) {
		edits, err := editsFor(file, data, plan.Request)
		if err != nil {
			return nil, err
		}
		edits = slices.DeleteFunc(plan.forThisServer(file, data, edits), func(edit Edit) bool {
			return edit.put != nil && file.IsScope() && plan.Scope != Local
		})
		return Apply(m.Env, data, edits...)
	})
	plan.writes = slices.Concat(plan.writes, switches, m.followSwitches(plan), plan.records.Disown(receiving, added...))
	plan.writes = append(plan.writes, plan.records.DisownShown(own, removed...)...)
	return m.planLogins(plan)
}

// admit readies a new server.
func (m Manager) admit(plan *Plan, edit Edit) (err error) {
	if edit.put == nil {
		return nil
	}
	plan.adds = true
	if plan.Scope == Local {
		*edit.put = inFolder(*edit.put, plan.root)
	}
	*edit.put, err = wrap.Auto(m.Env, *edit.put)
	return err
}

// inFolder makes a local server start in its project, unless it names a folder.
func inFolder(server config.Server, root string) config.Server {
	if server.Type == config.Stdio && server.Cwd == "" && !wrap.IsWrapped(server) {
		server.Cwd = root
	}
	return server
}

func (m Manager) requireScopes(ctx context.Context, plan *Plan) error {
	agreed, err := m.mayScope(ctx, plan)
	if plan.scopes = agreed; err != nil || agreed {
		return err
	}
	return diag.Refuse("--scope local needs clinectl's plugin, %s, which needs your consent; nothing was changed", scope.PluginPath(m.Env)).
		WithHint("see it with --dry-run, then run the command again with --yes")
}

// takeSwitches takes the local edits of global servers out of the request, and returns the change that makes them.
func (plan *Plan) takeSwitches() []store.Change {
	scoped, _ := plan.files.Scope()
	wanted := map[string]*bool{}
	plan.Edits = slices.DeleteFunc(plan.Edits, func(edit Edit) bool {
		global, isGlobal := plan.files[0].Doc.Lookup(edit.Name)
		_, isOwn := ownFiles(plan.files, Local)[0].Whole.Lookup(edit.Name)
		on, isSet := scoped.Switch(edit.Name)
		switch {
		case plan.Scope != Local || isOwn:
			return false
		case edit.remove && isSet, isSet && on != edit.enables && (edit.enables || edit.disables) &&
			global.Server().Disabled == edit.disables:
			wanted[edit.Name] = nil // it follows the global switch again
		case isGlobal && (edit.enables || edit.disables):
			wanted[edit.Name], plan.switched = new(edit.enables), append(plan.switched, edit.Name)
		default:
			return false
		}
		return true
	})
	if len(wanted) == 0 {
		return nil
	}
	return live.Files{scoped}.Edit(func(_ live.File, data []byte) (_ []byte, err error) {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if data, err = scope.SetSwitch(data, name, wanted[name]); err != nil {
				break
			}
		}
		return data, err
	})
}

// followSwitches makes each project's switch of a global server follow it to a new name, or go with it.
func (m Manager) followSwitches(plan *Plan) (changes []store.Change) {
	if m.isNarrowed() || plan.Scope == Local {
		return nil
	}
	projects, _ := scope.All(m.Env)
	for _, p := range projects {
		for _, edit := range plan.Edits {
			on, isSet := p.Switch(edit.Name)
			if !isSet || !edit.remove && edit.renameTo == "" {
				continue
			}
			plan.otherRoots = append(plan.otherRoots, p.Root)
			changes = append(changes, live.Files{p.File}.Edit(func(_ live.File, data []byte) ([]byte, error) {
				data, err := scope.SetSwitch(data, edit.Name, nil)
				if err != nil || edit.remove {
					return data, err
				}
				return scope.SetSwitch(data, edit.renameTo, &on)
			})...)
		}
	}
	return changes
}

// checkNames refuses to edit a server that is not there, and to give one a name that is taken.
func (m Manager) checkNames(files live.Files, request Request) error {
	for _, edit := range request.Edits {
		var err error
		switch _, isGlobal := files[0].Doc.Lookup(edit.Name); {
		case edit.put == nil && request.Scope == Project:
			err = files.CheckKnown(edit.Name)
		case edit.put == nil:
			err = m.checkKnown(files, request.Scope, edit.Name)
		case request.Scope == Local && isGlobal:
			err = diag.Refuse("%q is one of your global servers, which Cline would prefer to a local one", edit.Name).
				WithHint("choose another name, and switch that one off here: clinectl mcp disable %s --scope local", diag.Shell(edit.Name))
		case request.IfTaken == Refuse:
			err = ownFiles(files, request.Scope).CheckFree(*edit.put)
		}
		if holders := files.Holding(edit.renameTo); err == nil && edit.renameTo != "" && len(holders) > 0 {
			err = nameTaken(edit.renameTo, holders[0].Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editsFor looks at the names again, because these bytes may be newer than those that the plan saw.
func editsFor(file live.File, data []byte, request Request) (edits []Edit, err error) {
	if request.IfTaken == Replace || !slices.ContainsFunc(request.Edits, func(edit Edit) bool { return edit.put != nil }) {
		return request.Edits, nil
	}
	if file.Whole, err = config.Parse(data); err != nil {
		return nil, err
	}
	fresh := live.Of(file)
	for _, edit := range request.Edits {
		if _, taken := fresh[0].Doc.Lookup(edit.Name); edit.put == nil || !taken {
			edits = append(edits, edit)
		} else if request.IfTaken == Refuse {
			return nil, fresh.CheckFree(*edit.put)
		}
	}
	return edits, nil
}
