package secrets

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Owner says on whose behalf a secret is stored or read. Its text is a stored format.
//
// Each repository has names of its own, so two of them can both have a secret named db.URL. The
// person's global servers share one set of names, in which each secret lists the servers it is for.
type Owner string

// Person is the owner behind what the person runs by hand. It may read the secret of any global
// server, and of no repository. The zero Owner means the same.
const Person Owner = "user"

const (
	serverPrefix     = "server:"
	repositoryPrefix = "repository:"
)

// OfServer returns the owner that stands for one global server.
func OfServer(name string) Owner { return Owner(serverPrefix + name) }

// OfRepository returns the owner that stands for all the servers of one repository.
func OfRepository(id string) Owner { return Owner(repositoryPrefix + id) }

// Server returns the name of the global server, or "" for any other owner.
func (o Owner) Server() string { return o.after(serverPrefix) }

// Repository returns the id of the repository, or "" for any other owner.
func (o Owner) Repository() string { return o.after(repositoryPrefix) }

func (o Owner) after(prefix string) string {
	rest, found := strings.CutPrefix(string(o), prefix)
	if !found {
		return ""
	}
	return rest
}

const ownersVersion = 1

// owners is the stored format that says which value each owner's names stand for. It holds no
// value, so the history can keep copies of it, and undo can point a name at its earlier value.
type owners struct {
	Version      int                           `json:"version"`
	User         map[string]binding            `json:"user,omitempty"`
	Repositories map[string]map[string]binding `json:"repositories,omitempty"`
}

// binding ties a name to a value. It outlives the value, so that undo finds it as it left it.
type binding struct {
	ID      string   `json:"id"`                // the value's key in the index
	Servers []string `json:"servers,omitempty"` // the global servers that get it
	General bool     `json:"general,omitempty"` // it was stored for no particular server
	Shared  bool     `json:"shared,omitempty"`  // the person's value, which a repository may read
	Login   bool     `json:"login,omitempty"`   // no ${secret:NAME} can stand for it
}

// allows reports whether an owner in whose names the binding stands may read it.
func (b binding) allows(owner Owner) bool {
	server := owner.Server()
	return server == "" || b.isUnclaimed() || slices.Contains(b.Servers, server)
}

func (b binding) isUnclaimed() bool { return b.General && len(b.Servers) == 0 }

// withServer returns the binding with the owner among its servers, if the owner is a global server.
func (b binding) withServer(owner Owner) binding {
	server := owner.Server()
	if server != "" && !slices.Contains(b.Servers, server) {
		b.Servers = append(slices.Clone(b.Servers), server)
	}
	return b
}

func (b binding) withoutServer(owner Owner) binding {
	b.Servers = slices.DeleteFunc(slices.Clone(b.Servers), func(server string) bool {
		return server == owner.Server()
	})
	return b
}

// namesOf returns the names in which an owner looks its secrets up.
func (o *owners) namesOf(owner Owner) map[string]binding {
	if id := owner.Repository(); id != "" {
		return o.Repositories[id]
	}
	return o.User
}

func (o *owners) bind(owner Owner, name string, b binding) {
	id := owner.Repository()
	if id == "" {
		o.User[name] = b
		return
	}
	if o.Repositories[id] == nil {
		o.Repositories[id] = map[string]binding{}
	}
	o.Repositories[id][name] = b
}

// boundIDs returns how many names stand for each value.
func (o *owners) boundIDs() map[string]int {
	counts := map[string]int{}
	for _, b := range o.User {
		counts[b.ID]++
	}
	for _, names := range o.Repositories {
		for _, b := range names {
			counts[b.ID]++
		}
	}
	return counts
}

func (s Store) ownersPath() string { return filepath.Join(s.Env.StateDir(), "secret-owners.json") }

func (s Store) readOwners() (*owners, error) {
	data, err := platform.ReadFile(s.ownersPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.ReadError(s.ownersPath(), err)
	}
	return s.parseOwners(data)
}

func (s Store) parseOwners(data []byte) (*owners, error) {
	if err := fileversion.Check(s.ownersPath(), data, ownersVersion); err != nil {
		return nil, err
	}
	parsed := &owners{Version: ownersVersion}
	var err error
	if data != nil {
		err = json.Unmarshal(bom.Trim(data), parsed)
	}
	if err != nil {
		return nil, diag.Fail("cannot read %s, which says whose each secret is: %w", s.ownersPath(), err).
			WithHint("repair it; or move it away, and give each secret again with: clinectl secret set NAME; "+
				"the values are still in the keychain or in %s", s.Path())
	}
	if parsed.User == nil {
		parsed.User = map[string]binding{}
	}
	if parsed.Repositories == nil {
		parsed.Repositories = map[string]map[string]binding{}
	}
	return parsed, nil
}

// ownersEdit turns a change of the owners into an edit of their file.
func (s Store) ownersEdit(change func(*owners)) func([]byte) ([]byte, error) {
	return func(old []byte) ([]byte, error) {
		parsed, err := s.parseOwners(old)
		if err != nil {
			return nil, err
		}
		change(parsed)
		if old == nil && len(parsed.User)+len(parsed.Repositories) == 0 {
			return nil, nil
		}
		data, err := json.MarshalIndent(parsed, "", "  ")
		return append(data, '\n'), err
	}
}

// undoableOwners plans a change of the owners that undo takes back.
func (s Store) undoableOwners(change func(*owners)) store.Change {
	return store.EditState(s.ownersPath(), s.ownersEdit(change))
}

// lastingOwners plans a change of the owners that leaves no step in the history.
func (s Store) lastingOwners(change func(*owners)) store.Change {
	return store.EditSecret(s.ownersPath(), s.ownersEdit(change))
}
