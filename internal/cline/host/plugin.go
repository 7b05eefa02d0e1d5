package host

import "time"

// PluginSetupLimit is how long the CLI waits for a plugin's setup.
const PluginSetupLimit = 4 * time.Second

// CacheLongResults is the result policy of an MCP tool. With it the CLI keeps the whole of a
// result that it cuts, and tells the model where to read it.
const CacheLongResults = "cache-oversized"

// CLIClientName is how the CLI names itself to a server.
const CLIClientName = "@cline/core"
