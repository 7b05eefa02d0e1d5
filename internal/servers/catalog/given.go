package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/servers/draft"
)

// Customize lays what the command line gives over a listing's draft. A variable that is named like
// an input fills it, wherever it stands. Other variables, and headers, are added or replace the
// listing's.
func Customize(d draft.Draft, given config.Server) draft.Draft {
	values := map[string]string{}
	added := map[string]string{}
	for name, value := range given.Env {
		if id := strings.TrimLeft(name, "-"); d.Has(id) {
			values[id] = value
		} else {
			added[name] = value
		}
	}
	d = d.With(values)
	server := &d.Server
	addVariables(server, added)
	for name, value := range given.Headers {
		server.SetHeader(name, value)
	}
	server.Name = cmp.Or(given.Name, server.Name)
	server.Cwd = cmp.Or(given.Cwd, server.Cwd)
	server.Timeout = cmp.Or(given.Timeout, server.Timeout)
	// A header that was given whole has taken its inputs with it.
	d.Inputs = slices.DeleteFunc(d.Inputs, func(in draft.Input) bool { return !holds(*server, in.Marker()) })
	return d
}

func addVariables(server *config.Server, variables map[string]string) {
	if line := server.Launch(); line.Engine && !line.ViaCmd {
		// A container gets only the variables that its command line names.
		var options []string
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if !line.PassesIn(name) && !launcher.IsEngineVariable(name) {
				options = append(options, "-e", name)
			}
		}
		server.Args = slices.Insert(server.Args, line.OptionsAt, options...)
	}
	for name, value := range variables {
		if server.Type != config.Stdio && strings.HasPrefix(value, "${secret:") {
			server.SetHeader(name, value) // as --secret does for any URL
		} else {
			server.SetEnv(name, value)
		}
	}
}

// holds reports whether any of a server's values contains the text.
func holds(server config.Server, text string) bool {
	found := false
	server.MapText(func(value string) string {
		found = found || strings.Contains(value, text)
		return value
	})
	return found
}

// Flag returns the flag of mcp add that gives an input of the draft its value.
func Flag(d draft.Draft, in draft.Input) string {
	if d.Server.Headers[in.ID] == in.Marker() {
		return "--header " + diag.Shell(in.ID+": VALUE")
	}
	if in.Switch != "" {
		return "-e " + diag.Shell(in.ID+"=true")
	}
	return "-e " + diag.Shell(in.ID+"=VALUE")
}
