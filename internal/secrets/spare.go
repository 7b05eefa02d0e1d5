package secrets

import (
	"context"
	"maps"
	"slices"

	"clinectl/platform"
)

// IDOf returns the id of the value that the owner has under a name, or "".
func (s Store) IDOf(name string) string {
	known, _ := s.read() // a store that cannot be read has none
	b, _ := known.readable(s.Owner, name)
	return b.ID
}

// Item returns the value with an id, whoever owns it. It serves the history, and never a server.
func (s Store) Item(ctx context.Context, id string) (string, error) {
	known, err := s.readIndex()
	if err != nil {
		return "", err
	}
	return s.getValue(ctx, known, id)
}

// AllValues returns every value that can be read, whoever owns it, so that they can be masked.
func (s Store) AllValues(ctx context.Context) (values []string) {
	known, _ := s.readIndex() // doctor reports a store that cannot be read
	for id := range known.Secrets {
		if value, err := s.getValue(ctx, known, id); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// DeleteSpare deletes the values that no name stands for, and that no undo can bring back.
func (s Store) DeleteSpare(ctx context.Context) error {
	known, err := s.read()
	if err != nil || !platform.Exists(s.ownersPath()) {
		return err // without the file of the owners, every value would look spare
	}
	return s.deleteUnused(ctx, known, maps.Clone(known.Secrets))
}

// deleteReplaced is DeleteSpare for the values that have a successor.
func (s Store) deleteReplaced(ctx context.Context) error {
	known, err := s.read()
	if err != nil {
		return err
	}
	replaced := map[string]record{}
	for _, value := range known.Secrets {
		if known.has(value.Replaces) {
			replaced[value.Replaces] = known.Secrets[value.Replaces]
		}
	}
	return s.deleteUnused(ctx, known, replaced)
}

// deleteUnused deletes the candidates that no name stands for, now or in the history.
func (s Store) deleteUnused(ctx context.Context, known contents, candidates map[string]record) error {
	keepBound := func(names *owners) {
		for id := range names.boundIDs() {
			delete(candidates, id)
		}
	}
	keepBound(known.owners)
	if len(candidates) == 0 {
		return nil
	}
	for _, data := range s.files().Copies(s.ownersPath()) {
		if earlier, err := s.parseOwners(data); err == nil {
			keepBound(earlier)
		}
	}
	return s.deleteValues(ctx, known.index, slices.Collect(maps.Keys(candidates))...)
}
