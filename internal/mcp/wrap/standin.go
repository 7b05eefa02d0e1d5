package wrap

import (
	"encoding/json"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
)

// standInVariable holds a StandIn in its entry's env.
const standInVariable = "CLINECTL_ROUTE"

// StandIn is an entry of Cline's shared file that leads an editor to the server of this name in its
// window's project. It starts "clinectl mcp route". Its JSON is a stored format.
type StandIn struct {
	Version  int    `json:"version"`
	Name     string `json:"name"`
	Home     string `json:"home"`     // clinectl's state folder
	Sessions string `json:"sessions"` // where Cline records its tasks
	// Repository is the id of the one repository whose server it leads to.
	// Without it, as the first release wrote them, it leads to that name in any project.
	Repository string `json:"repository,omitempty"`
	// EntryName is the name of the entry in Cline's file, if that is not Name.
	EntryName string `json:"entry,omitempty"`
}

func routeArgs() []string { return []string{"mcp", "route"} }

// IsStandIn reports whether an entry is one.
func IsStandIn(entry config.Entry) bool {
	if !strings.Contains(entry.Value.Raw, standInVariable) {
		return false
	}
	server := entry.Server()
	return server.Env[standInVariable] != "" && slices.Equal(server.Args, routeArgs())
}

// Entry returns the stand-in as Cline's file holds it. An extension hands it the forwarded variables.
func (s StandIn) Entry(program string, forwarded []string) config.Server {
	s.Version = version
	data, _ := json.Marshal(s) // strings always encode
	text, _ := escapeDollars(string(data))
	variables := map[string]string{standInVariable: text}
	forward(variables, forwarded...)
	return config.Server{Name: s.Name, Type: config.Stdio, Command: program, Args: routeArgs(), Env: variables}
}

// OwnStandIn returns the stand-in that started this process.
func OwnStandIn(lookup config.Lookup) (StandIn, error) {
	var s StandIn
	text, _ := lookup(standInVariable)
	if json.Unmarshal([]byte(text), &s) != nil || s.Version != version || s.Home == "" {
		return s, diag.Usage("Cline starts this command, with a description in %s that is missing or damaged", standInVariable).
			WithHint("repair the entry with: clinectl doctor --fix")
	}
	return s, nil
}
