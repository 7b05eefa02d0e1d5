package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/draft"
)

// Customize lays what the command line gives over a listing's draft. A variable that is named as an input
// fills it, wherever it stands; other variables, and headers, are added or replace the listing's.
func Customize(d draft.Draft, given config.Server) draft.Draft {
	values, added := map[string]string{}, map[string]string{}
	for name, value := range given.Env {
		if d.Has(name) {
			values[name] = value
		} else {
			added[name] = value
		}
	}
	d = d.With(values)
	server := &d.Server
	if server.Command == docker && len(server.Args) > 0 && server.Args[0] == "run" {
		// A container gets only the variables that its command line names.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(added))) {
			if !slices.Contains(server.Args, name) {
				server.Args = slices.Insert(server.Args, 1, "-e", name)
			}
		}
	}
	server.Env = merge(server.Env, added, func(a, b string) bool { return a == b })
	server.Headers = merge(server.Headers, given.Headers, strings.EqualFold)
	server.Name, server.Cwd, server.Timeout = cmp.Or(given.Name, server.Name), given.Cwd, given.Timeout
	// A header that was given whole has taken its inputs with it.
	d.Inputs = slices.DeleteFunc(d.Inputs, func(in draft.Input) bool {
		used := false
		server.MapText(func(text string) string {
			used = used || strings.Contains(text, in.Marker())
			return text
		})
		return !used
	})
	return d
}

func merge(listed, given map[string]string, same func(a, b string) bool) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, listed)
	for name, value := range given {
		maps.DeleteFunc(merged, func(other, _ string) bool { return same(name, other) })
		merged[name] = value
	}
	return merged
}

// Flag returns the flag of mcp add that gives an input of the draft its value.
func Flag(d draft.Draft, in draft.Input) string {
	switch {
	case d.Server.Headers[in.ID] == in.Marker():
		return "--header '" + in.ID + ": VALUE'"
	case in.Secret:
		return "-e " + in.ID + "=VALUE (or --secret " + in.ID + ")"
	}
	return "-e " + in.ID + "=VALUE"
}
