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

// Decode reads an entry. If the description of a wrapped one is damaged, it comes back as the plain entry that Cline sees.
func Decode(stored config.Entry) (Entry, error) {
	spec, wrapped, err := wrap.Read(stored.Server())
	return Entry{Server: spec.Server, Login: stored.Login(), Wrapped: wrapped && err == nil, Proxy: spec.Options}, err
}

// IsLoggedIn reports whether the entry has an OAuth login, in Cline's keeping or the proxy's.
func (e Entry) IsLoggedIn() bool { return e.Login.HasTokens() || e.Proxy.Login != "" }

// Entry decodes the first entry of this name.
func (files Files) Entry(name string) (Entry, error) {
	stored, err := files.Find(name)
	if err != nil {
		return Entry{}, err
	}
	return Decode(stored)
}

// Update rewrites what change alters in the named entry, wrapping or unwrapping it as needed, and keeps every other byte.
// Change must replace a slice of the proxy's options rather than edit it. A name that is not there changes nothing.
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
	data, err = wrap.Update(env, data, name, func(server *config.Server) error {
		*server = after.Server
		return nil
	})
	if err == nil && before.Wrapped && !after.Wrapped {
		data, err = wrap.Unwrap(data, name)
	}
	if !before.SharesLogin(after.Server) && after.Proxy.Login == before.Proxy.Login {
		before.Proxy.Login = ""
		after.Proxy.Login = "" // wrap.Update has dropped it
	}
	if err == nil && after.Login != before.Login {
		data, err = config.SetLogin(data, name, after.Login)
	}
	if err == nil && after.Wrapped && (!before.Wrapped || !reflect.DeepEqual(before.Proxy, after.Proxy)) {
		data, err = wrap.Wrap(env, data, name, func(options *wrap.Options) { *options = after.Proxy })
	}
	return data, err
}

// OwnEntry completes the description that a proxy was started with from the entry that holds it, if that can be found.
func OwnEntry(env platform.Env, spec wrap.Spec) wrap.Spec {
	description := env.Get(wrap.Variable)
	for _, file := range env.LiveFiles() {
		data, _ := platform.ReadFile(file.Path)
		doc, err := config.Parse(data)
		for i := 0; err == nil && i < len(doc.Entries); i++ {
			if !strings.Contains(doc.Entries[i].Value.Raw, wrap.Variable) {
				continue
			}
			if outer := doc.Entries[i].Server(); strings.TrimSpace(outer.Env[wrap.Variable]) == description &&
				holdsVariables(env, outer.Env) {
				return spec.StartedBy(outer)
			}
		}
	}
	return spec
}

// holdsVariables reports whether a process could have been started with these variables.
func holdsVariables(env platform.Env, variables map[string]string) bool {
	for name, value := range variables {
		if env.Get(name) != strings.TrimSpace(value) && !strings.Contains(value, "${") {
			return false
		}
	}
	return true
}
