package live

import (
	"reflect"
	"strings"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Entry is what an entry of a settings file means, whether or not it runs through the proxy.
type Entry struct {
	config.Server // what is started or dialled in the end

	Login   config.Login
	Wrapped bool
	Proxy   wrap.Options
}

// Decode reads an entry. If the description of a wrapped one is damaged, Decode returns the error
// together with the plain entry that Cline sees.
func Decode(stored config.Entry) (Entry, error) {
	spec, wrapped, err := wrap.Read(stored.Server())
	entry := Entry{
		Server:  spec.Server,
		Login:   stored.Login(),
		Wrapped: wrapped && err == nil,
		Proxy:   spec.Options,
	}
	return entry, err
}

// IsLoggedIn reports whether the entry has an OAuth login, whether Cline or the proxy keeps it.
func (e Entry) IsLoggedIn() bool { return e.Login.HasTokens() || e.Proxy.Login != "" }

// Entry decodes the first entry of this name.
func (files Files) Entry(name string) (Entry, error) {
	stored, err := files.Find(name)
	if err != nil {
		return Entry{}, err
	}
	return Decode(stored)
}

// Update lets change edit the named entry, and writes only what was changed. It wraps or unwraps the
// entry as needed. If there is no such entry, it returns data as it is.
//
// The proxy's options are compared with a shallow copy, so change must replace a slice in them
// rather than edit its items.
func Update(env platform.Env, data []byte, name string, change func(*Entry) error) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	stored, found := doc.Lookup(name)
	if !found {
		return data, nil
	}
	before, err := Decode(stored)
	if err != nil {
		return nil, err
	}
	after := before
	after.Server = before.Clone()
	if err := change(&after); err != nil {
		return nil, err
	}
	return writeChanges(env, data, name, before, after)
}

// writeChanges edits the named entry in data so that it goes from before to after.
func writeChanges(env platform.Env, data []byte, name string, before, after Entry) ([]byte, error) {
	data, err := wrap.Update(env, data, name, func(server *config.Server) error {
		*server = after.Server
		return nil
	})
	if err != nil {
		return data, err
	}
	if before.Wrapped && !after.Wrapped {
		data, err = wrap.Unwrap(data, name)
		if err != nil {
			return data, err
		}
	}
	if after.Login != before.Login {
		data, err = config.SetLogin(data, name, after.Login)
		if err != nil {
			return data, err
		}
	}

	// wrap.Update drops a login that does not fit the changed server, and it must not be put back.
	loginWasDropped := !before.SharesLogin(after.Server) && after.Proxy.Login == before.Proxy.Login
	if loginWasDropped {
		before.Proxy.Login = ""
		after.Proxy.Login = ""
	}
	proxyChanged := !before.Wrapped || !reflect.DeepEqual(before.Proxy, after.Proxy)
	if after.Wrapped && proxyChanged {
		return wrap.Wrap(env, data, name, func(options *wrap.Options) { *options = after.Proxy })
	}
	return data, nil
}

// OwnEntry looks for the entry that started the running proxy, and completes spec from it. Cline
// does not say which entry that is, so it is recognised by its variables. If none fits, OwnEntry
// returns spec as it is.
func OwnEntry(env platform.Env, spec wrap.Spec) wrap.Spec {
	description := env.Get(wrap.Variable)
	for _, file := range env.LiveFiles() {
		data, _ := platform.ReadFile(file.Path) // a file that cannot be read has no entries
		doc, err := config.Parse(data)
		if err != nil {
			continue
		}
		for _, entry := range doc.Entries {
			if !strings.Contains(entry.Value.Raw, wrap.Variable) {
				continue
			}
			outer := entry.Server()
			sameDescription := strings.TrimSpace(outer.Env[wrap.Variable]) == description
			if sameDescription && holdsVariables(env, outer.Env) {
				return spec.StartedBy(outer)
			}
		}
	}
	return spec
}

// holdsVariables reports whether this process could have been started with these variables.
// A value with a reference in it may have been expanded, so it matches anything.
func holdsVariables(env platform.Env, variables map[string]string) bool {
	for name, value := range variables {
		if env.Get(name) != strings.TrimSpace(value) && !strings.Contains(value, "${") {
			return false
		}
	}
	return true
}
