package config

import (
	"fmt"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/launcher"
	"clinectl/internal/lazy"
)

var (
	filledByBridge   = lazy.Pattern(`\$\{(\w+)\}`)
	unfilledByBridge = lazy.Pattern(`([\s:=])(?:\$([A-Za-z_]\w*)|%(\w+)%)(\s|$)`)
)

// checkBridge reports what goes wrong with mcp-remote.
func (e entryLinter) checkBridge() {
	if dialed := e.server.ReadBy(host.CLI); dialed.Type != Stdio && GuessTransport(dialed.URL) == SSE && !e.Proxied {
		e.warn(ruleMCPRemote, host.Set{host.CLI}, e.args[len(e.args)-1],
			"the CLI skips mcp-remote and dials this SSE address as streamable HTTP",
			`replace "command" and "args" with "type": "sse" and the "url"`)
	}
	bridge, _ := e.line.Bridge()
	for _, header := range bridge.Headers {
		e.checkBridgeHeader(header)
	}
}

func (e entryLinter) checkBridgeHeader(header launcher.Word) {
	at := e.args[header.Arg]
	if parts := unfilledByBridge().FindStringSubmatch(header.Text); parts != nil {
		name := parts[2] + parts[3]
		expandedByCmd := e.line.ViaCmd && parts[3] != ""
		if _, inEntry := e.server.Env[name]; !expandedByCmd && (inEntry || name == strings.ToUpper(name)) {
			meant := "${" + name + "}"
			e.warn(ruleUnexpanded, host.All, at,
				fmt.Sprintf("mcp-remote fills only %s in a header, so it sends %s as it is", meant, strings.Trim(parts[0], " :=")),
				"write "+meant, e.replaceWord(header, strings.Replace(header.Text, parts[0], parts[1]+meant+parts[4], 1))...)
		}
	}
	for _, parts := range filledByBridge().FindAllStringSubmatch(header.Text, -1) {
		if _, inEntry := e.server.Env[parts[1]]; !inEntry {
			e.warn(ruleUnexpanded, host.Editors, at,
				fmt.Sprintf("mcp-remote fills %s from its own variables, and the extensions do not pass %s on", parts[0], parts[1]),
				fmt.Sprintf(`put %s in "env", or store it with: %s --secret %[1]s`, parts[1], e.command("set")))
		}
	}
}
