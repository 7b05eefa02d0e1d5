package host

import "time"

// The CLI's limits on a plugin.
const (
	PluginSetupLimit = 4 * time.Second  // from the start of its process to the end of setup
	PluginCallLimit  = 60 * time.Second // for a call of one of its tools
)

// CLIClientName is how the CLI names itself to a server.
const CLIClientName = "@cline/core"
