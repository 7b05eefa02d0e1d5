// Package importer reads the MCP settings of other programs, and of pasted text, and writes them.
package importer

import (
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
)

// Client is the settings format of one program. The zero value stands for a format that is not known.
type Client struct {
	Name  string // as typed on the command line
	Title string

	key       string           // holds the servers
	timeout   float64          // units of the timeout field in a second; 0 where there is no such field
	bareURL   config.Transport // what a URL without a type means; empty where the client tries both
	variables syntax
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

const seconds, milliseconds = 1, 1000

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

	// Cline's own files can be imported too, but only by name: they are the destination.
	cline = Client{"cline", "Cline", config.ServersKey, seconds, config.SSE, noSyntax}

	others = []Client{claudeDesktop, claudeCode, cursor, vsCode, windsurf, rooCode, geminiCLI, codex, zed, openCode}
)

// Names returns the names of the other clients.
func Names() []string {
	names := make([]string, len(others))
	for i, client := range others {
		names[i] = client.Name
	}
	return names
}

// Lookup returns the client of this name, in any letter case. The error suggests what was meant.
func Lookup(name string) (Client, error) {
	if fold(name) == "devin" { // its present name
		return windsurf, nil
	}
	if i := slices.IndexFunc(others, func(c Client) bool { return fold(c.Name) == fold(name) }); i >= 0 {
		return others[i], nil
	}
	err := diag.Usage("no client is named %q", name).WithHint("the clients are %s", strings.Join(Names(), ", "))
	if nearest, ok := diag.Nearest(name, Names()); ok {
		err.Hint = "did you mean " + nearest + "? Otherwise " + err.Hint
	}
	return Client{}, err
}

// LookupFormat is Lookup for the format of a file, which can also be Cline's own.
func LookupFormat(name string) (Client, error) {
	if fold(name) == cline.Name {
		return cline, nil
	}
	return Lookup(name)
}

// fold makes mcpServers, mcp_servers and MCPServers one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
