package host

import (
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"
)

// The MCP versions that hosts offer in initialize.
const (
	Protocol         = "2025-11-25"
	CLIStdioProtocol = "2024-11-05"
)

// AcceptedProtocols are the versions that a server may answer with. The CLI does not check over stdio.
var AcceptedProtocols = []string{"2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", Protocol}

// The limits that an entry's timeout does not set.
const (
	cliStartLimit    = 10 * time.Second // while the entry has no timeout
	legacyStartLimit = 60 * time.Second
	legacyListLimit  = 5 * time.Second
)

// Timeout returns the limit on one request, for an entry's timeout in seconds, which is 0 when it has none.
func Timeout(seconds float64) time.Duration {
	if seconds == 0 {
		seconds = DefaultTimeout
	}
	seconds = min(max(seconds, MinTimeout), MaxTimeout)
	return time.Duration(seconds * float64(time.Second))
}

// StartLimit returns how long h waits for the answer to initialize.
func StartLimit(h Host, timeout float64) time.Duration {
	switch {
	case h == Legacy:
		return legacyStartLimit
	case h == CLI && timeout == 0:
		return cliStartLimit
	}
	return Timeout(timeout)
}

// ListLimit returns how long h waits for the answer to tools/list.
func ListLimit(h Host, timeout float64) time.Duration {
	if h == Legacy {
		return legacyListLimit
	}
	return Timeout(timeout)
}

// ResultLimit returns how many characters of a tool's result h gives the model.
func ResultLimit(h Host) int {
	if h == Legacy {
		return 409_600
	}
	return 8_000
}

// EditorPassesOn reports whether the hosts in RunsInEditor give a server their own variable of this name.
func EditorPassesOn(goos, name string) bool {
	if goos == "windows" {
		return slices.Contains([]string{
			"APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE",
			"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
		}, strings.ToUpper(name))
	}
	return slices.Contains([]string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}, name)
}

// blockedPorts are the ports above 1023 that the Fetch standard blocks. The lower ones are left out,
// because a server needs privileges to listen on them.
var blockedPorts = []string{
	"1719", "1720", "1723", "2049", "3659", "4045", "4190", "5060", "5061", "6000",
	"6566", "6665", "6666", "6667", "6668", "6669", "6679", "6697", "10080",
}

// FetchRefuses says why Node's fetch, which the editors use, refuses a URL, or returns "".
// The text is worded to follow "a URL", as in "a URL on port 6000".
func FetchRefuses(endpoint string) string {
	parsed, err := url.Parse(endpoint)
	switch {
	case err != nil:
		return ""
	case parsed.User != nil:
		return "that holds a user name or a password"
	case slices.Contains(blockedPorts, parsed.Port()):
		return "on port " + parsed.Port()
	}
	return ""
}

// HeaderValue returns a header's value as fetch sends it.
func HeaderValue(value string) string { return strings.Trim(value, " \t\r\n") }

// FetchRefusesHeader says what makes the fetch of every host throw on a header, or returns "".
func FetchRefusesHeader(name, value string) string {
	value = HeaderValue(value)
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return "its name holds a space, a colon or another character that HTTP forbids there"
	case !httpguts.ValidHeaderFieldValue(value):
		return "its value holds a line break or a control character"
	case strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxLatin1 }):
		return "its value holds a character outside Latin-1, such as a curly quote or the … of a shortened key"
	}
	return ""
}

// RemoteProxyURL reports whether the CLI, instead of starting this command, dials a URL by streamable
// HTTP. It does so for exactly "npx [-y] mcp-remote[@VERSION] URL" with no env.
func RemoteProxyURL(command string, args []string, env map[string]string) (string, bool) {
	program := programName(Trim(command))
	isNpx := program == "npx" || program == "npx.cmd" || program == "npx.exe"
	if !isNpx || len(env) > 0 {
		return "", false
	}
	for len(args) > 0 && (args[0] == "-y" || args[0] == "--yes") {
		args = args[1:]
	}
	if len(args) != 2 || !isMCPRemote(args[0]) || !isHTTPURL(args[1]) {
		return "", false
	}
	return args[1], true
}

// isMCPRemote reports whether an npm package is "mcp-remote" or "mcp-remote@VERSION".
func isMCPRemote(npmPackage string) bool {
	name, version, hasVersion := strings.Cut(npmPackage, "@")
	if name != "mcp-remote" {
		return false
	}
	isPlainVersion := version != "" && !strings.ContainsAny(version, "/ \t\r\n")
	return !hasVersion || isPlainVersion
}

func isHTTPURL(text string) bool {
	target, err := url.Parse(text)
	if err != nil || target.Host == "" {
		return false
	}
	return target.Scheme == "http" || target.Scheme == "https"
}
