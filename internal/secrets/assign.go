package secrets

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Unowned returns the ids of the values that have not been given an owner yet.
func (s Store) Unowned() ([]string, error) {
	known, err := s.readIndex()
	ids := slices.Sorted(maps.Keys(known.Secrets))
	return slices.DeleteFunc(ids, func(id string) bool { return known.Secrets[id].Since != 0 }), err
}

// Assignment gives an owner a stored value under a name.
type Assignment struct {
	ID, Name string
	Owner    Owner
	Login    bool
	General  bool // for the person or a global server: it was stored for no particular server
}

// Assign gives the unowned values their owners. A repository gets a value for itself only if no
// assignment gives that value to the person or a global server. Otherwise it shares theirs.
func (s Store) Assign(ctx context.Context, assignments []Assignment) error {
	ofPerson := map[string]bool{}
	for _, a := range assignments {
		ofPerson[a.ID] = ofPerson[a.ID] || a.Owner.Repository() == ""
	}
	err := s.write(ctx, s.lastingOwners(func(all *owners) {
		alreadyBound := all.boundIDs()
		for _, a := range assignments {
			b, isBound := all.namesOf(a.Owner)[a.Name]
			if alreadyBound[a.ID] > 0 || isBound && b.ID != a.ID {
				continue
			}
			b.ID = a.ID
			b.Login = a.Login
			b.Shared = a.Owner.Repository() != "" && ofPerson[a.ID]
			b.General = a.Owner.Repository() == "" && a.General
			all.bind(a.Owner, a.Name, b.withServer(a.Owner))
		}
	}))
	if err != nil {
		return err
	}
	return s.editIndex(ctx, func(index *index) {
		for _, a := range assignments {
			if value, found := index.Secrets[a.ID]; found {
				value.Since = time.Now().Unix()
				index.Secrets[a.ID] = value
			}
		}
	})
}
