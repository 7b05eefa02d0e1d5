package repo

import (
	"encoding/json"
	"fmt"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/store"
)

// View returns the servers of this checkout in the form of Cline's settings, so that one piece of
// code can read and edit a server in any scope. The view is never stored.
func (r *Repository) View() []byte {
	view := []byte(`{"` + config.ServersKey + `":{`)
	for i, server := range r.Servers() {
		outer, err := server.Outer(r.env)
		if err != nil {
			outer = server.Spec.Server // the start of the server reports the fault
		}
		if i > 0 {
			view = append(view, ',')
		}
		view = fmt.Appendf(view, "\n%s:%s", config.Raw(server.Name), server.Login.AddTo(config.Encode(outer)))
	}
	return append(view, "\n}}\n"...)
}

// EditView plans an edit of the view, and records what it has changed.
//
// A change to how a team's server is started makes it a local one. Any other is an override.
func (r *Repository) EditView(edit func(view []byte) ([]byte, error)) []store.Change {
	return r.Edit(func(record *Record) error {
		current := *r
		current.Record = *record
		before := current.View()
		after, err := edit(before)
		if err != nil {
			return err
		}
		return current.absorb(before, after)
	})
}

// absorb changes the maps of r.Record.
func (r *Repository) absorb(viewBefore, viewAfter []byte) error {
	before, err := config.Parse(viewBefore)
	if err != nil {
		return err
	}
	after, err := config.Parse(viewAfter)
	if err != nil {
		return err
	}
	for _, entry := range before.Entries {
		if _, stays := after.Lookup(entry.Name); !stays {
			r.Record.drop(entry.Name)
		}
	}
	for _, entry := range after.Entries {
		was, existed := before.Lookup(entry.Name)
		if existed && was.Value.Raw == entry.Value.Raw {
			continue
		}
		if err := r.absorbEntry(entry); err != nil {
			return err
		}
	}
	return nil
}

// drop takes away the server that runs under a name. A team's comes back with the next sync.
func (r Record) drop(name string) {
	if _, isLocal := r.Local[name]; isLocal {
		delete(r.Local, name)
		return
	}
	team := r.Team[name]
	team.Entry = nil
	team.Overrides = Overrides{}
	r.Team[name] = team
}

func (r *Repository) absorbEntry(entry config.Entry) (err error) {
	launch := wrap.Inner(entry.Server())
	_, isLocal := r.Record.Local[entry.Name]
	base, isTeams := r.teamBase(entry.Name)
	if isLocal || !isTeams {
		return r.SetLocal(r.Record, entry)
	}
	if !base.Spec.Server.SameLaunch(launch) {
		r.Record.drop(entry.Name)
		return r.SetLocal(r.Record, entry)
	}
	team := r.Record.Team[entry.Name]
	team.Overrides, err = team.Overrides.Follow(base, entry)
	r.Record.Team[entry.Name] = team
	return err
}

// SetLocal records an entry in the form of Cline's settings as a local server.
func (id Identity) SetLocal(record Record, entry config.Entry) (err error) {
	launch := wrap.Inner(entry.Server())
	if launch.Command == "" && launch.URL == "" {
		return fmt.Errorf("the server %q has neither a command nor a URL", entry.Name)
	}
	local, exists := record.Local[entry.Name]
	if !exists || !id.localBase(entry.Name, local).Spec.Server.SameLaunch(launch) {
		portable := launch.MapText(id.FromRoot)
		portable.Timeout = 0
		portable.Disabled = false
		portable.AutoApprove = nil
		if portable.Cwd == RootVariable {
			portable.Cwd = "" // the root is the default
		}
		local.Entry = json.RawMessage(config.Encode(portable))
	}
	local.Overrides, err = local.Overrides.Follow(id.localBase(entry.Name, local), entry)
	record.Local[entry.Name] = local
	return err
}
