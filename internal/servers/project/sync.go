package project

import (
	"slices"

	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// Choose parts the items that are out of step into those that a sync can go on with, and those
// that it must leave.
func Choose(items []Item, takeOver, acceptedOnly bool) (ready, left []Item) {
	for _, it := range items {
		if takeOver && it.Occupant != "" && it.State != Clash {
			it.State = Clash
			it.Owner = it.Occupant
		}
		isBlocked := it.State == Invalid || it.State == Clash && (it.Owner == "" || !takeOver)
		switch {
		case it.State == Live && !it.Moves && !it.Stale:
		case isBlocked, acceptedOnly && it.NeedsConsent():
			left = append(left, it)
		default:
			ready = append(ready, it)
		}
	}
	return ready, left
}

// WasGlobal reports whether each of the items has been a global server in this file before.
func (p *Project) WasGlobal(shared live.File, items []Item) bool {
	return !slices.ContainsFunc(items, func(it Item) bool {
		_, found := p.Record.Team[it.Name].Copies[shared.Path]
		return !found && it.State != Removed
	})
}

// Sync plans to give Cline the items as the project has them, and records consent to them.
// An item in the Clash state is taken over from the other project.
func (p *Project) Sync(files live.Files, items []Item) []store.Change {
	if len(items) == 0 {
		return nil
	}
	// The store runs the edits in order, so the record's edit sees what the files' edits last found.
	copies := map[string]map[string]repo.Copy{}
	changes := files.Global().Edit(func(file live.File, data []byte) (edited []byte, err error) {
		edited, copies[file.Path], err = p.syncFile(file, data, items)
		return edited, err
	})
	for _, it := range items {
		if it.State == Clash && it.rival != nil && it.rival.ID != p.ID {
			changes = append(changes, it.rival.Edit(func(other *repo.Record) error {
				forgetCopies(other, files.Global(), it.Name)
				return nil
			})...)
		}
	}
	_, hasRecord := files.Scope()
	return append(changes, p.Edit(func(record *repo.Record) error {
		for _, it := range items {
			team := record.Team[it.Name]
			for path, written := range copies {
				if one, found := written[it.Name]; found {
					team.SetCopy(path, one)
				}
			}
			if it.State != Removed {
				team.Accept(it.form)
			}
			if hasRecord {
				p.syncRecord(&team, it, files[0].Path)
			}
			record.Team[it.Name] = team
		}
		return nil
	})...)
}

// syncRecord notes whether clinectl itself gives Cline a server. What the person has set on it goes
// along when it moves between the record and the shared file.
func (p *Project) syncRecord(team *repo.TeamServer, it Item, shared string) {
	switch {
	case it.State == Removed && it.Stale: // another worktree still has it
	case it.State == Removed:
		team.Entry = nil
	case p.Scoped:
		if global, wasGlobal := team.Copies[shared]; wasGlobal && !team.IsSynced() {
			team.Overrides = global.Overrides
		}
		delete(team.Copies, shared)
		team.Entry = it.form.Entry()
		team.Overrides = team.Overrides.Rebase(p.Base(it.form))
	default:
		team.Entry = nil
		team.Overrides = repo.Overrides{}
	}
}

// WithdrawConsent plans that the next sync asks again.
// What the person had set on each server stays for its return.
func (p *Project) WithdrawConsent() []store.Change {
	if p.Record.IsEmpty() {
		return nil
	}
	return p.Edit(func(record *repo.Record) error {
		record.Everywhere = false
		for name, team := range record.Team {
			team.Accepted = nil
			record.Team[name] = team
		}
		return nil
	})
}

// KeepGlobal plans to record whether the servers are to be global, for this sync and later ones.
func (p *Project) KeepGlobal(everywhere bool) []store.Change {
	p.Scoped = !everywhere
	p.Record.Everywhere = everywhere
	return p.Edit(func(record *repo.Record) error {
		record.Everywhere = everywhere
		return nil
	})
}
