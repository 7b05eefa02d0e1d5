package servers

import (
	"context"
	"maps"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/servers/companion"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
	"clinectl/platform"
)

// savePanelChanges returns the first edits of a plan that changes the repository's record.
// They keep what the person has set in an editor's panel.
func (plan *Plan) savePanelChanges(changes []store.Change) []store.Change {
	view, found := plan.files.Scope()
	editsRecord := slices.ContainsFunc(changes, func(change store.Change) bool { return change.Path() == view.Path })
	if !found || !editsRecord || plan.ofWholeFiles {
		return nil
	}
	return view.Repo.SavePanelChanges()
}

// derive returns the last edits of a plan, which make the plugin and the stand-ins match the records.
func (m Manager) derive(plan *Plan, changes []store.Change) []store.Change {
	restored := plan.askedFor()
	if m.isNarrowed() || len(changes)+len(restored) == 0 {
		return nil
	}
	return scope.Derivation{Env: m.Env, Restored: restored, BestEffort: plan.ofWholeFiles}.After(changes)
}

// askedFor returns the repository's servers that the plan adds, enables or syncs.
func (plan *Plan) askedFor() (keys []scope.Key) {
	view, found := plan.files.Scope()
	if !found {
		return nil
	}
	names := slices.Clone(plan.switched)
	for _, edit := range plan.allEdits() {
		if edit.enables || edit.put != nil {
			names = append(names, edit.Name)
		}
	}
	if plan.sync != nil {
		names = slices.AppendSeq(names, maps.Keys(view.Repo.Record.Team))
	}
	for _, name := range names {
		keys = append(keys, scope.Key{Repository: view.Repo.ID, Server: name})
	}
	return keys
}

// mayUsePlugin reports whether the plugin is in place, or the person agrees to it.
// It is asked only for a server that needs it.
func (m Manager) mayUsePlugin(ctx context.Context, plan *Plan) (bool, error) {
	if plan.MayScope != nil {
		return *plan.MayScope, nil
	}
	if scope.IsSetUp(m.Env) {
		return true, nil
	}
	agreed, err := m.Ask(ctx, Question{Kind: Permission, Text: "Set that up?", Explain: m.explainPlugin})
	plan.MayScope = &agreed
	return agreed, err
}

func (m Manager) explainPlugin() {
	if m.DryRun { // the diff shows it
		return
	}
	m.say("Cline has one list of servers for all projects. To keep a server to one, clinectl generates "+
		"the plugin %s for the CLI, and for editors an entry in Cline's settings that leads to it. "+
		"Both go with the last such server; --dry-run shows them.", m.Env.Short(scope.PluginPath(m.Env)))
	for _, editor := range m.editorsWithoutCompanion() {
		m.say("It also installs its companion extension in %s, which tells it each window's folders.", editor.Target)
	}
}

func (m Manager) editorsWithoutCompanion() []platform.Editor {
	return slices.DeleteFunc(companion.Missing(m.Env), func(editor platform.Editor) bool {
		_, hasCommand := m.Env.EditorCommand(editor)
		return !hasCommand
	})
}

// installCompanion follows a command in which the person agreed to the plugin.
// The servers work without the companion, so a failure is only a warning.
func (m Manager) installCompanion(ctx context.Context) {
	if m.DryRun || !scope.IsSetUp(m.Env) {
		return
	}
	for _, editor := range m.editorsWithoutCompanion() {
		stop := m.Prompter.Progress("Installing the companion extension in " + editor.Target)
		err := companion.Install(ctx, m.Env, editor)
		stop()
		if err != nil {
			m.Prompter.Warn(err.Error(), diag.HintOf(err))
		} else {
			m.say("Installed the companion extension in %s.", editor.Target)
		}
	}
}

// requirePlugin is mayUsePlugin for something that cannot do without. Otherwise ends the hint.
func (m Manager) requirePlugin(ctx context.Context, plan *Plan, what, otherwise string) error {
	agreed, err := m.mayUsePlugin(ctx, plan)
	if err != nil || agreed {
		return err
	}
	const message = "%s needs clinectl's plugin, %s, which needs your consent; nothing was changed"
	return diag.Refuse(message, what, scope.PluginPath(m.Env)).
		WithHint("see it with --dry-run, then run the command again with --yes%s", otherwise)
}
