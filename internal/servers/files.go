package servers

import (
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
	"clinectl/internal/servers/scope"
)

// Files reads the settings files that the command works on, with the view of this repository's
// servers if it has a record.
func (m Manager) Files() (live.Files, error) {
	selected, err := live.Select(m.Env, m.File, m.Target)
	if err != nil {
		return nil, err
	}
	return live.Load(m.Env, selected)
}

// isNarrowed reports whether the command works on one file alone, and so knows no scopes.
func (m Manager) isNarrowed() bool { return m.File != "" || m.Target != "" }

// root returns that of the project around the working folder, or "" if there is none.
func (m Manager) root() string {
	identity, _ := repo.Locate(m.Env) // whatever needs the project reports the error
	return identity.Root
}

// filesOf reads the files that a request in this scope sees, for any scope but Project.
func (m Manager) filesOf(in Scope) (live.Files, error) {
	switch {
	case in == Local && m.isNarrowed():
		return nil, diag.Usage("a local server is in clinectl's own records, " +
			"so --file and --target cannot go with --scope local")
	case in == Local:
		repository, err := repo.Open(m.Env)
		if err != nil {
			return nil, err
		}
		return m.filesWith(repository)
	case in == User && !m.isNarrowed():
		return live.Load(m.Env, m.Env.LiveFiles())
	}
	return m.Files()
}

// filesWith reads Cline's files, and adds the view of a repository that need not have a record yet.
func (m Manager) filesWith(repository *repo.Repository) (live.Files, error) {
	files, err := live.Load(m.Env, m.Env.LiveFiles())
	if err != nil {
		return nil, err
	}
	return files.WithView(repository), nil
}

// ownFiles returns those of files in which a request in this scope finds the servers that it edits.
func ownFiles(files live.Files, in Scope) live.Files {
	if view, found := files.Scope(); found && in == Local {
		return live.Of(view)
	}
	return files
}

// filesOfProject reads the files that a sync writes. The project's servers cannot be kept to it if
// the person names one file, or if a host that cannot tell projects apart reads the shared one.
func (m Manager) filesOfProject(p *project.Project) (live.Files, error) {
	readers := m.Env.LiveFiles()[0].Hosts
	if !m.isNarrowed() && len(readers.Without(host.TellsProject)) == 0 {
		return m.filesWith(p.Repository)
	}
	p.Scoped = false
	files, err := m.Files()
	return files.Global(), err
}

// ExplainUnknown replaces the error for an unknown name when some project has such a server.
func (m Manager) ExplainUnknown(name string, unknown error) error {
	if slices.Contains(m.Unsynced(), name) {
		return diag.Refuse("the project's server %q is not synced", name).
			WithHint("review and accept it with: clinectl sync")
	}
	here, _ := repo.Locate(m.Env) // the home folder has no servers of its own
	projects, _ := scope.All(m.Env)
	for _, p := range projects {
		if p.Repo.ID != here.ID || !p.Repo.Has(name) {
			continue
		}
		if files, _ := m.filesOf(Local); !m.isNarrowed() && len(files.Holding(name)) == 0 {
			return diag.Refuse("%q is not in this checkout's %s", name, project.FileName).
				WithHint("see the servers that are with: clinectl mcp list")
		}
		return diag.Refuse("%q is a server of this project alone", name).
			WithHint("run the command without --scope, --file or --target")
	}
	for _, p := range projects {
		if p.Repo.Has(name) && !p.Repo.IsAway() {
			return ofAnotherProject(name, p.Root)
		}
	}
	return unknown
}
