// Package importer reads the MCP settings of other programs, and of pasted text, and writes them.
package importer

import (
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
)

// Client is the settings format of one program. The zero value is a format that is not known.
type Client struct {
	Name  string // as typed on the command line
	Title string

	key         string           // the key under which its file has the servers
	timeoutUnit float64          // seconds or milliseconds; 0 if it has no timeout field
	bareURL     config.Transport // what a URL without a type means; empty if the client tries both
	variables   syntax
}

// syntax is how a client refers to variables.
type syntax int

const (
	anySyntax      syntax = iota // the client is not known
	noSyntax                     // text is taken as it is
	editorSyntax                 // ${env:X}, ${input:id}, ${workspaceFolder}
	shellSyntax                  // ${X}, ${X:-default}
	geminiSyntax                 // as the shell, and $X; on Windows %X%
	openCodeSyntax               // {env:X}, {file:path}
)

// The units of a timeout, by how many of them a second has.
const (
	seconds      = 1
	milliseconds = 1000
)

var (
	claudeDesktop = Client{"claude-desktop", "Claude Desktop", config.ServersKey, 0, "", noSyntax}
	claudeCode    = Client{"claude-code", "Claude Code", config.ServersKey, milliseconds, "", shellSyntax}
	cursor        = Client{"cursor", "Cursor", config.ServersKey, 0, "", editorSyntax}
	vsCode        = Client{"vscode", "VS Code", "servers", 0, "", editorSyntax}
	windsurf      = Client{"windsurf", "Windsurf", config.ServersKey, 0, "", editorSyntax}
	rooCode       = Client{"roo-code", "Roo Code", config.ServersKey, seconds, "", editorSyntax}
	geminiCLI     = Client{"gemini-cli", "Gemini CLI", config.ServersKey, milliseconds, "", geminiSyntax}
	codex         = Client{"codex", "Codex", "mcp_servers", seconds, config.StreamableHTTP, noSyntax}
	zed           = Client{"zed", "Zed", "context_servers", seconds, config.StreamableHTTP, noSyntax}
	openCode      = Client{"opencode", "OpenCode", "mcp", milliseconds, "", openCodeSyntax}

	otherClients = []Client{
		claudeDesktop, claudeCode, cursor, vsCode, windsurf, rooCode, geminiCLI, codex, zed, openCode,
	}

	// Cline's own files can be imported too, but only by their path, since they are the destination.
	cline = Client{"cline", "Cline", config.ServersKey, seconds, config.SSE, noSyntax}
	// A snippet with Cline's fields was written for Cline, but nothing shows that it ever worked
	// there. Its author seldom means SSE by a URL without a type.
	clineSnippet = Client{"cline", "Cline", config.ServersKey, seconds, "", noSyntax}
)

// Names returns the names of the other clients.
func Names() []string {
	names := make([]string, len(otherClients))
	for i, client := range otherClients {
		names[i] = client.Name
	}
	return names
}

// Lookup returns the client of this name, in any letter case. The error suggests what was meant.
func Lookup(name string) (Client, error) {
	if normalizeName(name) == "devin" { // Windsurf's present name
		return windsurf, nil
	}
	for _, client := range otherClients {
		if normalizeName(client.Name) == normalizeName(name) {
			return client, nil
		}
	}
	hint := "the clients are " + strings.Join(Names(), ", ")
	if nearest, ok := diag.Nearest(name, Names()); ok {
		hint = "did you mean " + nearest + "? Otherwise " + hint
	}
	return Client{}, diag.Usage("no client is named %q", name).WithHint("%s", hint)
}

// LookupFormat is Lookup for the format of a file, which can also be Cline's own.
func LookupFormat(name string) (Client, error) {
	if normalizeName(name) == cline.Name {
		return cline, nil
	}
	return Lookup(name)
}

// normalizeName makes mcpServers, mcp_servers and MCPServers one name.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
