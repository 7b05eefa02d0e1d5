package host

import (
	"strings"
	"time"

	"clinectl/internal/lazy"
)

// SettingsFileName is the name of every MCP settings file that a host reads.
const SettingsFileName = "cline_mcp_settings.json"

// ExtensionID names the editor extension in marketplaces and storage folders.
const ExtensionID = "saoudrizwan.claude-dev"

// An entry's timeout, in seconds. The SDK hosts clamp it to this range; legacy refuses less than the minimum.
const (
	DefaultTimeout = 60
	MinTimeout     = 1
	MaxTimeout     = 3600
)

// The settings lock that the SDK hosts share.
const (
	LockSuffix     = ".lock"
	LockStaleAfter = 10 * time.Second
	LockPoll       = 25 * time.Millisecond
)

var envReference = lazy.Pattern(`\$\{env:([^}]+)\}`)

// ExpandEnv replaces ${env:NAME} as the hosts in ExpandsEnv do: an unset variable stays as written.
func ExpandEnv(text string, lookup func(name string) (string, bool)) string {
	if !strings.Contains(text, "${env:") {
		return text
	}
	return envReference().ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[len("${env:") : len(reference)-len("}")]
		if value, ok := lookup(strings.TrimSpace(name)); ok {
			return value
		}
		return reference
	})
}

// DroppedName is the one name under which no host loads a server, because JavaScript takes
// that key for an object's prototype.
const DroppedName = "__proto__"
