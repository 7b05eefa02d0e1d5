package config

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/nlnwa/whatwg-url/url"
	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// programName returns a command's base name in lower case, without .cmd or .exe.
func programName(command string) string {
	name := strings.ToLower(host.Trim(command))
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if extension := path.Ext(name); extension == ".cmd" || extension == ".exe" {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func isLauncher(command string) bool {
	return slices.Contains([]string{
		"npx", "npm", "node", "pnpm", "yarn", "bun", "bunx", "deno", "uv", "uvx", "pipx", "python", "python3",
		"docker", "podman", "go", "cargo", "java", "dotnet", "ruby", "php",
	}, programName(command))
}

// runsShell reports whether the entry hands its arguments to a shell, which expands them.
func (s Server) runsShell() bool {
	isShell := func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh", "wsl", "ssh"}, programName(word))
	}
	return isShell(s.Command) || slices.ContainsFunc(s.Args, isShell)
}

// HoldsCommandLine reports whether Command is a program with its arguments, and not a path with spaces.
func (s Server) HoldsCommandLine() bool {
	words := strings.Fields(s.Command)
	if len(words) < 2 {
		return false
	}
	return !strings.ContainsAny(words[0], `/\`) || isLauncher(words[0]) && (strings.Contains(words[0], "/bin/") || path.Ext(words[0]) != "") ||
		slices.ContainsFunc(words[1:], func(word string) bool { return len(word) > 1 && (word[0] == '-' || word[0] == '/') })
}

func (e entryLinter) checkCommand() {
	if e.server.Type != Stdio {
		return
	}
	command, args := lastValue(e.launch, "command"), Items(lastValue(e.launch, "args"))
	if e.server.HoldsCommandLine() {
		var fix []diag.Edit
		if words, err := shellquote.Split(command.Str); err == nil && len(words) > 0 && isLauncher(words[0]) && !strings.ContainsAny(command.Str, "\\|&;<>$`*#\n") {
			fix = e.splitCommand(command, words)
		}
		e.warn(ruleCommandLine, host.All, command, `"command" holds a whole command line, which Cline takes for the name of one program`,
			`keep the program in "command", and list its arguments in "args"`, fix...)
	}
	if dialed := e.server.ReadBy(host.CLI); dialed.Type != Stdio && GuessTransport(dialed.URL) == SSE && !e.Proxied {
		e.warn(ruleMCPRemote, host.Set{host.CLI}, args[len(args)-1], "the CLI skips mcp-remote and dials this SSE address as streamable HTTP",
			`replace "command" and "args" with "type": "sse" and the "url"`)
	}
	if e.printsNPMBanner() && !e.Proxied {
		e.warn(ruleNPMBanner, host.Set{host.CLI}, args[0], "npm prints the script's name on stdout, and the CLI drops a server that does",
			`make "--silent" the first argument, or run the script's own command`, e.insertBefore(args[0], `"--silent"`)...)
	}
}

func (e entryLinter) printsNPMBanner() bool {
	if programName(e.server.Command) != "npm" {
		return false
	}
	for name := range e.server.Env {
		if strings.EqualFold(name, "npm_config_loglevel") {
			return false
		}
	}
	runsScript := false
	for _, arg := range e.server.Args {
		switch {
		case arg == "--":
			return runsScript
		case arg == "-s" || strings.HasSuffix(arg, "silent"), !runsScript && (arg == "exec" || arg == "x"):
			return false
		}
		runsScript = runsScript || arg == "run" || arg == "run-script" || arg == "start"
	}
	return runsScript
}

func (e entryLinter) checkURL() {
	at := lastValue(e.launch, "url")
	if e.server.Type == Stdio || at.Type != gjson.String {
		return
	}
	target, err := url.Parse(at.Str)
	switch {
	case err != nil || target.Scheme() == "https":
	case target.Scheme() != "http":
		e.warn(ruleURLScheme, host.All, at, `"url" is not an http or https address, so Cline cannot connect to it`, "start it with https:// or http://")
	case !isThisMachine(target.Hostname()) && e.sendsCredential():
		e.warn(rulePlainHTTP, host.All, at, "a credential travels unencrypted, over plain HTTP, to another machine", "use the server's https address")
	}
}

func (e entryLinter) checkHeaders() {
	if e.server.Type == Stdio || e.Proxied {
		return
	}
	for _, header := range Distinct(Members(lastValue(e.launch, "headers"))) {
		if err := ValidateHeaders(map[string]string{header.Key.Str: header.Value.Str}); err != nil {
			e.warn(ruleHeader, host.All, header.Key, err.Error(), "copy it again from its source")
		}
	}
}

func isThisMachine(hostname string) bool {
	if address, err := netip.ParseAddr(strings.Trim(hostname, "[]")); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.TrimSuffix(hostname, "."), ".localhost")
}

func (e entryLinter) sendsCredential() bool {
	for name, value := range e.server.Headers {
		if value != "" && redact.IsSecretName(name) || redact.IsCredential(name, value) || strings.Contains(value, "${secret:") {
			return true
		}
	}
	return e.UsesOAuth() || redact.URL(e.server.URL) != e.server.URL || strings.Contains(e.server.URL, "${secret:")
}
