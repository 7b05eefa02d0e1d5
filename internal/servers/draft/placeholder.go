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

// FindPlaceholders turns the text that a README means to be replaced, such as <token> or
// YOUR_API_KEY, into inputs.
func (d *Draft) FindPlaceholders() {
	server := d.Server.Clone()
	for i, arg := range d.Server.Args {
		server.Args[i] = d.markArgument(d.Server.Args[:i], arg)
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = d.blanks(name, values[name])
		}
	}
	server.Command = d.blanks("command", server.Command)
	server.Cwd = d.blanks("cwd", server.Cwd)
	server.URL = d.blanks("url", server.URL)
	d.Server = server
}

// markArgument is blanks for an argument, whose label is the option that it belongs to.
func (d *Draft) markArgument(earlier []string, arg string) string {
	name, value, isPair := strings.Cut(arg, "=")
	if isPair && !strings.ContainsAny(name, " /<") {
		return name + "=" + d.blanks(strings.TrimLeft(name, "-"), value)
	}
	label := redact.ArgName(earlier, arg)
	if !redact.IsSecretName(label) {
		label = "" // the option before it may take no value, as in "-y <package>"
	}
	return d.blanks(strings.TrimLeft(label, "-"), arg)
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

// placeholder returns the marker of the input that replaces text. Without an id it makes one.
func (d *Draft) placeholder(id, label, text string) string {
	// A listing may ask for ACME_API_KEY, and call it YOUR_API_KEY in its command.
	if ending, ok := strings.CutPrefix(text, "YOUR"); ok {
		for _, in := range d.Inputs {
			if in.Required && in.Original == "" && strings.HasSuffix(in.ID, ending) {
				return in.Marker()
			}
		}
	}
	fromText := strings.Trim(notInName().ReplaceAllString(text, "-"), "-")
	return d.Need(Input{
		ID:          d.freeID(cmp.Or(id, fromText, "value"), text),
		Description: "replaces " + text,
		Secret:      redact.IsSecretName(label) || redact.IsSecretName(text),
		Required:    true,
		Original:    text,
	})
}

// freeID numbers an ID while an input for another placeholder has it.
func (d *Draft) freeID(wanted, placeholder string) string {
	id := wanted
	for n := 2; d.Has(id) && d.Inputs[d.index(id)].Original != placeholder; n++ {
		id = wanted + "-" + strconv.Itoa(n)
	}
	return id
}
