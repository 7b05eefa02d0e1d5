// Package inventory lists the servers of the live files and of the project as one set, for people and scripts.
package inventory

import (
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// List is the result of mcp list.
type List struct {
	Servers  []Server       `json:"servers"`
	Findings []diag.Finding `json:"findings"`

	Elsewhere []Server `json:"-"` // those of Servers that work in another project alone
}

// Options say what a list holds.
type Options struct {
	Reveal      bool
	WithProject bool
}

// Read lists the servers. A file that cannot be read is a finding, unless no live file can be.
func Read(env platform.Env, selected []platform.SettingsFile, opts Options) (List, error) {
	files, findings, err := live.LoadReadable(env, selected)
	if err != nil {
		return List{}, err
	}
	records := project.ReadRecords(env)
	blocked := files.Blocked(env.Lookup)
	deleted := servers.DeletedInEditor(env, files)
	findings = slices.Concat(findings, blocked, servers.Hidden(files, records), deleted)
	list := List{Servers: []Server{}, Findings: diag.List(findings)}
	loading := make([]host.Set, len(files))
	for i, file := range files {
		loading[i] = file.Loading(blocked)
		for _, entry := range file.Doc.Entries {
			list.Findings = append(list.Findings, live.SavedVariables(file.Path, entry.Server())...)
		}
	}
	for _, name := range files.Names() {
		server := liveServer(env, files, loading, records, name, opts.Reveal)
		if slices.ContainsFunc(deleted, func(finding diag.Finding) bool { return finding.Server == name }) {
			server.Loads[string(host.Extension)] = diag.No
		}
		list.Servers = append(list.Servers, server)
	}
	if opts.WithProject {
		list.addProject(env, files, opts.Reveal)
		list.addOthers(env, files, records, opts.Reveal)
	}
	return list, nil
}

func liveServer(env platform.Env, files live.Files, loading []host.Set, records project.Records, name string, reveal bool) Server {
	var server Server
	var loads host.Set
	for i, file := range files {
		entry, ok := file.Doc.Lookup(name)
		if !ok {
			continue
		}
		if !server.Live {
			server = stored(env, file, entry, records, reveal)
		}
		server.Files = append(server.Files, file.Path)
		loads = loads.Union(loading[i])
	}
	if name == host.DroppedName {
		loads = nil
	}
	server.Loads = diag.NewVerdicts(host.All.Names(), loads.Names())
	server.Differences = diag.List(files.Differences(name))
	server.Active = len(loads) > 0 && files.IsOn(name)
	return server
}

// stored describes an entry of a live file or a scope file.
func stored(env platform.Env, file live.File, entry config.Entry, records project.Records, reveal bool) Server {
	decoded, _ := live.Decode(entry) // a damaged one is shown as Cline sees it
	server := newServer(decoded.Server, reveal)
	server.Live = true
	server.Project = records.Owner(file.SettingsFile, entry)
	server.Scope = servers.User
	server.LoggedIn = servers.HasLogin(env, decoded)
	server.OAuth = entry.UsesOAuth() || decoded.IsLoggedIn()
	server.LoginEnded = servers.WhyLoginEnded(env, decoded)
	server.Wrapped = decoded.Wrapped
	if server.Wrapped {
		server.Proxy = &decoded.Proxy
	}
	if server.Project != "" {
		server.Scope = servers.Project
	} else if file.IsScope() {
		server.Scope = servers.Local
	}
	if tools, known := servers.Remembered(env, decoded); known {
		server.Cost = new(servers.CostOn(env, decoded, tools))
	}
	return server
}

// addOthers lists the servers of other projects. One whose name is taken here is left out, so that a name finds one server.
func (l *List) addOthers(env platform.Env, files live.Files, records project.Records, reveal bool) {
	projects, _ := scope.All(env) // doctor reports the damaged ones
	here, _ := files.Scope()
	taken := map[string]bool{}
	for _, server := range l.Servers {
		taken[server.Name] = true
	}
	for _, p := range projects {
		for _, entry := range p.Whole.Entries {
			if p.Path == here.Path || taken[entry.Name] {
				continue
			}
			server := stored(env, p.File, entry, records, reveal)
			server.Project = p.Root
			server.Files = []string{p.Path}
			server.Differences = []live.Difference{}
			server.Loads = diag.NewVerdicts(host.All.Names(), p.Hosts.Names())
			taken[entry.Name] = true
			l.Servers = append(l.Servers, server)
			l.Elsewhere = append(l.Elsewhere, server)
		}
	}
}

// Here returns the servers that concern the working folder.
func (l *List) Here() []Server { return l.Servers[:len(l.Servers)-len(l.Elsewhere)] }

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
	l.Findings = append(append(l.Findings, p.Findings(items)...), p.Reach(items)...)
	for _, it := range items {
		if i := slices.IndexFunc(l.Servers, func(s Server) bool { return s.Name == it.Name && s.Project == p.Root }); i >= 0 {
			l.Servers[i].Sync = it.State
			continue
		}
		server := newServer(it.Server, reveal)
		server.Project = p.Root
		server.Scope = servers.Project
		server.Sync = it.State
		server.Files = []string{p.Team.Path}
		server.Loads = diag.NewVerdicts(host.All.Names(), nil)
		server.Differences = []live.Difference{}
		l.Servers = append(l.Servers, server)
	}
}

// Find returns the server of this name: the live one, if the project has another.
func (l *List) Find(name string) (Server, error) {
	names := make([]string, len(l.Servers))
	for i, server := range l.Servers {
		names[i] = server.Name
		if server.Name == name {
			return server, nil
		}
	}
	return Server{}, diag.UnknownName("server", name, names, "clinectl mcp list")
}
