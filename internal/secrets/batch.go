package secrets

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Batch is the secrets that one command means to store. It names them, and stores none before Commit.
type Batch struct {
	Store Store
	// Users gives, by secret, the servers that refer to it now. It is called at most once, and may be nil.
	Users func() map[string][]string

	Values map[string]string // by name
	users  map[string][]string
	read   func() (index, error)
}

// stored reads the index once, since a command may ask about thousands of servers.
func (b *Batch) stored() (index, error) {
	if b.read == nil {
		b.read = sync.OnceValues(b.Store.readIndex)
	}
	return b.read()
}

// Put sets the value that a name is to get.
func (b *Batch) Put(name, value string) {
	if b.Values == nil {
		b.Values = map[string]string{}
	}
	b.Values[name] = value
}

// Keep drops all but the named values.
func (b *Batch) Keep(names []string) {
	maps.DeleteFunc(b.Values, func(name, _ string) bool { return !slices.Contains(names, name) })
}

// Missing returns those of names that have no value, stored or to be stored.
func (b *Batch) Missing(names ...string) ([]string, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return b.Values[name] != "" })
	if len(names) == 0 {
		return nil, nil
	}
	index, err := b.stored()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(names, index.has), nil
}

// Name returns the name under which a server's variable, header or flag is to be stored. It is never one that another
// server uses. Current is the secret that the key refers to now, if any, which then gets the new value.
func (b *Batch) Name(server, key, current string) string {
	if current != "" && !b.usedByAnother(current, server) {
		return b.reserve(current, server)
	}
	return b.firstName(server, key, func(name string) bool {
		// A name that lost characters may have been made for another server, which undo can bring back.
		return name == server+"."+key || slices.Contains(b.usersOf(name), server) || !b.isStored(name)
	})
}

// Add gives a credential a name that replaces no other value, and returns the reference to it.
// The same credential gets the same name again, so that a second import changes nothing.
func (b *Batch) Add(ctx context.Context, server, key, value string) string {
	name := b.firstName(server, key, func(name string) bool {
		if pending, ok := b.Values[name]; ok || !b.isStored(name) {
			return !ok || pending == value
		}
		index, _ := b.stored() // it has the name, so it was read
		stored, err := b.Store.get(ctx, index, name)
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

func (b *Batch) isStored(name string) bool {
	index, _ := b.stored() // Commit reports a store that cannot be read
	return index.has(name)
}

func (b *Batch) reserve(name, server string) string {
	users := b.usersOf(name)
	b.users[strings.ToLower(name)] = append(users, server)
	return name
}

func (b *Batch) usedByAnother(name, server string) bool {
	return slices.ContainsFunc(b.usersOf(name), func(user string) bool { return user != server })
}

// usersOf ignores case, as the keychain of Windows does.
func (b *Batch) usersOf(name string) []string {
	if b.users == nil {
		b.users = map[string][]string{}
		if b.Users != nil {
			for secret, servers := range b.Users() {
				b.users[strings.ToLower(secret)] = append(b.users[strings.ToLower(secret)], servers...)
			}
		}
	}
	return b.users[strings.ToLower(name)]
}
