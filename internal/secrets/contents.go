package secrets

import (
	"context"
	"crypto/rand"
	"strings"

	"clinectl/internal/store"
)

// contents is the store as it was read: the values by id, and whose name stands for which.
type contents struct {
	index
	*owners
}

func (s Store) read() (contents, error) {
	values, err := s.readIndex()
	if err != nil {
		return contents{owners: &owners{}}, err
	}
	names, err := s.readOwners()
	if err != nil {
		return contents{owners: &owners{}}, err
	}
	for id, value := range values.Secrets {
		// A value without a date has not been given an owner yet, and is the person's until then.
		_, isBound := names.User[id]
		if value.Since == 0 && !isBound && ValidateName(id) == nil {
			names.User[id] = binding{ID: id, General: true}
		}
	}
	return contents{index: values, owners: names}, nil
}

// stored returns what a name stands for among an owner's names, even if it is another server's.
func (c contents) stored(owner Owner, name string) (binding, bool) {
	b := c.namesOf(owner)[name]
	return b, c.has(b.ID)
}

// readable returns the secret or login that an owner gets under a name.
func (c contents) readable(owner Owner, name string) (binding, bool) {
	b, found := c.stored(owner, name)
	return b, found && b.allows(owner)
}

// resolves reports whether ${secret:NAME} has a value for an owner.
func (c contents) resolves(owner Owner, name string) bool {
	b, found := c.readable(owner, name)
	return found && !b.Login
}

// isOthers reports whether a name is taken by something that must not be replaced for this owner:
// a login, or the secret of another global server.
func (c contents) isOthers(owner Owner, name string) bool {
	b, found := c.stored(owner, name)
	return found && (b.Login || !b.allows(owner))
}

// idMaker returns a function that gives each new value a key of its own. The key is also what the
// keychain shows, so it starts with the name. The keychain of Windows ignores letter case.
func (c contents) idMaker() func(owner Owner, name string) string {
	taken := map[string]bool{}
	for id := range c.Secrets {
		taken[strings.ToLower(id)] = true
	}
	return func(owner Owner, name string) string {
		_, wasBound := c.User[name]
		if owner.Repository() != "" || wasBound || taken[strings.ToLower(name)] {
			return name + "#" + strings.ToLower(rand.Text()[:10])
		}
		taken[strings.ToLower(name)] = true
		return name
	}
}

// NameIn returns the name with which a value's id starts.
func NameIn(id string) string {
	name, _, _ := strings.Cut(id, "#")
	return name
}

func (s Store) files() store.Store { return store.Store{Dir: s.Env.StateDir()} }

// write makes changes to the store's two files that leave no step in the history.
// Each is made by itself, because a journal of several would be a second copy of the values.
func (s Store) write(ctx context.Context, changes ...store.Change) error {
	for _, change := range changes {
		if _, err := s.files().Apply(ctx, "clinectl secret", change); err != nil {
			return err
		}
	}
	return nil
}
