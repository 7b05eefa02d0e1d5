package inventory

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// Server is one server, seen through any wrapping.
type Server struct {
	Name string `json:"name"`
	Transport
	Timeout     float64           `json:"timeout,omitempty"`
	Disabled    bool              `json:"disabled"`
	AutoApprove []string          `json:"autoApprove"`
	OAuth       bool              `json:"oauth"`
	LoggedIn    bool              `json:"loggedIn"`
	LoginEnded  string            `json:"loginEnded,omitempty"` // why only a new login helps
	Scope       servers.Scope     `json:"scope"`
	Active      bool              `json:"active"`         // the model gets it in the working folder
	Cost        *servers.Cost     `json:"cost,omitempty"` // as of when the server was last seen
	Wrapped     bool              `json:"wrapped"`
	Proxy       *wrap.Options     `json:"proxy,omitempty"`
	Live        bool              `json:"live"`              // it is in a live file
	Project     string            `json:"project,omitempty"` // the root of the project that it belongs to
	Sync        project.State     `json:"sync,omitempty"`    // for a server of this project
	Loads       diag.Verdicts     `json:"loads"`
	Files       []string          `json:"files"`
	Differences []live.Difference `json:"differences"`
	Target      string            `json:"-"` // the command line or the URL
}

// Transport is how a server is started or dialled, under the names that Cline uses.
type Transport struct {
	Type    config.Transport  `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
	Cwd     string            `json:"cwd,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitzero"`
}

func newServer(s config.Server, reveal bool) Server {
	if !reveal {
		s = s.Masked()
	}
	server := Server{
		Name: s.Name, Transport: TransportOf(s),
		Timeout: s.Timeout, Disabled: s.Disabled, AutoApprove: diag.List(s.AutoApprove), Target: s.Target(),
	}
	// A script finds the fields of the server's kind even when they are empty.
	switch {
	case s.Type != config.Stdio && server.Headers == nil:
		server.Headers = map[string]string{}
	case s.Type == config.Stdio && server.Env == nil:
		server.Env = map[string]string{}
	}
	if s.Type == config.Stdio {
		server.Args = diag.List(server.Args)
	}
	return server
}

// TransportOf returns how s is started or dialled. What s does not have is left out, as Cline leaves it out.
func TransportOf(s config.Server) Transport {
	t := Transport{Type: s.Type, Command: s.Command, Cwd: s.Cwd, URL: s.URL}
	if len(s.Args) > 0 {
		t.Args = s.Args
	}
	if len(s.Env) > 0 {
		t.Env = s.Env
	}
	if len(s.Headers) > 0 {
		t.Headers = s.Headers
	}
	return t
}

// Launch returns what the server starts or dials.
func (t Transport) Launch() config.Server {
	return config.Server{Type: t.Type, Command: t.Command, Args: t.Args, Env: t.Env, Cwd: t.Cwd, URL: t.URL, Headers: t.Headers}
}

// LoadsSomewhere reports whether any host loads the server.
func (s Server) LoadsSomewhere() bool {
	return slices.Contains(slices.Collect(maps.Values(s.Loads)), diag.Yes)
}
