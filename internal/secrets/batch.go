package secrets

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"clinectl/internal/diag"
)

// Batch is what one command means to do to the secrets. It changes nothing before Commit.
type Batch struct {
	Store Store
	// Users gives, by secret, the servers that refer to it now. It is called at most once, and may be nil.
	Users func() map[string][]string
	// OwnerOf says for whom the secrets of a server are stored. If nil, all servers are global ones.
	OwnerOf func(server string) Owner

	// Values holds, by name, what the command's servers are to get and cannot read from the store yet.
	Values map[string]string
	// ByID holds the new values by the ids that Commit gives them, from before it calls save.
	ByID map[string]string

	claims    map[string][]claim // by name: who gets a new value
	transfers []transfer         // the stored values that get another name or owner
	incoming  map[claimed]bool   // the names that transfers give a value
	isStored  map[string]bool    // the Values that come from transfers
	users     map[string][]string
	named     map[string]bool // the names that Name and Add have made up
	read      func() (contents, error)
}

type claim struct {
	owner Owner
	login bool
}

type claimed struct {
	owner Owner
	name  string
}

// known reads the store once, since a command may ask about thousands of servers.
func (b *Batch) known() (contents, error) {
	if b.read == nil {
		b.read = sync.OnceValues(b.Store.read)
	}
	return b.read()
}

func (b *Batch) ownerOf(server string) Owner {
	if b.OwnerOf == nil {
		return OfServer(server)
	}
	return b.OwnerOf(server)
}

// Put sets the value that a name is to get.
func (b *Batch) Put(name, value string) {
	if b.Values == nil {
		b.Values = map[string]string{}
	}
	b.Values[name] = value
	delete(b.isStored, name)
}

// Claim says who is to get the value that was put under a name, if one was.
// A value that no one claims becomes a general secret of the person's.
func (b *Batch) Claim(owner Owner, name string, isLogin bool) {
	if _, isPut := b.Values[name]; !isPut {
		return
	}
	if b.claims == nil {
		b.claims = map[string][]claim{}
	}
	if wanted := (claim{owner, isLogin}); !slices.Contains(b.claims[name], wanted) {
		b.claims[name] = append(b.claims[name], wanted)
	}
}

// Keep drops all but the named values.
func (b *Batch) Keep(names []string) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	maps.DeleteFunc(b.Values, func(name, _ string) bool { return !wanted[name] })
}

// Missing returns those of names for which ${secret:NAME} has no value for an owner, stored or
// to be stored.
func (b *Batch) Missing(owner Owner, names ...string) ([]string, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return b.Values[name] != "" && !b.isStored[name] || b.incoming[claimed{owner, name}]
	})
	if len(names) == 0 {
		return nil, nil
	}
	known, err := b.known()
	if err != nil {
		return nil, err
	}
	return known.unresolved(owner, names), nil
}

// ExplainMissing returns the error for names that Missing has returned.
func (b *Batch) ExplainMissing(owner Owner, names ...string) *diag.Error {
	known, _ := b.known() // Missing has read it
	return known.explainMissing(owner, names)
}

// IsOthers reports whether a value for this name would replace a login, or the secret of another
// global server.
func (b *Batch) IsOthers(owner Owner, name string) bool {
	known, _ := b.known() // Commit reports a store that cannot be read
	return known.isOthers(owner, name)
}

// Name returns the name under which a server's variable, header or flag is to be stored. It is
// never one that another server uses. Current is the secret that the key refers to now, if any,
// which then gets the new value.
func (b *Batch) Name(server, key, current string) string {
	if current != "" && !b.usedByAnother(current, server) {
		return b.reserve(current, server)
	}
	known, _ := b.known() // Commit reports a store that cannot be read
	return b.firstName(server, key, func(name string) bool {
		// A name that lost characters may have been made for another server, which undo can bring back.
		_, isStored := known.stored(b.ownerOf(server), name)
		return name == server+"."+key || slices.Contains(b.usersOf(name), server) || !isStored
	})
}

// Add gives a credential a name that replaces no other value, and returns the reference to it.
// The same credential gets the same name again, so that a second import changes nothing.
func (b *Batch) Add(ctx context.Context, server, key, value string) string {
	known, _ := b.known() // Commit reports a store that cannot be read
	name := b.firstName(server, key, func(name string) bool {
		if pending, isPending := b.Values[name]; isPending {
			return pending == value
		}
		current, isStored := known.stored(b.ownerOf(server), name)
		if !isStored {
			return true
		}
		stored, err := b.Store.getValue(ctx, known.index, current.ID)
		return err == nil && stored == value
	})
	b.Put(name, value)
	return Reference(name)
}

func (b *Batch) firstName(server, key string, fits func(name string) bool) string {
	base := SuggestName(server, key)
	name := base
	for n := 2; b.usedByAnother(name, server) || !fits(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return b.reserve(name, server)
}

func (b *Batch) reserve(name, server string) string {
	users := b.usersOf(name)
	b.users[strings.ToLower(name)] = append(users, server)
	if b.named == nil {
		b.named = map[string]bool{}
	}
	b.named[name] = true
	return name
}

func (b *Batch) usedByAnother(name, server string) bool {
	known, _ := b.known() // Commit reports a store that cannot be read
	owner := b.ownerOf(server)
	if stored, found := known.stored(owner, name); found && !stored.allows(owner) {
		return true
	}
	return slices.ContainsFunc(b.usersOf(name), func(user string) bool { return user != server })
}

// usersOf ignores case, as the keychain of Windows does.
func (b *Batch) usersOf(name string) []string {
	if b.users == nil {
		b.users = map[string][]string{}
		if b.Users != nil {
			for secret, servers := range b.Users() {
				folded := strings.ToLower(secret)
				b.users[folded] = append(b.users[folded], servers...)
			}
		}
	}
	return b.users[strings.ToLower(name)]
}
