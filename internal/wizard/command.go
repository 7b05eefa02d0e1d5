package wizard

import (
	"maps"
	"slices"
	"strconv"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
)

// Command returns the mcp add line that does the same, with credentials masked.
func (a answers) Command() string {
	server := a.masked()
	words := []string{"clinectl", "mcp", "add", server.Name}
	add := func(wanted bool, flag ...string) {
		if wanted {
			words = append(words, flag...)
		}
	}
	add(server.Type != config.Stdio, server.URL, "--transport",
		map[config.Transport]string{config.SSE: "sse", config.StreamableHTTP: "http"}[server.Type])
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		add(true, "-e", name+"="+server.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		add(true, "--header", name+": "+server.Headers[name])
	}
	for _, tool := range server.AutoApprove {
		add(true, "--approve", tool)
	}
	add(server.Cwd != "", "--cwd", server.Cwd)
	add(server.Timeout != 0 && server.Timeout != host.DefaultTimeout, "--timeout", strconv.FormatFloat(server.Timeout, 'f', -1, 64))
	add(a.Scope == servers.Project, "--project")
	add(a.Scope == servers.Local, "--scope", "local")
	add(a.Force, "--force")
	add(a.NoVerify, "--no-verify")
	add(server.Type == config.Stdio, append([]string{"--", server.Command}, server.Args...)...)
	line := diag.Shell(words...)
	if len(a.Deny) > 0 {
		line += "; " + diag.Shell(append([]string{"clinectl", "mcp", "wrap", server.Name}, wrap.Options{DenyTools: a.Deny}.Flags()...)...)
	}
	return line
}
