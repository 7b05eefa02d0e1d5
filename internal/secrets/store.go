// Package secrets keeps credentials in the system keychain, or in an owner-only file where there
// is none. Each has an owner, and is given to no one else.
package secrets

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// Store is the secrets of one state folder, as one owner sees them.
type Store struct {
	Env    platform.Env
	Owner  Owner
	DryRun bool // check everything and change nothing
	// Attended is true when a person is there to answer a keychain's unlock prompt.
	Attended bool
	// EditorBus is the editor's D-Bus address, for a process that did not inherit one.
	EditorBus string
}

// For returns the store as another owner sees it.
func (s Store) For(owner Owner) Store {
	s.Owner = owner
	return s
}

// Info is what can be said of a secret without its value.
type Info struct {
	Name    string  `json:"name"`
	Backend Backend `json:"store"`

	Owner Owner `json:"-"` // Person, or a repository
	Login bool  `json:"-"`
	// SharedAs is the name of the person's secret whose value a repository reads under Name.
	SharedAs string `json:"-"`
}

// List returns the secrets of all owners, sorted by name. It does not open the keychain.
func (s Store) List() ([]Info, error) {
	known, err := s.read()
	userNames := map[string]string{}
	for name, b := range known.User {
		userNames[b.ID] = name
	}
	list := []Info{}
	add := func(owner Owner) {
		for name, b := range known.namesOf(owner) {
			info := Info{Name: name, Backend: known.Secrets[b.ID].Backend, Owner: owner, Login: b.Login}
			if b.Shared {
				info.SharedAs = userNames[b.ID]
			}
			if known.has(b.ID) {
				list = append(list, info)
			}
		}
	}
	add(Person)
	for id := range known.Repositories {
		add(OfRepository(id))
	}
	slices.SortFunc(list, func(a, b Info) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.Owner, a.Owner))
	})
	return list, err
}

// Names returns the names of the secrets and logins that the owner can read, sorted.
func (s Store) Names() ([]string, error) {
	known, err := s.read()
	return known.names(s.Owner), err
}

func (c contents) names(owner Owner) []string {
	names := slices.Sorted(maps.Keys(c.namesOf(owner)))
	return slices.DeleteFunc(names, func(name string) bool {
		_, found := c.readable(owner, name)
		return !found
	})
}

// Missing returns those of names under which the owner has no secret or login.
// It does not open the keychain.
func (s Store) Missing(names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := s.read()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := known.readable(s.Owner, name)
		return found
	}), nil
}

// Get returns the owner's secret or login.
func (s Store) Get(ctx context.Context, name string) (string, error) {
	known, err := s.read()
	if err != nil {
		return "", err
	}
	b, found := known.readable(s.Owner, name)
	if !found {
		return "", NotSet(name)
	}
	return s.getValue(ctx, known.index, b.ID)
}

// Resolve returns the value for each ${secret:NAME} of the owner's. A login is never one of them.
// Beside an error it returns the values that it could read.
func (s Store) Resolve(ctx context.Context, names []string) (map[string]string, error) {
	values := make(map[string]string, len(names))
	if len(names) == 0 {
		return values, nil
	}
	if err := s.recoverKilled(ctx); err != nil {
		return values, err
	}
	known, err := s.read()
	if err != nil {
		return values, err
	}
	for _, name := range names {
		if !known.resolves(s.Owner, name) {
			continue
		}
		value, err := s.getValue(ctx, known.index, known.namesOf(s.Owner)[name].ID)
		if err != nil {
			return values, err
		}
		values[name] = value
	}
	if missing := known.unresolved(s.Owner, names); len(missing) > 0 {
		return values, known.explainMissing(s.Owner, missing)
	}
	return values, nil
}

// recoverKilled keeps a server from starting with the value that a killed command meant for its
// successor, or the successor with the old value.
func (s Store) recoverKilled(ctx context.Context) error {
	recovery, _ := s.files().Recover(ctx) // the next command that writes reports a failure
	if recovery.Reverted() {
		return diag.Fail("%s", recovery).WithHint("start a new task, so that Cline reads the server again")
	}
	return nil
}

func (c contents) unresolved(owner Owner, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return c.resolves(owner, name)
	})
}

