package repo

import (
	"fmt"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Server is a server of a repository, as it runs in one checkout.
type Server struct {
	Name     string
	Spec     wrap.Spec // ready for the proxy
	Login    config.Login
	Wrapped  bool // as an entry of Cline's, it would start the proxy
	FromTeam bool
}

// Servers returns the servers that this checkout gets, also those that are disabled: the team's
// in the order of their file, then the local ones by name.
func (r *Repository) Servers() []Server {
	names := sortedKeys(r.Record.Team)
	if r.Team.Err == nil {
		names = nil
		for _, entry := range r.Team.Doc.Entries {
			names = append(names, entry.Name)
		}
	}
	var servers []Server
	for _, name := range names {
		_, isHidden := r.Record.Local[name]
		if base, runs := r.teamBase(name); runs && !isHidden {
			servers = append(servers, r.Record.Team[name].Overrides.Apply(base))
		}
	}
	for _, name := range sortedKeys(r.Record.Local) {
		local := r.Record.Local[name]
		servers = append(servers, local.Overrides.Apply(r.localBase(name, local)))
	}
	return servers
}

// teamBase returns a server of the team's as it runs here, before the person's overrides.
//
// That is the entry in this checkout's file if it has consent. Otherwise it is the form that was
// synced last, less the tools that the file has taken away since.
func (r *Repository) teamBase(name string) (base Server, runs bool) {
	team := r.Record.Team[name]
	synced, isSynced := team.LastSynced(name)
	if !isSynced {
		return Server{}, false
	}
	if r.Team.Err != nil {
		return r.Base(synced), true
	}
	entry, isDeclared := r.Team.Doc.Lookup(name)
	if !isDeclared {
		return Server{}, false
	}
	declared, err := FormOf(entry)
	if err != nil {
		return r.Base(synced.tightenedBy(restrictionsIn(entry))), true
	}
	if team.Accepts(declared) {
		return r.Base(declared), true
	}
	return r.Base(synced.tightenedBy(declared)), true
}

// Base returns a form of the team's as it would run in this checkout, without any override.
func (id Identity) Base(form Form) Server {
	base := id.base(form.Server)
	base.FromTeam = true
	base.Spec.Options.Team = form.Options
	// Cline's CLI would leave a reference to a variable as text.
	base.Wrapped = base.Wrapped || form.Options != nil || hasReferences(form.Server)
	return base
}

func (id Identity) localBase(name string, local LocalServer) Server {
	return id.base(entryOf(name, local.Entry).Server())
}

func (id Identity) base(portable config.Server) Server {
	launch := id.Resolve(portable)
	launch.Owner = string(id.Owner())
	return Server{
		Name:    launch.Name,
		Spec:    wrap.Spec{Server: launch, Saved: true},
		Wrapped: wrap.Needed(id.env, launch),
	}
}

// Outer returns the server as Cline's settings would describe it.
func (s Server) Outer(env platform.Env) (config.Server, error) {
	if !s.Wrapped {
		return s.Spec.Server, nil
	}
	return wrap.Outer(env, s.Spec)
}

// Notice returns a sentence for the model if the team's file has something that waits for a sync.
// It repeats nothing from that file, which may be a stranger's.
func (r *Repository) Notice() string {
	const advice = " If the user needs them, ask the user to run `clinectl sync` in a terminal. Do not run it yourself."
	if r.Team.Err != nil && r.Record.NeedsPlugin() {
		return "This project's " + TeamFileName + " cannot be read, so its MCP servers may be out of date." + advice
	}
	waiting := 0
	for _, entry := range r.Team.Doc.Entries {
		if r.isWaiting(entry) {
			waiting++
		}
	}
	if waiting == 0 {
		return ""
	}
	return fmt.Sprintf("A sync is due: this project's %s has new or changed MCP servers (%s) that are not in use yet.%s",
		TeamFileName, diag.Count(waiting, "server"), advice)
}

func (r *Repository) isWaiting(entry config.Entry) bool {
	team := r.Record.Team[entry.Name]
	form, err := FormOf(entry)
	_, isHidden := r.Record.Local[entry.Name]
	switch {
	case isHidden || form.Server.Disabled:
		return false
	case err != nil || !team.Accepts(form):
		return true
	}
	for _, written := range team.Copies {
		if !written.Removed {
			return false
		}
	}
	return !team.IsSynced()
}
