package draft

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"clinectl/internal/lazy"
	"clinectl/internal/redact"
)

var (
	embedded  = lazy.Pattern(`<[A-Za-z][\w .-]*>|\bYOUR_[A-Z0-9_]+\b|^/(?:absolute/)?path/to/.+`)
	notInName = lazy.Pattern(`[^A-Za-z0-9_]+`)
)

// FindPlaceholders turns the text that a README means to be replaced, such as <token> or YOUR_API_KEY, into inputs.
func (d *Draft) FindPlaceholders() {
	server := d.Server.Clone()
	for i, arg := range server.Args {
		label, prefix := redact.ArgName(d.Server.Args[:i], arg), ""
		if name, _, found := strings.Cut(arg, "="); found && !strings.ContainsAny(name, " /<") {
			label, prefix = name, name+"="
		} else if !redact.IsSecretName(label) {
			label = "" // the flag before may take no value, as in "-y <package>"
		}
		server.Args[i] = prefix + d.blanks(strings.TrimLeft(label, "-"), arg[len(prefix):])
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = d.blanks(name, values[name])
		}
	}
	server.Command, server.Cwd, server.URL = d.blanks("command", server.Command), d.blanks("cwd", server.Cwd), d.blanks("url", server.URL)
	d.Server = server
}

// blanks marks the placeholders in one value. A value that is all placeholder takes the label as its ID.
func (d *Draft) blanks(label, value string) string {
	scheme, rest := redact.SplitScheme(value)
	if redact.IsPlaceholder(value) {
		return scheme + d.placeholder(label, label, rest)
	}
	return embedded().ReplaceAllStringFunc(value, func(text string) string {
		if text == rest {
			return d.placeholder(label, label, text)
		}
		return d.placeholder("", label, text)
	})
}

func (d *Draft) placeholder(id, label, text string) string {
	// A listing may ask for ACME_API_KEY, and call it YOUR_API_KEY in its command.
	if meaning, ok := strings.CutPrefix(text, "YOUR"); ok {
		if i := slices.IndexFunc(d.Inputs, func(in Input) bool {
			return in.Required && in.Original == "" && strings.HasSuffix(in.ID, meaning)
		}); i >= 0 {
			return d.Inputs[i].Marker()
		}
	}
	base := cmp.Or(id, strings.Trim(notInName().ReplaceAllString(text, "-"), "-"), "value")
	id = base
	for n := 2; d.Has(id) && d.Inputs[d.index(id)].Original != text; n++ {
		id = base + "-" + strconv.Itoa(n)
	}
	secret := redact.IsSecretName(label) || redact.IsSecretName(text)
	return d.Need(Input{ID: id, Description: "replaces " + text, Secret: secret, Required: true, Original: text})
}
