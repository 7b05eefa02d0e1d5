package servers

import (
	"context"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// Files reads the settings files that the command works on, with this project's scope file if it has one.
func (m Manager) Files() (live.Files, error) {
	selected, err := live.Select(m.Env, m.File, m.Target)
	if err != nil {
		return nil, err
	}
	return live.Load(selected)
}

// isNarrowed reports whether the command works on one file alone, and so knows no scopes.
func (m Manager) isNarrowed() bool { return m.File != "" || m.Target != "" }

// filesOf reads the files that a request in this scope sees, for any scope but Project.
func (m Manager) filesOf(in Scope) (live.Files, error) {
	if in != Local {
		files, err := m.Files()
		if in == User {
			files = files.Global()
		}
		return files, err
	}
	root, ok := live.ScopeRoot(m.Env)
	switch {
	case m.isNarrowed():
		return nil, diag.Usage("a local server is in clinectl's own records, so --file and --target cannot go with --scope local")
	case !ok:
		return nil, diag.Refuse("%w", project.ErrNone).WithHint("change to the project's folder, or name it with -C")
	}
	return live.Load(live.WithScope(m.Env, m.Env.LiveFiles(), root))
}

// ownFiles returns those of files in which a request in this scope finds the servers that it edits.
func ownFiles(files live.Files, in Scope) live.Files {
	if scoped, ok := files.Scope(); ok && in == Local {
		return live.Of(scoped)
	}
	return files
}

// filesOfProject reads the files that a sync writes, and settles whether the project's servers can be scoped.
func (m Manager) filesOfProject(p *project.Project) (live.Files, error) {
	selected := m.Env.LiveFiles()
	if m.isNarrowed() || len(selected[0].Hosts.Without(host.TellsProject)) > 0 {
		p.Scoped = false
		files, err := m.Files()
		return files.Global(), err
	}
	return live.Load(live.WithScope(m.Env, selected, p.Root))
}

// mayScope reports whether the plugin is in place, or the person agrees to it. It is asked only for a server that needs it.
func (m Manager) mayScope(ctx context.Context, plan *Plan) (bool, error) {
	if plan.MayScope != nil {
		return *plan.MayScope, nil
	}
	if scope.IsSetUp(m.Env) || m.DryRun {
		return true, nil
	}
	if !m.Yes && !m.Prompter.CanAsk() {
		return false, nil
	}
	m.say("Cline has one list of servers for all projects. To keep a server to one, clinectl generates the plugin %s for the CLI, "+
		"and a stand-in entry for editors. Both go with the last such server; --dry-run shows them.", m.Env.Short(scope.PluginPath(m.Env)))
	if m.Yes {
		return true, nil
	}
	agreed, err := m.Prompter.Confirm(ctx, "Set that up?", true)
	plan.MayScope = &agreed
	return agreed, err
}

// publication returns the last edits of a plan, which make Cline's files match the scope files.
func (m Manager) publication(plan *Plan) []store.Change {
	if m.isNarrowed() || !plan.scopes && !scope.IsSetUp(m.Env) {
		return nil
	}
	publication := scope.Publication{Env: m.Env, Shared: plan.files[0].Path, Roots: slices.Clone(plan.otherRoots)}
	if _, ok := plan.files.Scope(); ok {
		publication.Roots = append(publication.Roots, plan.root)
	}
	for _, edit := range plan.Edits {
		if edit.enables {
			publication.Enabled = append(publication.Enabled, edit.Name)
		}
	}
	return publication.Changes()
}

// ExplainUnknown replaces the error for an unknown name when this project or another has such a server.
func (m Manager) ExplainUnknown(name string, unknown error) error {
	if slices.Contains(m.Unsynced(), name) {
		return diag.Refuse("the project's server %q is not live", name).WithHint("review and accept it with: clinectl mcp sync")
	}
	projects, _ := scope.All(m.Env)
	roots := scope.Holding(projects, name)
	if here, _ := live.ScopeRoot(m.Env); slices.Contains(roots, here) {
		return diag.Refuse("%q is a server of this project alone", name).WithHint("run the command without --scope, --file or --target")
	} else if len(roots) > 0 {
		return ofAnotherProject(name, roots[0])
	}
	return unknown
}
