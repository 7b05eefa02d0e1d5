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

// ability is something that only some clients' settings can say.
type ability int

const (
	disable ability = iota
	setFolder
)

func (c Client) can(what ability) bool {
	return slices.Contains(map[ability][]Client{
		disable:   {windsurf, rooCode, geminiCLI, codex, zed, openCode, cline},
		setFolder: {vsCode, rooCode, geminiCLI, codex, openCode, cline},
	}[what], c)
}

func (x *exporter) entry(server config.Server) exportedEntry {
	var entry exportedEntry
	if x.Client == codex {
		server = entry.nameVariables(server)
	}
	server = x.translateVariables(server)
	entry.Args = append(entry.Args, server.Args...) // nil, and so left out, when there are none
	entry.Env, entry.URL, entry.Headers = server.Env, server.URL, server.Headers
	if server.Type == config.Stdio {
		entry.Command = server.Command
	}
	if x.can(setFolder) {
		entry.Cwd = server.Cwd
	} else if server.Cwd != "" {
		x.lacks(server.Name, "its working folder")
	}
	if entry.Timeout = max(server.Timeout, 0) * x.timeout; x.Client != rooCode && x.Client != codex {
		entry.Timeout = math.Ceil(entry.Timeout - 1e-6) // the others take whole numbers
	}
	if x.timeout == 0 && server.Timeout != 0 && server.Timeout != host.DefaultTimeout {
		x.lacks(server.Name, fmt.Sprintf("its timeout of %v s", server.Timeout))
	}
	x.reportApproval(server)
	x.spell(&entry, server)
	return entry
}

// spell sets what each client words in its own way.
func (x *exporter) spell(entry *exportedEntry, server config.Server) {
	transport := func(http string) string {
		if server.Type == config.StreamableHTTP {
			return http
		}
		return string(server.Type)
	}
	if server.Disabled && slices.Contains([]Client{codex, zed, openCode}, x.Client) {
		entry.Enabled = new(false)
	}
	switch x.Client {
	case claudeCode, vsCode:
		entry.Type = transport("http")
	case rooCode:
		entry.Type, entry.Disabled, entry.AlwaysAllow = transport("streamable-http"), server.Disabled, server.AutoApprove
	case cline:
		entry.Type, entry.Disabled, entry.AutoApprove = string(server.Type), server.Disabled, server.AutoApprove
	case windsurf:
		entry.ServerURL, entry.URL, entry.Disabled = entry.URL, "", server.Disabled
	case geminiCLI:
		switch server.Type {
		case config.StreamableHTTP:
			entry.HTTPURL, entry.URL = entry.URL, "" // which older versions read too
		case config.SSE:
			entry.Type = string(config.SSE)
		}
		if server.Disabled {
			x.excluded = append(x.excluded, server.Name)
		}
	case zed:
		if server.Type == config.Stdio && entry.Args == nil {
			entry.Args = []string{} // Zed requires the field
		}
	case openCode:
		entry.Type = "remote"
		if server.Type == config.Stdio {
			entry.Type, entry.Command = "local", append([]string{server.Command}, server.Args...)
			entry.Args, entry.Env, entry.Environment = nil, nil, server.Env
		}
	}
}

// nameVariables moves the references that Codex can take, by name only, into its fields for them.
func (entry *exportedEntry) nameVariables(server config.Server) config.Server {
	server = server.Clone()
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if server.Env[name] == envVariable(name) {
			entry.EnvVars = append(entry.EnvVars, name)
			delete(server.Env, name)
		}
	}
	for header, value := range server.Headers {
		switch found := envReference().FindStringSubmatch(value); {
		case found == nil:
			continue
		case value == found[0]:
			entry.EnvHeaders = put(entry.EnvHeaders, header, found[1])
		case value == "Bearer "+found[0] && strings.EqualFold(header, "Authorization"):
			entry.BearerFrom = found[1]
		default:
			continue
		}
		delete(server.Headers, header)
	}
	return server
}
