package wrap

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
)

// standInVariable holds a StandIn in its entry's env.
const standInVariable = "CLINECTL_ROUTE"

// StandIn describes an entry of Cline's shared file that leads an editor to a server of one
// repository, in the windows on that repository. It starts "clinectl mcp route".
// Its JSON is a stored format.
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
	// Wrote is what clinectl last gave the entry, so any difference was made in an editor's panel.
	Wrote Panel `json:"wrote,omitzero"`
}

func routeArgs() []string { return []string{"mcp", "route"} }

// IsStandIn reports whether an entry is one, also if its command has been damaged.
func IsStandIn(entry config.Entry) bool {
	if !strings.Contains(entry.Value.Raw, standInVariable) {
		return false
	}
	server := entry.Server()
	return server.Env[standInVariable] != "" && server.Env[Variable] == ""
}

// ReadStandIn returns the description of an entry, if it is a stand-in whose description can be read.
func ReadStandIn(entry config.Entry) (StandIn, bool) {
	if !IsStandIn(entry) {
		return StandIn{}, false
	}
	return decodeStandIn(entry.Server().Env[standInVariable])
}

func decodeStandIn(text string) (s StandIn, isValid bool) {
	err := json.Unmarshal([]byte(text), &s)
	return s, err == nil && s.Version == version && s.Home != ""
}

func (s StandIn) encode() string {
	s.Version = version
	data, _ := json.Marshal(s) // strings and finite numbers always encode
	text, _ := escapeDollars(string(data))
	return text
}

// Entry returns the stand-in as Cline's file holds it. An extension hands it the forwarded variables.
func (s StandIn) Entry(program string, forwarded []string) config.Server {
	entry := config.Server{Name: cmp.Or(s.EntryName, s.Name), Type: config.Stdio, Command: program, Args: routeArgs()}
	s.Describe(&entry)
	forward(entry.Env, forwarded...)
	return entry
}

// Describe puts the description into an entry. One that starts the proxy then has no tools in the
// windows of a project that has switched it off.
func (s StandIn) Describe(entry *config.Server) {
	entry.Env = maps.Clone(entry.Env)
	if entry.Env == nil {
		entry.Env = map[string]string{}
	}
	entry.Env[standInVariable] = s.encode()
}

// Undescribe takes the description out of an entry.
func Undescribe(entry *config.Server) {
	entry.Env = maps.Clone(entry.Env)
	delete(entry.Env, standInVariable)
}

// OwnStandIn returns the stand-in that started this process.
func OwnStandIn(lookup config.Lookup) (StandIn, error) {
	text, _ := lookup(standInVariable)
	s, isValid := decodeStandIn(text)
	if !isValid {
		return s, diag.Usage("Cline starts this command, with a description in %s that is missing or damaged", standInVariable).
			WithHint("repair the entry with: clinectl doctor --fix")
	}
	return s, nil
}
