package importer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
)

// exportedEntry has the fields of every client's entry. Each client sets some.
type exportedEntry struct {
	Type        string            `json:"type,omitempty" toml:"-"`
	Command     any               `json:"command,omitempty" toml:"command,omitempty"` // a string, or for OpenCode a list
	Args        []string          `json:"args,omitzero" toml:"args,omitempty"`
	Cwd         string            `json:"cwd,omitempty" toml:"cwd,omitempty"`
	Env         map[string]string `json:"env,omitempty" toml:"env,omitempty"`
	Environment map[string]string `json:"environment,omitempty" toml:"-"`
	URL         string            `json:"url,omitempty" toml:"url,omitempty"`
	HTTPURL     string            `json:"httpUrl,omitempty" toml:"-"`
	ServerURL   string            `json:"serverUrl,omitempty" toml:"-"`
	Headers     map[string]string `json:"headers,omitempty" toml:"http_headers,omitempty"`
	Timeout     float64           `json:"timeout,omitempty" toml:"tool_timeout_sec,omitempty"`
	Disabled    bool              `json:"disabled,omitempty" toml:"-"`
	Enabled     *bool             `json:"enabled,omitempty" toml:"enabled,omitempty"`
	AlwaysAllow []string          `json:"alwaysAllow,omitempty" toml:"-"`
	AutoApprove []string          `json:"autoApprove,omitempty" toml:"-"`

	EnvVars    []string          `json:"-" toml:"env_vars,omitempty"`
	EnvHeaders map[string]string `json:"-" toml:"env_http_headers,omitempty"`
	BearerFrom string            `json:"-" toml:"bearer_token_env_var,omitempty"`
}

func (c Client) canDisable() bool {
	return slices.Contains([]Client{windsurf, rooCode, geminiCLI, codex, zed, openCode, cline}, c)
}

func (c Client) canSetFolder() bool {
	return slices.Contains([]Client{vsCode, rooCode, geminiCLI, codex, openCode, cline}, c)
}

func (c Client) supports(transport config.Transport) bool {
	if c == claudeDesktop {
		return transport == config.Stdio
	}
	// The clients that take every URL for streamable HTTP have no field with which to choose SSE.
	lacksSSE := c.bareURL == config.StreamableHTTP
	return transport != config.SSE || !lacksSSE
}

func (x *exporter) entry(server config.Server) exportedEntry {
	var entry exportedEntry
	if x.Client == codex {
		server = entry.moveCodexVariables(server)
	}
	server = x.translateVariables(server)
	if server.Type == config.Stdio {
		entry.Command = server.Command
	}
	entry.Args = append(entry.Args, server.Args...) // nil, and so left out, when there are none
	entry.Env = server.Env
	entry.URL = server.URL
	entry.Headers = server.Headers
	if x.canSetFolder() {
		entry.Cwd = server.Cwd
	} else if server.Cwd != "" {
		x.reportUnsupported(server.Name, "its working folder")
	}
	entry.Timeout = x.timeoutOf(server)
	x.reportApproval(server)
	x.setClientFields(&entry, server)
	return entry
}

// timeoutOf returns the server's timeout in the client's unit, or 0 for none.
func (x *exporter) timeoutOf(server config.Server) float64 {
	if x.timeoutUnit == 0 && server.Timeout != 0 && server.Timeout != host.DefaultTimeout {
		x.reportUnsupported(server.Name, fmt.Sprintf("its timeout of %v s", server.Timeout))
	}
	timeout := max(server.Timeout, 0) * x.timeoutUnit
	if x.Client == rooCode || x.Client == codex {
		return timeout
	}
	const roundingError = 1e-6
	return math.Ceil(timeout - roundingError) // the others take whole numbers
}

// setClientFields sets the fields whose names or values differ from client to client.
func (x *exporter) setClientFields(entry *exportedEntry, server config.Server) {
	if server.Disabled && slices.Contains([]Client{codex, zed, openCode}, x.Client) {
		entry.Enabled = new(false)
	}
	switch x.Client {
	case claudeCode, vsCode:
		entry.Type = transportName(server.Type, "http")
	case rooCode:
		entry.Type = transportName(server.Type, "streamable-http")
		entry.Disabled = server.Disabled
		entry.AlwaysAllow = server.AutoApprove
	case cline:
		entry.Type = string(server.Type)
		entry.Disabled = server.Disabled
		entry.AutoApprove = server.AutoApprove
	case windsurf:
		entry.ServerURL = server.URL
		entry.URL = ""
		entry.Disabled = server.Disabled
	case geminiCLI:
		x.setGeminiFields(entry, server)
	case zed:
		if server.Type == config.Stdio && entry.Args == nil {
			entry.Args = []string{} // Zed requires the field
		}
	case openCode:
		setOpenCodeFields(entry, server)
	}
}

// transportName returns a transport's name, given the client's word for streamable HTTP.
func transportName(transport config.Transport, streamable string) string {
	if transport == config.StreamableHTTP {
		return streamable
	}
	return string(transport)
}

func (x *exporter) setGeminiFields(entry *exportedEntry, server config.Server) {
	switch server.Type {
	case config.StreamableHTTP:
		entry.HTTPURL = server.URL // older versions read this too
		entry.URL = ""
	case config.SSE:
		entry.Type = string(config.SSE)
	}
	if server.Disabled {
		x.excluded = append(x.excluded, server.Name)
	}
}

func setOpenCodeFields(entry *exportedEntry, server config.Server) {
	if server.Type != config.Stdio {
		entry.Type = "remote"
		return
	}
	entry.Type = "local"
	entry.Command = append([]string{server.Command}, server.Args...)
	entry.Args = nil
	entry.Environment = server.Env
	entry.Env = nil
}

// moveCodexVariables moves references to variables out of the server and into the entry.
// Codex expands no reference, but it has fields that take a variable's name.
func (entry *exportedEntry) moveCodexVariables(server config.Server) config.Server {
	server = server.Clone()
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if server.Env[name] == envVariable(name) {
			entry.EnvVars = append(entry.EnvVars, name)
			delete(server.Env, name)
		}
	}
	for header, value := range server.Headers {
		found := envReference().FindStringSubmatch(value)
		if found == nil {
			continue
		}
		reference := found[0]
		name := found[1]
		switch {
		case value == reference:
			entry.EnvHeaders = put(entry.EnvHeaders, header, name)
		case value == "Bearer "+reference && strings.EqualFold(header, "Authorization"):
			entry.BearerFrom = name
		default:
			continue
		}
		delete(server.Headers, header)
	}
	return server
}
