package host

import (
	"regexp"
	"strings"
	"time"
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

var envReference = regexp.MustCompile(`\$\{env:([^}]+)\}`)

// ExpandEnv replaces ${env:NAME} as the hosts in ExpandsEnv do: an unset variable stays as written.
func ExpandEnv(text string, lookup func(name string) (string, bool)) string {
	if !strings.Contains(text, "${env:") {
		return text
	}
	return envReference.ReplaceAllStringFunc(text, func(reference string) string {
		if value, ok := lookup(strings.TrimSpace(reference[len("${env:") : len(reference)-1])); ok {
			return value
		}
		return reference
	})
}

// Trim is JavaScript's String.trim, which removes U+FEFF but, unlike Go, not U+0085.
func Trim(text string) string {
	return strings.Trim(text, "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"+
		"\u2028\u2029\u202f\u205f\u3000\ufeff")
}

// DroppedName is the one name under which no host loads a server: JavaScript takes that key for something else.
const DroppedName = "__proto__"
