package servers

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// planInLiveFiles plans the edits of the person's own servers, and their overrides of a project's.
func (m Manager) planInLiveFiles(ctx context.Context, plan *Plan) (err error) {
	if plan.files, err = m.filesOf(plan.Scope); err != nil {
		return err
	}
	switches := plan.takeSwitches()
	if err := m.checkNames(plan.files, plan.Request); err != nil {
		return err
	}
	for _, edit := range plan.Edits {
		if err := m.admit(plan, edit); err != nil {
			return err
		}
	}
	if plan.Scope == Local {
		if err := m.requirePlugin(ctx, plan, "--scope local", ""); err != nil {
			return err
		}
	}
	plan.records = project.ReadRecords(m.Env)
	edits := ownFiles(plan.files, plan.Scope).Edit(func(file live.File, data []byte) ([]byte, error) {
		edits, err := editsFor(file, data, plan.Request)
		if err != nil {
			return nil, err
		}
		edits = slices.DeleteFunc(plan.forThisServer(file, data, edits), func(edit Edit) bool {
			return edit.put != nil && file.IsScope() && plan.Scope != Local
		})
		return Apply(m.Env, data, edits...)
	})
	plan.writes = slices.Concat(edits, switches, m.followSwitches(plan), plan.disown())
	m.carrySecretsOfRenamed(ctx, plan)
	return m.planLogins(plan)
}

// disown plans that the names which the person replaces or removes are no project's any more.
func (plan *Plan) disown() []store.Change {
	if plan.Scope == Local {
		return nil
	}
	var replaced, removed []string
	for _, edit := range plan.Edits {
		if edit.remove {
			removed = append(removed, edit.Name)
		} else if edit.put != nil && plan.IfTaken != Keep {
			replaced = append(replaced, edit.Name)
		}
	}
	return slices.Concat(
		plan.records.Disown(plan.files, replaced...),
		plan.records.DisownVisible(plan.files, removed...),
	)
}

// admit readies a new server.
func (m Manager) admit(plan *Plan, edit Edit) (err error) {
	if edit.put == nil {
		return nil
	}
	plan.adds = true
	edit.put.Owner = "" // it gets the secrets of the place where it is saved
	if *edit.put, err = wrap.Rebind(m.Env, *edit.put); err != nil {
		return err
	}
	*edit.put, err = wrap.IfNeeded(m.Env, *edit.put)
	return err
}

// inFolder returns a local server as it starts: in its project, unless it names a folder.
func inFolder(server config.Server, root string) config.Server {
	if server.Type == config.Stdio && server.Cwd == "" && !wrap.IsWrapped(server) {
		server.Cwd = root
	}
	return server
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
