package route

import (
	"errors"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// This file is the only one of the package that reads clinectl's records of projects.

// project is what a task gets in one folder, beyond Cline's own settings.
type project struct {
	root string // empty if the folder is in no project
	id   string // of its repository, and the same in each worktree
	// servers are on here, and Cline does not start them: the project's and the local ones,
	// and the global ones that are switched on here alone.
	servers []definition
	// hidden names the global servers that Cline starts, and that are switched off here.
	hidden []string
	// names holds every server of this folder, global or not, on or off.
	names []string
	// notices are sentences for the person, which the task passes on.
	notices []string
}

// definition is one server of a project, ready to start.
type definition struct {
	spec wrap.Spec
	// text differs whenever the server has to be started anew.
	text string
	// accepted returns the tools that the server had when the person added it, if any are on record.
	accepted func() toolset.List
}

func (d definition) name() string { return d.spec.Server.Name }

// find returns the definition of the server of this name.
func (p project) find(name string) (definition, bool) {
	index := slices.IndexFunc(p.servers, func(d definition) bool { return d.name() == name })
	if index < 0 {
		return definition{}, false
	}
	return p.servers[index], true
}

// rootOf returns the root of the project that holds a folder, or else the folder.
func rootOf(env platform.Env, folder string) string {
	env.Dir = folder
	if identity, err := repo.Locate(env); err == nil {
		return identity.Root
	}
	return folder
}

// readProject returns the project of a folder. What cannot be read becomes a notice.
func readProject(env platform.Env, folder string) project {
	env.Dir = folder
	repository, err := repo.Open(env)
	if errors.Is(err, repo.ErrNone) {
		return project{}
	}
	p := project{root: rootOf(env, folder)}
	if err != nil {
		p.notices = append(p.notices, unreadableNotice("This project's MCP servers are", err))
		return p
	}
	p.id = repository.ID
	if notice := repository.Notice(); notice != "" {
		p.notices = append(p.notices, notice)
	}
	if !repository.Record.NeedsPlugin() {
		return p
	}
	// Without Cline's settings it is not known whether a global server has the same name.
	files, err := live.Load(env, env.LiveFiles()[:1])
	if err != nil {
		p.notices = append(p.notices, unreadableNotice("This project's MCP servers are", err))
		return p
	}
	files = files.WithView(repository)
	p.names = files.Names()
	for _, name := range p.names {
		entry, _ := files.Find(name)
		isGlobal := !files.Holding(name)[0].IsScope()
		startedByCline := isGlobal && !entry.Server().Disabled
		isOn := files.IsOn(name)
		if startedByCline && !isOn {
			p.hidden = append(p.hidden, name)
		}
		if startedByCline || !isOn {
			continue
		}
		server, err := define(entry)
		if err != nil {
			p.notices = append(p.notices, unreadableNotice(fmt.Sprintf("The MCP server %q is", name), err))
			continue
		}
		server.accepted = func() toolset.List { return servers.AcceptedTools(env, files, name) }
		p.servers = append(p.servers, server)
	}
	return p
}

func unreadableNotice(subject string, cause error) string {
	return fmt.Sprintf("%s not available: %v. To repair that, run: clinectl doctor", subject, cause)
}

func define(entry config.Entry) (definition, error) {
	if _, faults := entry.Judge(host.MostLenient, nil); len(faults) > 0 {
		return definition{}, fmt.Errorf("its entry is damaged: %s", faults[0].Message)
	}
	spec, _, err := wrap.Read(entry.Server())
	spec.Saved = true
	spec.Token = entry.Login().AccessToken()
	return definition{spec: spec, text: entry.Value.Raw}, err
}

// allRoots returns the root of every project that has servers or switches of its own.
func allRoots(env platform.Env) []string {
	projects, _ := scope.All(env) // doctor reports the damaged ones
	roots := make([]string, len(projects))
	for i, p := range projects {
		roots[i] = p.Root
	}
	return roots
}

// recordsDir returns a folder whose mtime changes when any project's record does.
func recordsDir(env platform.Env) string { return repo.Dir(env) }
