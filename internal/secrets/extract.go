package secrets

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/redact"
)

// Extract replaces the credentials that a server holds in the clear with references. It returns the
// new server and the values to store, by name. No name is among taken, so no stored secret is overwritten.
func Extract(server config.Server, taken ...string) (config.Server, map[string]string) {
	x := extractor{server: server.Name, taken: slices.Clone(taken), values: map[string]string{}}
	moved := server.Clone()
	for _, pairs := range []map[string]string{moved.Env, moved.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			pairs[key] = x.pair(key, pairs[key])
		}
	}
	masked := redact.Args(server.Args)
	for i, arg := range server.Args {
		key, value := redact.ArgName(server.Args[max(i-1, 0)], arg), arg
		if end := strings.IndexAny(arg, "=:"); end > 0 && !redact.IsSecretName(key) && redact.IsSecretName(arg[:end]) {
			key, value = arg[:end], strings.TrimSpace(arg[end+1:])
		}
		if redact.IsCredential(key, value) {
			moved.Args[i] = x.parts(cmp.Or(key, "argument"), arg, masked[i])
		}
	}
	moved.URL = x.parts("url", server.URL, redact.Text(server.URL))
	return moved, x.values
}

type extractor struct {
	server string
	taken  []string
	values map[string]string
}

// pair moves the whole value of a variable or header, but for a scheme such as "Bearer".
func (x *extractor) pair(key, value string) string {
	switch {
	case !redact.IsCredential(key, value):
		return value
	case holdsReference(value):
		return x.parts(key, value, redact.Text(value))
	}
	scheme, credential := redact.SplitScheme(value)
	return scheme + x.move(key, credential)
}

// parts moves what masked hides of text.
func (x *extractor) parts(key, text, masked string) string {
	shown, hidden := strings.Split(masked, redact.Mask), redact.Hidden(text, masked)
	fill := func(each func(credential string) string) string {
		var filled strings.Builder
		filled.WriteString(shown[0])
		for i, credential := range hidden {
			filled.WriteString(each(credential) + shown[i+1])
		}
		return filled.String()
	}
	if fill(func(credential string) string { return credential }) != text { // masking kept line ends, so the parts cannot be told apart
		return x.move(key, text)
	}
	return fill(func(credential string) string { return x.move(key, credential) })
}

func (x *extractor) move(key, credential string) string {
	// A stored value is used as it is, so a reference inside it would stop working.
	if credential == "" || holdsReference(credential) {
		return credential
	}
	name := SuggestName(x.server, key, x.taken...)
	x.taken, x.values[name] = append(x.taken, name), credential
	return Reference(name)
}

func holdsReference(text string) bool { return strings.Contains(text, "${") }
