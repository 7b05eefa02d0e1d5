package servers

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// derive returns the last edits of a plan, which make the plugin and the stand-ins match the records.
func (m Manager) derive(plan *Plan, changes []store.Change) []store.Change {
	if m.isNarrowed() || len(changes) == 0 {
		return nil
	}
	derivation := scope.Derivation{Env: m.Env, Renamed: map[string]string{}, BestEffort: plan.ofWholeFiles}
	for _, edit := range plan.Edits {
		if edit.enables {
			derivation.Enabled = append(derivation.Enabled, edit.Name)
		}
		if edit.renameTo != "" {
			derivation.Renamed[edit.renameTo] = edit.Name
		}
	}
	return derivation.After(changes)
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
	explain := func() {
		if !m.DryRun {
			m.say("Cline has one list of servers for all projects. To keep a server to one, clinectl generates "+
				"the plugin %s for the CLI, and for editors an entry in Cline's settings that leads to it. "+
				"Both go with the last such server; --dry-run shows them.", m.Env.Short(scope.PluginPath(m.Env)))
		}
	}
	agreed, err := m.Ask(ctx, Question{Kind: Permission, Text: "Set that up?", Explain: explain})
	plan.MayScope = &agreed
	return agreed, err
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
