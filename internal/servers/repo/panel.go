package repo

import (
	"bytes"
	"maps"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/store"
	"clinectl/platform"
)

// An editor saves a tick, a toggle or a timeout on the stand-in, and not in the record. Whatever
// opens a repository counts those changes, and the next command that edits its record saves them there.

// PanelChanges are what the person has changed in an editor's panel, by server.
type PanelChanges map[string]wrap.PanelChange

func sharedPath(env platform.Env) string { return env.LiveFiles()[0].Path }

// readPanelChanges finds none in a file that cannot be read, since no editor can show that either.
func (id Identity) readPanelChanges() PanelChanges {
	shared, _ := platform.ReadFile(sharedPath(id.env))
	return id.panelChangesIn(shared)
}

func (id Identity) panelChangesIn(shared []byte) PanelChanges {
	changes := PanelChanges{}
	id.eachStandIn(shared, func(entry config.Entry, standIn wrap.StandIn) {
		change := wrap.PanelChange{From: standIn.Wrote, To: wrap.PanelOf(entry.Server())}
		if !change.IsZero() {
			changes[standIn.Name] = change
		}
	})
	return changes
}

func (id Identity) eachStandIn(shared []byte, visit func(config.Entry, wrap.StandIn)) {
	if !bytes.Contains(shared, []byte(id.ID)) {
		return
	}
	doc, err := config.Parse(shared)
	if err != nil {
		return
	}
	for _, entry := range doc.Entries {
		if standIn, found := wrap.ReadStandIn(entry); found && standIn.Repository == id.ID {
			visit(entry, standIn)
		}
	}
}

// WithPanelChanges returns a copy of the record in which the changes are the person's overrides.
func (id Identity) WithPanelChanges(record Record, changes PanelChanges) Record {
	if len(changes) == 0 {
		return record
	}
	record.Local = maps.Clone(record.Local)
	record.Team = maps.Clone(record.Team)
	for name, change := range changes {
		local, isLocal := record.Local[name]
		team := record.Team[name]
		synced, isSynced := team.LastSynced(name)
		switch {
		case isLocal:
			local.Overrides = local.Overrides.withPanelChange(id.localBase(name, local), change)
			record.Local[name] = local
		case isSynced:
			team.Overrides = team.Overrides.withPanelChange(id.Base(synced), change)
			record.Team[name] = team
		}
	}
	return record
}

func (o Overrides) withPanelChange(base Server, change wrap.PanelChange) Overrides {
	server := o.Apply(base).Spec.Server
	change.ApplyTo(&server)
	return o.followPanel(base, server)
}

// SavePanelChanges returns the edits that move the panel's changes into the record.
// They must come before any other edit of it, which might take one of them back.
func (r *Repository) SavePanelChanges() []store.Change {
	if len(r.panelChanges) == 0 {
		return nil
	}
	var changes PanelChanges // the store runs the two edits in order, on what the files hold by then
	take := store.EditSettings(sharedPath(r.env), func(shared []byte) ([]byte, error) {
		changes = r.panelChangesIn(shared)
		return r.markPanelChangesSaved(shared)
	})
	save := r.Edit(func(record *Record) error {
		*record = r.WithPanelChanges(*record, changes)
		return nil
	})
	return append([]store.Change{take}, save...)
}

func (r *Repository) markPanelChangesSaved(shared []byte) ([]byte, error) {
	var marked []config.Setting
	r.eachStandIn(shared, func(entry config.Entry, standIn wrap.StandIn) {
		server := entry.Server()
		// The stand-in of a global server has no overrides, so it keeps the changes itself.
		if now := wrap.PanelOf(server); !now.Equal(standIn.Wrote) && r.Has(standIn.Name) {
			standIn.Wrote = now
			standIn.Describe(&server)
			marked = append(marked, config.Setting{Key: entry.Name, Raw: config.Encode(server)})
		}
	})
	return config.Set(shared, []string{config.ServersKey}, marked...)
}
