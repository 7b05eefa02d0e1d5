package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
)

var (
	// Version 2 of Python's mcp package dropped this module, and many servers set no upper bound.
	oldPythonSDK = lazy.Pattern(`No module named '?mcp\.server\.fastmcp`)

	missingModule = lazy.Pattern(`No module named|ImportError` +
		`|Cannot find (module|package)|ERR_MODULE_NOT_FOUND`)
	missingPackage = lazy.Pattern(`npm (error|ERR!) (code )?(E404|ETARGET)|not found in the package registry`)
	noRegistry     = lazy.Pattern(`npm (error|ERR!) (network|code (ENOTFOUND|EAI_AGAIN|ECONN\w+|ETIMEDOUT))` +
		`|Failed to fetch: `)
	portInUse      = lazy.Pattern(`EADDRINUSE|(?i:address already in use)`)
	usageText      = lazy.Pattern(`(?im)^\s*usage:|unknown (option|argument|flag)|unrecognized argument`)
	asksForSetting = lazy.Pattern(`(?i:environment|\benv\b|variable|api.?key|credential` +
		`|(access|auth|api|missing|no).token|is not set|is required|must be set)` +
		`|KeyError: '[A-Z_]+'|\b[A-Z]{2,}(_[A-Z0-9]+)+\b`)
)

// hintFromOutput returns the next step for a server that ended with these words, or "" if they
// point to no known cause.
func (o *observation) hintFromOutput(output string) string {
	switch {
	case oldPythonSDK().MatchString(output):
		return o.oldPythonSDKHint()
	case missingModule().MatchString(output):
		return "a module that the server needs is missing: install its dependencies, or use " +
			"another version of it"
	case missingPackage().MatchString(output):
		return "the registry has no such package or version: check the name in the entry"
	case noRegistry().MatchString(output):
		return "the package could not be downloaded: check the network and the registry's address"
	case portInUse().MatchString(output):
		return "a port that the server opens is taken: end the program that holds it, or give " +
			"the server another"
	case asksForSetting().MatchString(output):
		return "if it asks for a variable: " + o.set("-e NAME=value")
	case usageText().MatchString(output):
		return "the server does not accept its arguments: " + o.set("-- COMMAND ARG...")
	}
	return ""
}

func (o *observation) oldPythonSDKHint() string {
	const cause = "the server needs version 1 of Python's mcp package: "
	server := wrap.Inner(o.Server).Masked()
	at, found := uvOptionsStart(server.Command, server.Args)
	if !found {
		return cause + "install it where the server runs, with: pip install 'mcp<2'"
	}
	args := slices.Insert(slices.Clone(server.Args), at, "--with", "mcp<2")
	words := append([]string{server.Command}, args...)
	return cause + o.set("-- "+diag.Shell(words...))
}

// uvOptionsStart returns where the options begin in the arguments of uvx, uv run or uv tool run.
func uvOptionsStart(command string, args []string) (at int, found bool) {
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(command)), ".exe") {
	case "uvx":
		return 0, true
	case "uv":
		run := slices.Index(args, "run")
		return run + 1, run >= 0
	}
	return 0, false
}