// NotSet is the error for secrets that have no value.
func NotSet(names ...string) *diag.Error {
	commands := make([]string, len(names))
	for i, name := range names {
		commands[i] = "clinectl secret set " + diag.Shell(name)
	}
	if len(names) == 1 {
		return diag.Refuse("the secret %s is not set", names[0]).WithHint("set it with: %s", commands[0])
	}
	return diag.Refuse("the secrets %s are not set", strings.Join(names, ", ")).
		WithHint("set them with: %s", strings.Join(commands, " && "))
}

// explainMissing is NotSet that also says when a name belongs to someone else.
func (c contents) explainMissing(owner Owner, names []string) *diag.Error {
	for _, name := range names {
		switch b, _ := c.stored(owner, name); {
		case !c.isOthers(owner, name):
		case b.Login:
			return diag.Refuse("%s is a login, and a login is never given out as a secret", name).
				WithHint("refer to a secret of another name in the server's entry")
		default:
			return diag.Refuse("the secret %s is not set for %s: it was stored for another server", name, owner.Server()).
				WithHint("to give both the same value: %s",
					diag.Shell("clinectl", "secret", "share", name, "--with", owner.Server()))
		}
	}
	unset := NotSet(names...)
	if owner.Repository() == "" {
		return unset
	}
	for _, name := range names {
		if len(c.holders(name)) > 0 {
			unset.Hint += "; or let this project have the value that you stored for another: " +
				"clinectl secret share " + diag.Shell(name)
			break
		}
	}
	return unset
}

// Set stores a value for the owner in place of any that it had, and says where. Undo does not
// cover it. A new secret of the person's is for the given global servers, or else a general one.
func (s Store) Set(ctx context.Context, name, value string, servers ...string) (Backend, error) {
	if err := validate(name, value); err != nil {
		return "", err
	}
	known, err := s.read()
	if err != nil {
		return "", err
	}
	b, isStored := known.stored(s.Owner, name)
	if isStored && !b.allows(s.Owner) {
		return "", known.explainMissing(s.Owner, []string{name})
	}
	if !isStored {
		b = binding{ID: b.ID, Shared: b.Shared, General: b.General, Servers: servers}.withServer(s.Owner)
		b.General = s.Owner.Repository() == "" && (b.General || len(b.Servers) == 0)
	}
	if b.ID == "" || b.Shared {
		b.ID = known.idMaker()(s.Owner, name)
		b.Shared = false
	}
	backend, err := s.putValues(ctx, known.index, map[string]newValue{b.ID: {text: value}})
	if err != nil || s.DryRun {
		return backend, err
	}
	return backend, s.write(ctx, s.lastingOwners(func(all *owners) { all.bind(s.Owner, name, b) }))
}

// Replace gives a secret that exists a new value, in the place where it is kept.
func (s Store) Replace(ctx context.Context, name, value string) error {
	known, err := s.read()
	if err != nil {
		return err
	}
	b, found := known.readable(s.Owner, name)
	if found && known.Secrets[b.ID].Backend == Keychain {
		return s.keychain(known.Bus).set(ctx, known.item(b.ID), value)
	}
	s.Env.Vars = append(slices.Clip(s.Env.Vars), BackendVariable+"="+string(File))
	_, err = s.Set(ctx, name, value)
	return err
}

// Remove deletes the owner's secret, with the earlier values that were kept for undo, and says
// where it was. A repository only loses its right to a value that was shared with it.
func (s Store) Remove(ctx context.Context, name string) (Backend, error) {
	known, err := s.read()
	if err != nil {
		return "", err
	}
	b, found := known.readable(s.Owner, name)
	backend := known.Secrets[b.ID].Backend
	switch {
	case !found:
		return "", diag.UnknownName("secret", name, known.names(s.Owner), "clinectl secret list")
	case s.DryRun:
		return backend, nil
	case b.Shared:
		return backend, s.write(ctx, s.lastingOwners(func(all *owners) {
			delete(all.namesOf(s.Owner), name)
		}))
	}
	return backend, s.deleteValues(ctx, known.index, known.withEarlier(b.ID)...)
}

// withEarlier returns an id, and those of the unused values that it replaced.
func (c contents) withEarlier(id string) []string {
	ids := []string{id}
	bound := c.boundIDs()
	for {
		id = c.Secrets[id].Replaces
		if !c.has(id) || bound[id] > 0 || slices.Contains(ids, id) {
			return ids
		}
		ids = append(ids, id)
	}
}
