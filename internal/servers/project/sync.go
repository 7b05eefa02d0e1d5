package project

import (
	"slices"

	"clinectl/internal/servers/live"
	"clinectl/internal/store"
)

// A branch switch brings old forms back, and they need no new consent.
const maxAccepted = 32

// Choose parts the items that are out of step into those that a sync can go on with and those that it must leave.
func Choose(items []Item, takeOver, acceptedOnly bool) (ready, left []Item) {
	for _, it := range items {
		if takeOver && it.Occupant != "" && it.State != Clash {
			it.State, it.Owner = Clash, it.Occupant
		}
		switch {
		case it.State == Live && !it.Moves:
		case it.State == Invalid, it.State == Clash && (it.Owner == "" || !takeOver), acceptedOnly && it.NeedsConsent():
			left = append(left, it)
		default:
			ready = append(ready, it)
		}
	}
	return ready, left
}

// Sync plans to make the live files match the items, and records consent to them. An item in the
// Clash state is taken over from the other project.
func (p *Project) Sync(files live.Files, items []Item) []store.Change {
	// The store runs the edits in order, so the record's edit sees what the files' edits last found.
	wrote := map[string]map[string]synced{}
	changes := files.Edit(func(file live.File, data []byte) (edited []byte, err error) {
		edited, wrote[p.records.of(p.Root).keyOf(file.SettingsFile)], err = p.syncFile(files, file, data, items)
		return edited, err
	})
	for _, it := range items {
		if it.State == Clash {
			changes = append(changes, p.records.edit(it.Owner, func(other *record) { other.forget(files.Global(), it.Name) }))
		}
	}
	return append(changes, p.records.edit(p.Root, func(own *record) {
		for _, it := range items {
			own.forget(files, it.Name)
			if it.State != Removed {
				own.accept(it)
			}
		}
		for path, servers := range wrote {
			for name, side := range servers {
				own.remember(path, name, side)
			}
		}
	}))
}

// WithdrawConsent plans that the next sync asks again. What the person had set on each server stays for its return.
func (p *Project) WithdrawConsent() store.Change {
	return p.records.edit(p.Root, func(own *record) { own.Accepted, own.Everywhere = nil, false })
}

// KeepGlobal plans to record whether the servers are to stay global, for this sync and the later ones.
func (p *Project) KeepGlobal(everywhere bool) store.Change {
	p.Scoped, p.everywhere = !everywhere, everywhere
	return p.records.edit(p.Root, func(own *record) { own.Everywhere = everywhere })
}

func (r *record) accept(it Item) {
	if r.Accepted == nil {
		r.Accepted = map[string][]string{}
	}
	if forms := r.Accepted[it.Name]; !slices.Contains(forms, it.consent) {
		r.Accepted[it.Name] = append(forms[max(0, len(forms)+1-maxAccepted):], it.consent)
	}
}

func (r *record) remember(path, name string, side synced) {
	if r.Live == nil {
		r.Live = map[string]map[string]synced{}
	}
	if r.Live[path] == nil {
		r.Live[path] = map[string]synced{}
	}
	r.Live[path][name] = side
}
