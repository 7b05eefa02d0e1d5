package secrets

import (
	"context"
	"maps"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/store"
)

// Holders returns who has a secret of this name that could be shared: Person, or repositories.
func (s Store) Holders(name string) ([]Owner, error) {
	known, err := s.read()
	return known.holders(name), err
}

func (c contents) holders(name string) (holders []Owner) {
	if c.resolves(Person, name) {
		holders = append(holders, Person)
	}
	for _, id := range slices.Sorted(maps.Keys(c.Repositories)) {
		if c.resolves(OfRepository(id), name) && !c.Repositories[id][name].Shared {
			holders = append(holders, OfRepository(id))
		}
	}
	return holders
}

// Share lets the store's owner have the secret that from has under this name. A secret of the
// person's stays one value, so a new one reaches all who share it. A repository's is copied, so
// that nothing done in one repository reaches another.
func (s Store) Share(ctx context.Context, name string, from Owner) (Backend, error) {
	known, err := s.read()
	if err != nil {
		return "", err
	}
	if !known.resolves(from, name) {
		return "", known.explainMissing(from, []string{name})
	}
	source, _ := known.stored(from, name)
	own, hasOwn := known.stored(s.Owner, name)
	if hasOwn && own.ID != source.ID {
		return "", diag.Refuse("another value is stored as %s already; nothing was changed", name).
			WithHint("if you no longer need it, delete it first: clinectl secret remove %s", diag.Shell(name))
	}
	if from.Repository() != "" && !source.Shared {
		value, err := s.getValue(ctx, known.index, source.ID)
		if err != nil {
			return "", err
		}
		return s.Set(ctx, name, value)
	}
	backend := known.Secrets[source.ID].Backend
	if s.DryRun {
		return backend, nil
	}
	return backend, s.write(ctx, s.lastingOwners(func(all *owners) { all.grant(s.Owner, name, source) }))
}

// grant lets an owner read a secret of the person's.
func (o *owners) grant(to Owner, name string, source binding) {
	if to.Repository() != "" {
		o.bind(to, name, binding{ID: source.ID, Shared: true})
		return
	}
	if current := o.User[name]; current.ID == source.ID {
		source = current
	}
	o.bind(to, name, source.withServer(to))
}

// HandOver plans to give one repository the secrets and logins of another, except under the names
// for which it has a value itself. With Person as the receiver, they belong to no one any more.
func (s Store) HandOver(from, to Owner) (store.Change, error) {
	known, err := s.read()
	return s.undoableOwners(func(all *owners) {
		for name, b := range all.namesOf(from) {
			_, hasOwn := known.stored(to, name)
			if to.Repository() != "" && !hasOwn {
				all.bind(to, name, b)
			}
		}
		delete(all.Repositories, from.Repository())
	}), err
}
