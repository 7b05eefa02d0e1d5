package wrap

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// Resolved is a server that is ready to start or dial.
type Resolved struct {
	Server  config.Server // with its references resolved
	Environ []string      // the whole environment of a stdio server

	Secrets       []string          // the stored values that went into it
	SecretsByName map[string]string // the same values
	Variables     map[string]string // the variables that went into it
	Unset         []string          // variables whose references stay as written, as they do in Cline
}

// Resolve replaces the references in spec, and in the variables that its server would inherit from env.
// Even beside an error it returns the stored values that it could read, so that they can be masked.
func Resolve(ctx context.Context, env platform.Env, spec Spec) (Resolved, error) {
	server := spec.Server.Clone()
	inherited := slices.DeleteFunc(slices.Clone(env.Vars), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return isOwnVariable(name)
	})
	if server.Type == config.Stdio {
		server.Env = withReferringVariables(server.Env, inherited)
	}
	stored, err := readSecrets(ctx, env, spec, referenceNames(server, secretKind))
	resolved := Resolved{
		Secrets:       slices.Collect(maps.Values(stored)),
		SecretsByName: stored,
		Variables:     map[string]string{},
	}
	if err != nil {
		return resolved, err
	}

	valueOf := func(kind, name string) (string, bool) {
		if kind == secretKind {
			return stored[name], true
		}
		return resolved.takeVariable(env, name)
	}
	resolved.Server = server.MapText(func(text string) string { return replaceReferences(text, valueOf) })
	resolved.Server.URL = resolveURL(server.URL, valueOf)
	resolved.Environ = inherited
	for _, name := range slices.Sorted(maps.Keys(resolved.Server.Env)) {
		resolved.Environ = append(resolved.Environ, name+"="+resolved.Server.Env[name])
	}
	return resolved, nil
}

// takeVariable looks a variable up, and notes the outcome.
func (r *Resolved) takeVariable(env platform.Env, name string) (value string, isSet bool) {
	value, isSet = lookup(env, name)
	if isSet {
		r.Variables[name] = value
	} else if !slices.Contains(r.Unset, name) {
		r.Unset = append(r.Unset, name)
	}
	return value, isSet
}

// resolveURL escapes the values that become the URL's user name or password, and no others.
func resolveURL(address string, valueOf func(kind, name string) (string, bool)) string {
	escapedValueOf := func(kind, name string) (string, bool) {
		value, found := valueOf(kind, name)
		return escapeForURL(value), found
	}
	credentials := urlCredentials().FindString(address)
	rest := address[len(credentials):]
	return replaceReferences(credentials, escapedValueOf) + replaceReferences(rest, valueOf)
}

// urlCredentials matches the start of a URL, as far as the end of its user name and password.
var urlCredentials = lazy.Pattern(`^\w+://[^/?#]*@`)

// escapeForURL keeps a password's @ or / from naming another host. A password that is escaped already stays as it is.
func escapeForURL(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.NewReplacer("+", "%20", "%3A", ":").Replace(url.QueryEscape(text))
}

// withReferringVariables adds the inherited variables that hold a reference: those of an entry
// that starts the proxy with the server on its command line.
func withReferringVariables(own map[string]string, inherited []string) map[string]string {
	all := map[string]string{}
	for _, pair := range inherited {
		if name, value, _ := strings.Cut(pair, "="); strings.Contains(value, "${secret:") || strings.Contains(value, "${env:") {
			all[name] = value
		}
	}
	maps.Copy(all, own)
	return all
}

// lookup finds a variable of Cline's. The CLI passes its whole environment; an extension expands the forwarded reference.
func lookup(env platform.Env, name string) (string, bool) {
	for _, variable := range []string{name, forwardPrefix + name} {
		if value, ok := env.Lookup(variable); ok && value != envReference(name) {
			return value, true
		}
	}
	return "", false
}

// OwnerOf returns whose secrets and login a server gets. It sees through a wrapped entry.
// One without a name has been typed on a command line.
func OwnerOf(server config.Server) secrets.Owner {
	server = Inner(server)
	switch {
	case server.Owner != "":
		return secrets.Owner(server.Owner)
	case server.Name == "":
		return secrets.Person
	}
	return secrets.OfServer(server.Name)
}

// SecretStore returns the secrets of a spec's owner, for a process started by Cline.
func SecretStore(env platform.Env, spec Spec) secrets.Store {
	if spec.Home != "" {
		env.Vars = append(slices.Clip(env.Vars), "CLINECTL_HOME="+spec.Home)
	}
	return secrets.Store{
		Env:       env,
		Owner:     OwnerOf(spec.Server),
		EditorBus: env.Get(forwardPrefix + secrets.BusVariable),
	}
}

// readSecrets returns the values that it could read, by name, and an error if those are not all.
func readSecrets(ctx context.Context, env platform.Env, spec Spec, names []string) (map[string]string, error) {
	unsaved := map[string]string{}
	var inStore []string
	for _, name := range names {
		if value, isUnsaved := UnsavedSecret(env, name); isUnsaved {
			unsaved[name] = value
		} else {
			inStore = append(inStore, name)
		}
	}
	values, err := SecretStore(env, spec).Resolve(ctx, inStore)
	maps.Copy(values, unsaved)
	return values, err
}
