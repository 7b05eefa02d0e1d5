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
	"clinectl/internal/launcher"
	"clinectl/internal/redact"
)

// Launch reads the server's command line.
func (s Server) Launch() launcher.Line { return launcher.Read(s.Command, s.Args) }

// WithoutCmd returns s with the program that "cmd /c" starts as its command, which only Windows needs.
func (s Server) WithoutCmd() Server {
	if line := s.Launch(); line.ViaCmd {
		words := line.WithoutCmd(s.Args)
		s.Command = words[0]
		s.Args = words[1:]
	}
	return s
}

// runsShell reports whether the entry hands its arguments to a shell that expands $NAME, as cmd does not.
func (e entryLinter) runsShell() bool {
	return launcher.IsShell(e.line.Program) || slices.ContainsFunc(e.line.Args, func(arg launcher.Word) bool {
		return launcher.IsShell(arg.Text)
	})
}

// HoldsCommandLine reports whether Command is a program with its arguments, and not a path with spaces.
func (s Server) HoldsCommandLine() bool {
	words := strings.Fields(s.Command)
	if len(words) < 2 {
		return false
	}
	isProgram := launcher.IsRunner(words[0]) && (strings.Contains(words[0], "/bin/") || path.Ext(words[0]) != "")
	return isProgram || !strings.ContainsAny(words[0], `/\`) && !strings.ContainsAny(s.Command, "\t\n\r\f") ||
		slices.ContainsFunc(words[1:], func(word string) bool { return len(word) > 1 && (word[0] == '-' || word[0] == '/') })
}

func (e entryLinter) checkCommand() {
	if e.server.Type != Stdio {
		return
	}
	command := lastValue(e.launch, "command")
	if e.server.HoldsCommandLine() {
		var fix []diag.Edit
		words, err := shellquote.Split(command.Str)
		needsShell := strings.ContainsAny(command.Str, "\\|&;<>$`*#\n")
		if err == nil && len(words) > 0 && launcher.IsRunner(words[0]) && !needsShell {
			fix = e.splitCommand(command, words)
		}
		e.warn(ruleCommandLine, host.All, command, `"command" holds a whole command line, which Cline takes for the name of one program`,
			`keep the program in "command", and list its arguments in "args"`, fix...)
	}
	if words, isPackage := launcher.ForPackage(command.Str); isPackage {
		e.warn(rulePackageCommand, host.All, command, command.Str+" is a package, and Cline looks for a program of that name",
			"start it with: "+diag.Shell(words...), e.splitCommand(command, words)...)
	}
	if len(e.args) != len(e.server.Args) || slices.ContainsFunc(e.args, func(arg gjson.Result) bool { return arg.Type != gjson.String }) {
		return
	}
	e.checkBridge()
	e.checkContainer()
	if e.printsNPMBanner() && !e.Proxied {
		e.warn(ruleNPMBanner, host.Set{host.CLI}, e.args[0], "npm prints the script's name on stdout, and the CLI drops a server that does",
			`make "--silent" the first argument, or run the script's own command`, e.insertBefore(e.args[0], `"--silent"`)...)
	}
}

func (e entryLinter) printsNPMBanner() bool {
	if e.line.Program != "npm" || e.line.ViaCmd || e.line.Registry != "" {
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
		case arg == "-s" || strings.HasSuffix(arg, "silent"):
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
		e.warn(ruleURLScheme, host.All, at, `"url" is not an http or https address, so Cline cannot connect to it`,
			"start it with https:// or http://")
	case !isThisMachine(target.Hostname()) && e.sendsCredential():
		e.warn(rulePlainHTTP, host.All, at, "a credential travels unencrypted, over plain HTTP, to another machine",
			"use the server's https address")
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
		hasSecretName := value != "" && redact.IsSecretName(name)
		if hasSecretName || redact.IsCredential(name, value) || strings.Contains(value, "${secret:") {
			return true
		}
	}
	return e.UsesOAuth() || redact.URL(e.server.URL) != e.server.URL || strings.Contains(e.server.URL, "${secret:")
}
