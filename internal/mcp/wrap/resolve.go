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

// Launch is a server that is ready to start or dial.
type Launch struct {
	Server  config.Server // with its references resolved
	Environ []string      // the whole environment of a stdio server
	Secrets []string      // the stored values that went into it
	Unset   []string      // variables whose references stay as written, as they do in Cline
}

// Resolve replaces the references in spec, and in the variables that its server would inherit from env.
func Resolve(ctx context.Context, env platform.Env, spec Spec) (Launch, error) {
	var launch Launch
	server := spec.Server.Clone()
	inherited := slices.DeleteFunc(slices.Clone(env.Vars), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return isOwnVariable(name)
	})
	if server.Type == config.Stdio {
		server.Env = withReferringVariables(server.Env, inherited)
	}
	values, err := readSecrets(ctx, env, spec.Home, referenceNames(server, secretKind))
	if err != nil {
		return Launch{}, err
	}
	launch.Secrets = slices.Collect(maps.Values(values))
	value := func(kind, name string) (string, bool) {
		if kind == secretKind {
			return values[name], true
		}
		value, ok := lookup(env, name)
		if !ok && !slices.Contains(launch.Unset, name) {
			launch.Unset = append(launch.Unset, name)
		}
		return value, ok
	}
	launch.Server = server.MapText(func(text string) string { return replaceReferences(text, value) })
	if credentials := urlCredentials().FindString(server.URL); credentials != "" {
		launch.Server.URL = replaceReferences(credentials, func(kind, name string) (string, bool) {
			text, ok := value(kind, name)
			return escapeForURL(text), ok
		}) + replaceReferences(server.URL[len(credentials):], value)
	}
	launch.Environ = inherited
	for _, name := range slices.Sorted(maps.Keys(launch.Server.Env)) {
		launch.Environ = append(launch.Environ, name+"="+launch.Server.Env[name])
	}
	return launch, nil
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

// SecretStore returns the store that holds the secrets of a spec whose Home is home, for a process started by Cline.
func SecretStore(env platform.Env, home string) secrets.Store {
	if home != "" {
		env.Vars = append(slices.Clip(env.Vars), "CLINECTL_HOME="+home)
	}
	return secrets.Store{Env: env, EditorBus: env.Get(forwardPrefix + secrets.BusVariable)}
}

func readSecrets(ctx context.Context, env platform.Env, home string, names []string) (map[string]string, error) {
	store, values := SecretStore(env, home), make(map[string]string, len(names))
	names = slices.DeleteFunc(slices.Clone(names), func(name string) (lent bool) {
		values[name], lent = Lent(env, name)
		return lent
	})
	missing, err := store.Missing(names...)
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		return nil, secrets.NotSet(missing...)
	}
	for _, name := range names {
		if values[name], err = store.Get(ctx, name); err != nil {
			return nil, err
		}
	}
	return values, nil
}
