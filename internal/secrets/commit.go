package secrets

import (
	"context"
	"errors"
	"maps"
	"slices"

	"clinectl/internal/store"
)

// Stored is a secret that Commit has written.
type Stored struct {
	Info
	Replaced bool // it had another value
}

// rebinding points one name at a value.
type rebinding struct {
	claimed
	binding
	replaced string // the id of the owner's earlier value, if there is one
	isFirst  bool   // the name has never stood for a value
}

// Commit stores the values, and runs save with the change that gives them to their owners.
//
// No value is ever overwritten. A new one gets a place of its own, and the name moves to it in the
// same undoable command as the entry that uses it. So after a kill or an undo, an entry still has
// its own value. A name that is new altogether is bound at once, and outlasts an undo.
func (b *Batch) Commit(ctx context.Context, save func(owners ...store.Change) error) ([]Stored, error) {
	if len(b.Values)+len(b.transfers) == 0 {
		return nil, save()
	}
	known, err := b.Store.read()
	if err != nil {
		return nil, err
	}
	rebindings, values, err := b.placeValues(ctx, known)
	if err != nil {
		return nil, err
	}
	b.ByID = map[string]string{}
	for _, r := range rebindings {
		b.ByID[r.ID] = b.Values[r.name]
	}
	backend, err := b.storeValues(ctx, known, rebindings, values)
	if err == nil {
		err = save(b.Store.undoableOwners(func(all *owners) { b.bindAll(all, rebindings) }))
	}
	_, isPartial := errors.AsType[store.PartialError](err)
	if err != nil && !isPartial {
		b.takeBack(context.WithoutCancel(ctx), rebindings, values)
		return nil, err
	}
	var stored []Stored
	for _, r := range rebindings {
		info := Info{Name: r.name, Backend: known.Secrets[r.ID].Backend, Owner: r.owner, Login: r.Login}
		_, isNew := values[r.ID]
		if isNew {
			info.Backend = backend
		}
		stored = append(stored, Stored{Info: info, Replaced: isNew && r.replaced != ""})
	}
	_ = b.Store.deleteReplaced(ctx) // otherwise the next command does it
	return stored, err
}

// placeValues works out the binding of each claimed name, and the values that need storing, by id.
func (b *Batch) placeValues(ctx context.Context, known contents) ([]rebinding, map[string]newValue, error) {
	var rebindings []rebinding
	values := map[string]newValue{}
	newID := known.idMaker()
	for _, name := range slices.Sorted(maps.Keys(b.Values)) {
		if b.isStored[name] {
			continue
		}
		text := b.Values[name]
		if err := validate(name, text); err != nil {
			return nil, nil, err
		}
		for _, claims := range b.claimsByNames(name) {
			r, err := rebind(known, name, claims)
			if err != nil {
				return nil, nil, err
			}
			if !b.holdsAlready(ctx, known, r, text) {
				r.ID = newID(r.owner, name)
				r.Shared = false
				values[r.ID] = newValue{text: text, replaces: r.replaced}
			}
			rebindings = append(rebindings, r)
		}
	}
	return rebindings, values, nil
}

// claimsByNames groups the claims to a name: global servers share one binding, and each
// repository has its own.
func (b *Batch) claimsByNames(name string) [][]claim {
	if len(b.claims[name]) == 0 {
		return [][]claim{{{owner: Person}}}
	}
	groups := map[string][]claim{}
	for _, c := range b.claims[name] {
		groups[c.owner.Repository()] = append(groups[c.owner.Repository()], c)
	}
	var sorted [][]claim
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, groups[id])
	}
	return sorted
}

// rebind returns the binding that a name is to have, still with the id that it has now.
func rebind(known contents, name string, claims []claim) (rebinding, error) {
	owner := claims[0].owner
	current, isStored := known.stored(owner, name)
	_, wasBound := known.namesOf(owner)[name]
	r := rebinding{claimed: claimed{owner, name}, isFirst: !wasBound}
	if isStored {
		r.binding = current
	}
	if isStored && !current.Shared {
		r.replaced = current.ID
	}
	for _, c := range claims {
		if isStored && !current.allows(c.owner) {
			return r, known.explainMissing(c.owner, []string{name})
		}
		r.binding = r.withServer(c.owner)
		r.Login = r.Login || c.login
	}
	if !isStored && owner.Repository() == "" {
		r.General = len(r.Servers) == 0 && !r.Login
	}
	return r, nil
}

func (b *Batch) holdsAlready(ctx context.Context, known contents, r rebinding, text string) bool {
	if r.replaced == "" || known.Secrets[r.replaced].Ended != "" {
		return false
	}
	stored, err := b.Store.getValue(ctx, known.index, r.replaced)
	return err == nil && stored == text
}

// storeValues writes the new values, and binds the names that are new altogether.
func (b *Batch) storeValues(
	ctx context.Context, known contents, rebindings []rebinding, values map[string]newValue,
) (Backend, error) {
	if len(values) == 0 {
		return "", nil
	}
	backend, err := b.Store.putValues(ctx, known.index, values)
	if err != nil || b.Store.DryRun {
		return backend, err
	}
	return backend, b.Store.write(ctx, b.Store.lastingOwners(func(all *owners) {
		for _, r := range rebindings {
			if r.isFirst {
				all.bind(r.owner, r.name, r.binding)
			}
		}
	}))
}

func (b *Batch) bindAll(all *owners, rebindings []rebinding) {
	boundIDs := all.boundIDs()
	for _, t := range b.transfers {
		t.apply(all, boundIDs)
	}
	successors := map[string]string{}
	for _, r := range rebindings {
		all.bind(r.owner, r.name, r.binding)
		if r.replaced != "" {
			successors[r.replaced] = r.ID
		}
	}
	// The repositories that share a secret of the person's follow it to its new value.
	for _, names := range all.Repositories {
		for name, shared := range names {
			if id, found := successors[shared.ID]; found && shared.Shared {
				shared.ID = id
				names[name] = shared
			}
		}
	}
}

// takeBack ignores its own failures: the error to report is the one that called for it.
func (b *Batch) takeBack(ctx context.Context, rebindings []rebinding, values map[string]newValue) {
	known, err := b.Store.readIndex()
	if err != nil || b.Store.DryRun || len(values) == 0 {
		return
	}
	_ = b.Store.write(ctx, b.Store.lastingOwners(func(all *owners) {
		for _, r := range rebindings {
			if r.isFirst {
				delete(all.namesOf(r.owner), r.name)
			}
		}
	}))
	written := slices.DeleteFunc(slices.Collect(maps.Keys(values)), func(id string) bool { return !known.has(id) })
	_ = b.Store.deleteValues(ctx, known, written...)
}
