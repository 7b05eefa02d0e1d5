// Package policy judges a repository's servers by what its team allows them to run or contact. It starts and fetches nothing.
package policy

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/redact"
)

// Rule is the rule of a breach.
var Rule = diag.Rule{
	ID: "project-policy", Severity: diag.SeverityError,
	Summary: "A project's server breaks the policy in .cline/clinectl.yaml",
	Explanation: "`servers.allow` names what the repository's servers may run or contact, and `servers.pinned` asks for exact versions. " +
		"What clinectl cannot read is not allowed. `lint` fails on a breach, and `mcp sync` leaves the server out.",
}

// Policy is the servers section of clinectl.yaml. The zero value allows everything.
type Policy struct {
	Pinned bool
	Allow  []Pattern // nil allows all; an empty list, nothing
}

// Check returns a finding for each way in which a server, as the project's file has it, breaks the policy.
func (p Policy) Check(server config.Server) []diag.Finding {
	j := judgement{Policy: p, server: server}
	switch {
	case !p.Pinned && p.Allow == nil, server.Command == "" && server.URL == "":
	case server.Type == config.Stdio:
		j.command(server.Launch())
	default:
		j.address(server.URL)
	}
	return j.findings
}

type judgement struct {
	Policy
	server   config.Server
	findings []diag.Finding
}

func (j *judgement) breach(hint, format string, args ...string) {
	quoted := make([]any, len(args)) // for fmt
	for i, arg := range args {
		quoted[i] = redact.Text(arg)
	}
	finding := Rule.Finding(nil, fmt.Sprintf("server %q breaks the policy: ", j.server.Name)+fmt.Sprintf(format, quoted...), hint)
	finding.Server = j.server.Name
	j.findings = append(j.findings, finding)
}

func (j *judgement) allows(kind, subject string) bool {
	return slices.ContainsFunc(j.Allow, func(pattern Pattern) bool { return pattern.kind == kind && pattern.matches(subject) })
}

// require reports what no pattern allows.
func (j *judgement) require(kind, subject, verb string) {
	if j.Allow != nil && !j.allows(kind, subject) {
		j.breach(fmt.Sprintf("remove it, or add %q to servers.allow", kind+":"+redact.Text(subject)),
			"it "+verb+" %s, which is not allowed", subject)
	}
}

func (j *judgement) address(address string) {
	if j.Allow != nil && !slices.ContainsFunc(j.Allow, func(pattern Pattern) bool { return pattern.matchesURL(address) }) {
		j.breach("remove it, or add a pattern for that URL to servers.allow", "it contacts %s, which is not allowed", redact.URL(address))
	}
}

func (j *judgement) command(line launcher.Line) {
	const plainly = "start the package or script plainly"
	for _, name := range slices.Sorted(maps.Keys(j.server.Env)) {
		if j.misleads(line.VariableRole(name)) {
			j.breach(plainly+", without that variable", "its variable %s can make other code run", name)
		}
	}
	if line.ViaCmd && strings.ContainsAny(strings.Join(j.server.Args, " "), "%!^") {
		j.breach(plainly+", without cmd", "cmd rewrites its command line, so what runs cannot be told")
	}
	script, isScript := line.Script()
	switch {
	case strings.ContainsAny(line.Path, `/\`):
		j.file(line.Path)
	case j.allows(kindCommand, line.Path):
	case line.Registry != "":
	case isScript:
	case launcher.IsShell(line.Path), launcher.IsRunner(line.Path), line.StartsAnother():
		j.breach(fmt.Sprintf("%s, or add %q to servers.allow", plainly, kindCommand+":"+line.Path),
			"it starts %s in a way that does not tell what runs", line.Path)
	default:
		j.require(kindCommand, line.Path, "runs the program")
	}
	if line.Registry != "" {
		j.packages(line)
	}
	if isScript {
		j.file(script)
	}
	if bridge, found := line.Bridge(); found {
		j.address(bridge.URL)
	}
}

// misleads reports whether an option or a variable keeps the line from telling what the policy asks.
func (j *judgement) misleads(role launcher.Role) bool {
	return role == launcher.Redirects || role == launcher.Unknown || role == launcher.Source && j.Allow != nil
}

func (j *judgement) packages(line launcher.Line) {
	for _, option := range line.Options {
		if j.misleads(option.Role) {
			j.breach("leave the option out; a registry belongs in each person's own settings", "its option %s can make other code run",
				option.Name)
		}
		if option.Name == "--python" && strings.ContainsAny(option.Value.Text, `/\$`) {
			j.file(option.Value.Text)
		}
	}
	if line.Package.Text == "" {
		j.breach("name the package", "it gives %s no package", line.Program)
	}
	for _, p := range line.Packages() {
		switch {
		case p.IsLocal():
			j.file(strings.TrimPrefix(p.Text, "file:"))
			continue
		case p.Name == "" && j.Allow != nil:
			j.breach("install it from its registry, by name", "it installs %s, which is no package of a registry", p.Text)
		case p.Registry == launcher.PyPI:
			j.require(string(p.Registry), launcher.PythonName(p.Name), "installs")
		default:
			j.require(string(p.Registry), p.Name, "installs")
		}
		if j.Pinned && !p.IsPinned() {
			j.breach("pin it with: clinectl mcp pin "+diag.Shell(j.server.Name), "%s has no exact version or digest", p.Text)
		}
	}
	// Beside --package or --from, the launcher starts any program that it finds.
	if command := line.Command.Text; command != "" && !isNamedAfter(command, line.Packages()) && !j.allows(kindCommand, command) {
		j.breach(fmt.Sprintf("if it is one, add %q to servers.allow", kindCommand+":"+command), "%s may not be a program of its package",
			command)
	}
	if _, isScript := line.Script(); !isScript && launcher.IsRunner(line.Package.Name) {
		j.breach("give it a script, and no option before that", "it starts %s in a way that does not tell what runs", line.Package.Name)
	}
}

// isNamedAfter reports whether a program's name shares a word with a package's.
func isNamedAfter(command string, packages []launcher.Package) bool {
	words := func(name string) []string {
		return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("@/-_.", r) })
	}
	if launcher.IsShell(command) || launcher.IsRunner(command) || strings.ContainsAny(command, "/\\ \t;&|$`(") {
		return false
	}
	return slices.ContainsFunc(packages, func(p launcher.Package) bool {
		return slices.ContainsFunc(words(command), func(word string) bool { return slices.Contains(words(p.Name), word) })
	})
}

// file judges a path where it leads, from the project's root.
func (j *judgement) file(name string) {
	const root = "${workspaceFolder}"
	name = strings.ReplaceAll(name, `\`, "/")
	folder := strings.ReplaceAll(j.server.Cwd, `\`, "/")
	if !strings.HasPrefix(name, root) && !path.IsAbs(name) && !launcher.IsWindowsPath(name) && folder != "" {
		name = folder + "/" + name
	}
	if rest, inProject := strings.CutPrefix(name, root+"/"); inProject {
		name = "./" + rest
	}
	if strings.Contains(name, "${") && j.Allow != nil {
		j.breach("write the path without a variable", "what %s stands for cannot be told", name)
		return
	}
	j.require(kindPath, path.Clean(name), "runs")
}
