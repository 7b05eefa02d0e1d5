package secrets

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/redact"
)

// Extract replaces the credentials that a server holds in the clear with references. It returns the
// new server and the values to store, by name. No name is among taken, so no stored secret is overwritten.
func Extract(server config.Server, taken ...string) (config.Server, map[string]string) {
	taken, values := slices.Clone(taken), map[string]string{}
	return extractor(func(key, credential string) string {
		name := SuggestName(server.Name, key, taken...)
		taken = append(taken, name)
		values[name] = credential
		return Reference(name)
	}).extract(server), values
}

// UnnamedKey ends the name of a secret that no variable or header names.
const UnnamedKey = "secret"

// Extract moves the credentials that a server holds in the clear into the batch, and returns the server with
// references in their place. Known are values that only the person or a listing calls secret.
func (b *Batch) Extract(ctx context.Context, server config.Server, known redact.Known) config.Server {
	x := extractor(func(key, credential string) string { return b.Add(ctx, server.Name, key, credential) })
	moved := x.extract(server)
	for _, pairs := range []map[string]string{moved.Env, moved.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if scheme, value := redact.SplitScheme(pairs[key]); slices.Contains(known, value) {
				pairs[key] = scheme + x.move(key, value)
			}
		}
	}
	// The rest stand in an argument, in the URL, or amid other text.
	for _, value := range known {
		moved = moved.MapText(func(text string) string {
			return replaceWord(text, value, func() string { return x.move(UnnamedKey, value) })
		})
	}
	return moved
}

// replaceWord replaces value where it stands as a word of its own outside any reference, so that the password "node" leaves "nodejs" alone.
func replaceWord(text, value string, replacement func() string) string {
	if value == "" || !strings.Contains(text, value) {
		return text
	}
	pattern := regexp.MustCompile(`\$\{[^}]*\}|(^|[=:/ ])` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[&@/ ])`)
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "${") {
			return match
		}
		return strings.Replace(match, value, replacement(), 1)
	})
}

// extractor takes a credential, found under key, and returns the reference that stands for it.
type extractor func(key, credential string) string

func (x extractor) extract(server config.Server) config.Server {
	moved := server.Clone()
	for _, pairs := range []map[string]string{moved.Env, moved.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			pairs[key] = x.pair(key, pairs[key])
		}
	}
	masked := redact.Args(server.Args)
	for i, arg := range server.Args {
		key := redact.ArgName(server.Args[:i], arg)
		value := arg
		if end := strings.IndexAny(arg, "=:"); end > 0 && !redact.IsSecretName(key) && redact.IsSecretName(arg[:end]) {
			key = arg[:end]
			value = strings.TrimSpace(arg[end+1:])
		}
		if redact.IsCredential(key, value) {
			moved.Args[i] = x.parts(cmp.Or(key, "argument"), arg, masked[i])
		}
	}
	moved.URL = x.parts("url", server.URL, redact.Text(server.URL))
	return moved
}

// pair moves the whole value of a variable or header, but for a scheme such as "Bearer".
func (x extractor) pair(key, value string) string {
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
func (x extractor) parts(key, text, masked string) string {
	shown := strings.Split(masked, redact.Mask)
	hidden := redact.Hidden(text, masked)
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

func (x extractor) move(key, credential string) string {
	// A stored value is used as it is, so a reference inside it would stop working.
	if credential == "" || holdsReference(credential) {
		return credential
	}
	return x(key, credential)
}

func holdsReference(text string) bool { return strings.Contains(text, "${") }
