package diag

// Input past these limits is refused.
const (
	MaxFileSize    = 16 << 20 // a settings file or a SKILL.md, in bytes
	MaxNesting     = 200      // levels of JSON or YAML
	MaxMessageSize = 64 << 20 // one MCP message, in bytes
	MaxPages       = 1000     // pages of one MCP list
)
