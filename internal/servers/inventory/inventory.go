// Package inventory lists the servers of the live files and of the project as one set, for people and scripts.
package inventory

import (
	"errors"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
	"clinectl/platform"
)

// List is the result of mcp list.
type List struct {
	Servers  []Server       `json:"servers"`
	Findings []diag.Finding `json:"findings"`
}

// Options say what a list holds.
type Options struct {
	Reveal      bool
	WithProject bool
}

// Read lists the servers. A file that cannot be read is a finding, unless no live file can be.
func Read(env platform.Env, selected []platform.SettingsFile, opts Options) (List, error) {
	files, findings, err := live.LoadReadable(selected)
	if err != nil {
		return List{}, err
	}
	records, err := project.ReadRecords(env)
	if err != nil {
		return List{}, err
	}
	blocked := files.Blocked(env.Lookup)
	list := List{Servers: []Server{}, Findings: diag.List(append(findings, blocked...))}
	loading := make([]host.Set, len(files))
	for i, file := range files {
		loading[i] = file.Loading(blocked)
		for _, entry := range file.Doc.Entries {
			list.Findings = append(list.Findings, live.SavedVariables(file.Path, entry.Server())...)
		}
	}
	for _, name := range files.Names() {
		list.Servers = append(list.Servers, liveServer(files, loading, records, name, opts.Reveal))
	}
	if opts.WithProject {
		list.addProject(env, files, opts.Reveal)
	}
	return list, nil
}

func liveServer(files live.Files, loading []host.Set, records project.Records, name string, reveal bool) Server {
	var server Server
	var loads host.Set
	for i, file := range files {
		entry, ok := file.Doc.Lookup(name)
		if !ok {
			continue
		}
		if !server.Live {
			spec, wrapped, err := wrap.Read(entry.Server())
			server = newServer(spec.Server, reveal)
			server.Live, server.OAuth, server.Project = true, entry.UsesOAuth(), records.Owner(file.Path, entry)
			if server.Wrapped = wrapped && err == nil; server.Wrapped {
				server.Proxy = &spec.Options
			}
		}
		server.Files, loads = append(server.Files, file.Path), loads.Union(loading[i])
	}
	if name == host.DroppedName {
		loads = nil
	}
	server.Loads, server.Differences = diag.NewVerdicts(host.All.Names(), loads.Names()), diag.List(files.Differences(name))
	return server
}

func (l *List) addProject(env platform.Env, files live.Files, reveal bool) {
	p, err := project.Open(env)
	if errors.Is(err, project.ErrNone) {
		return
	}
	if err != nil {
		l.Findings = append(l.Findings, live.Unreadable(nil, err))
		return
	}
	items := p.Status(files)
	l.Findings = append(l.Findings, p.Findings(items)...)
	for _, it := range items {
		if i := slices.IndexFunc(l.Servers, func(s Server) bool { return s.Name == it.Name && s.Project == p.Root }); i >= 0 {
			l.Servers[i].Sync = it.State
			continue
		}
		server := newServer(it.Server, reveal)
		server.Project, server.Sync, server.Files = p.Root, it.State, []string{p.Path}
		server.Loads, server.Differences = diag.NewVerdicts(host.All.Names(), nil), []live.Difference{}
		l.Servers = append(l.Servers, server)
	}
}

// Find returns the server of this name: the live one, if the project has another.
func (l *List) Find(name string) (Server, error) {
	names := make([]string, len(l.Servers))
	for i, server := range l.Servers {
		if names[i] = server.Name; server.Name == name {
			return server, nil
		}
	}
	return Server{}, diag.UnknownName("server", name, names, "clinectl mcp list")
}
