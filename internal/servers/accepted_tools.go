package servers

import (
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// AcceptedTools returns the tools of a server as the person last accepted them.
// It returns none if the record is missing or cannot be read.
func AcceptedTools(env platform.Env, files live.Files, name string) toolset.List {
	tools, _, _ := acceptedTools(env, files, name)
	return tools
}
