// Package draft holds a server that still has blanks in it, as an import or a catalogue listing
// gives one, and fills them.
package draft

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// Draft is a server whose values may hold the markers of its inputs. Fill makes it a server to install.
type Draft struct {
	Server   config.Server
	Login    config.Login // a client for OAuth that was registered beforehand; never tokens
	Project  string       // the folder of the project that the other client keeps it for, if any
	Inputs   []Input
	Findings []diag.Finding // what could not be carried over
}

// Input is a value that only the person can give.
type Input struct {
	ID          string
	Description string
	Default     string
	Choices     []string
	Secret      bool
	Required    bool

	// Original is the placeholder that stays where a required input gets no value.
	// Without one, the marker stays.
	Original string
	// Args is the run of arguments that goes when the input is left out, such as a flag with its value.
	Args []string
	// Switch is the option that stands in the input's place if its value is "true".
	Switch string
}

// Marker returns what stands for the input in a draft's values. The spelling is VS Code's.
func (in Input) Marker() string { return "${input:" + in.ID + "}" }

// Question returns the prompt for the input.
func (in Input) Question() string {
	question := in.ID
	if in.Description != "" {
		question += ": " + in.Description
	}
	if len(in.Choices) > 0 {
		question += " (" + strings.Join(in.Choices, ", ") + ")"
	}
	return question
}

// Check says why the input cannot have this value, if it cannot. An empty value always passes.
func (in Input) Check(value string) error {
	if value != "" && len(in.Choices) > 0 && !slices.Contains(in.Choices, value) {
		return fmt.Errorf("%s is one of: %s", in.ID, strings.Join(in.Choices, ", "))
	}
	return nil
}

// Need records an input, once for each ID, and returns its marker.
func (d *Draft) Need(in Input) string {
	if i := d.index(in.ID); i >= 0 {
		d.Inputs[i].Required = d.Inputs[i].Required || in.Required
	} else {
		d.Inputs = append(d.Inputs, in)
	}
	return in.Marker()
}

// Has reports whether the draft has an input with this ID.
func (d Draft) Has(id string) bool { return d.index(id) >= 0 }

func (d Draft) index(id string) int {
	return slices.IndexFunc(d.Inputs, func(in Input) bool { return in.ID == id })
}

// Missing returns the required inputs that have no default.
func (d Draft) Missing() []Input {
	var missing []Input
	for _, in := range d.Inputs {
		if in.Required && in.Default == "" {
			missing = append(missing, in)
		}
	}
	return missing
}

// Check says why the inputs cannot have these values, by ID, if they cannot.
// A reference to a variable or a secret passes.
func (d Draft) Check(values map[string]string) error {
	for _, in := range d.Inputs {
		if err := in.Check(values[in.ID]); err != nil && !isReference(values[in.ID]) {
			return err
		}
	}
	return nil
}

// Secrets returns those of the values, by ID, that the draft calls secret, to mask them wherever they land.
func (d Draft) Secrets(values map[string]string) redact.Known {
	var known redact.Known
	for _, in := range d.Inputs {
		_, rest := redact.SplitScheme(values[in.ID])
		if in.Secret && rest != "" && !isReference(rest) {
			known = append(known, values[in.ID])
		}
	}
	return known
}

func isReference(value string) bool {
	return strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}")
}

// With returns the draft with the given inputs, by ID, filled in. An empty value leaves out
// the variable, header or arguments that hold the input.
func (d Draft) With(values map[string]string) Draft {
	var open []Input
	var replacements []string
	server := d.Server.Clone()
	for _, in := range d.Inputs {
		value, given := values[in.ID]
		if !given {
			open = append(open, in)
			continue
		}
		value = in.textFor(value)
		if value == "" {
			leaveOut(&server, in)
		}
		replacements = append(replacements, in.Marker(), value)
	}
	d.Server = server.MapText(strings.NewReplacer(replacements...).Replace)
	d.Inputs = open
	return d
}

// textFor returns what stands in the entry for a value of the input.
func (in Input) textFor(value string) string {
	switch {
	case in.Switch == "":
		return value
	case value == "true":
		return in.Switch
	}
	return ""
}

// Fill returns the server with these values, by ID. Of the other inputs, one with a default takes it,
// an optional one is left out, and a required one keeps its placeholder.
func (d Draft) Fill(values map[string]string) config.Server {
	all := make(map[string]string, len(d.Inputs))
	for _, in := range d.Inputs {
		all[in.ID] = in.Default
		if in.Required {
			all[in.ID] = cmp.Or(in.Default, in.Original, in.Marker())
		}
	}
	maps.Copy(all, values)
	return d.With(all).Server
}

func leaveOut(server *config.Server, in Input) {
	for i := 0; len(in.Args) > 0 && i+len(in.Args) <= len(server.Args); i++ {
		if slices.Equal(server.Args[i:i+len(in.Args)], in.Args) {
			server.Args = slices.Delete(server.Args, i, i+len(in.Args))
			break
		}
	}
	holds := func(_, value string) bool { return strings.Contains(value, in.Marker()) }
	server.Args = slices.DeleteFunc(server.Args, func(arg string) bool { return holds("", arg) })
	maps.DeleteFunc(server.Env, holds)
	maps.DeleteFunc(server.Headers, holds)
}

// Fits reports whether some values of the inputs would make the draft start or dial what server does.
func (d Draft) Fits(server config.Server) bool {
	if len(d.Inputs) == 0 {
		return d.Server.SameLaunch(server)
	}
	pattern := regexp.QuoteMeta(launchText(d.Server))
	for _, in := range d.Inputs {
		pattern = strings.ReplaceAll(pattern, regexp.QuoteMeta(in.Marker()), `[^\x00]*`)
	}
	fits, _ := regexp.MatchString("^"+pattern+"$", launchText(server)) // a draft that is not UTF-8 fits nothing
	return fits
}

func launchText(s config.Server) string {
	parts := append([]string{string(s.Type), s.Command, s.Cwd, s.URL}, s.Args...)
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			parts = append(parts, "", name, values[name])
		}
	}
	return strings.Join(parts, "\x00")
}
