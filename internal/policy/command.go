package policy

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/redact"
)

const startPlainly = "start the package or script directly"

// checkCommand judges all that a command line runs: its program, packages and scripts.
func (j *judgement) checkCommand(line launcher.Line) {
	j.checkVariables(line)
	if line.ViaCmd && strings.ContainsAny(strings.Join(j.server.Args, " "), "%!^") {
		const cause = "cmd rewrites its command line, so what runs cannot be told"
		j.breach(j.wholeLine(), cause, startPlainly+", without cmd")
	}
	code, hasCode := line.Code()
	isAllowedProgram := j.allows(kindCommand, line.Path)
	switch {
	case strings.ContainsAny(line.Path, `/\`):
		j.checkFile(line.Path)
	case isAllowedProgram, line.Registry != "", hasCode:
		// What it runs is judged below.
	case launcher.IsShell(line.Path), launcher.IsRunner(line.Path), line.StartsAnother():
		j.breach(j.wholeLine(), startsUnknown(line.Path), startPlainly+", or "+allowHint(kindCommand, line.Path))
	default:
		j.require(kindCommand, "runs the program", line.Path)
	}
	if line.Registry != "" {
		j.checkLauncher(line, hasCode)
	}
	if hasCode && !isAllowedProgram {
		j.checkCode(code)
	}
	if bridge, found := line.Bridge(); found {
		j.checkAddress(bridge.URL)
	}
}

// wholeLine is the subject of a breach where no part of the line can be told to be the one that runs.
func (j *judgement) wholeLine() string {
	masked := j.server.Masked()
	return strings.Join(append([]string{masked.Command}, masked.Args...), " ")
}

func startsUnknown(program string) string {
	return fmt.Sprintf("it starts %s in a way that does not tell what runs", program)
}

func (j *judgement) checkVariables(line launcher.Line) {
	for _, name := range slices.Sorted(maps.Keys(j.server.Env)) {
		if j.hidesWhatRuns(line.VariableRole(name)) {
			cause := fmt.Sprintf("its variable %s can make other code run", name)
			j.breach(name+"="+redact.Value(name, j.server.Env[name]), cause, startPlainly+", without that variable")
		}
	}
}

// hidesWhatRuns reports whether an option or a variable keeps the line from telling what the policy asks.
// Another registry matters only to a list of names: a pinned version stays pinned there.
func (j *judgement) hidesWhatRuns(role launcher.Role) bool {
	if role == launcher.Source {
		return j.Allow != nil
	}
	return role == launcher.Redirects || role == launcher.Unknown
}

func (j *judgement) checkOptions(options []launcher.Option) {
	for _, option := range options {
		if j.hidesWhatRuns(option.Role) {
			cause := fmt.Sprintf("its option %s can make other code run", option.Name)
			const hint = "leave the option out; a registry belongs in each person's own settings"
			j.breach(option.Name+"="+option.Value.Text, cause, hint)
		}
		namesPythonByPath := option.Name == "--python" && strings.ContainsAny(option.Value.Text, `/\$`)
		if namesPythonByPath {
			j.checkFile(option.Value.Text)
		}
	}
}

// checkLauncher judges a line such as npx, uvx or docker run.
func (j *judgement) checkLauncher(line launcher.Line, hasCode bool) {
	j.checkOptions(line.Options)
	if line.Package.Text == "" {
		j.breach(j.wholeLine(), fmt.Sprintf("it gives %s no package", line.Program), "name the package")
	}
	for _, p := range line.Packages() {
		j.checkPackage(p)
	}
	// Beside --package or --from, the launcher starts any program that it finds.
	command := line.Command.Text
	if command != "" && !isNamedAfter(command, line.Packages()) && !j.allows(kindCommand, command) {
		j.breach(command, command+" may not be a program of its package", "if it is one, "+allowHint(kindCommand, command))
	}
	if !hasCode && launcher.IsRunner(line.Package.Name) {
		j.breach(j.wholeLine(), startsUnknown(line.Package.Name), "give it a script, and no option before that")
	}
}

func (j *judgement) checkPackage(p launcher.Package) {
	if p.IsLocal() {
		j.checkFile(strings.TrimPrefix(p.Text, "file:"))
		return
	}
	if p.Name == "" && j.Allow != nil {
		cause := fmt.Sprintf("it installs %s, which is no package of a registry", p.Text)
		j.breach(p.Text, cause, "install it from its registry, by name")
	} else {
		j.require(string(p.Registry), "installs", p.Spellings()...)
	}
	if j.Pinned && !p.IsPinned() {
		j.breach(p.Text, p.Text+" has no exact version or digest", j.pinHint(p))
	}
}

// pinHint names the command only for the packages that it pins: those of a launcher.
func (j *judgement) pinHint(p launcher.Package) string {
	if j.server.Launch().Registry == "" {
		return "write the version into the entry, as in " + p.At("1.2.3")
	}
	return "pin it with: clinectl mcp pin " + diag.Shell(j.server.Name)
}

// isNamedAfter reports whether a program's name shares a word with a package's.
func isNamedAfter(command string, packages []launcher.Package) bool {
	isPlainName := !strings.ContainsAny(command, "/\\ \t;&|$`(")
	if !isPlainName || launcher.IsShell(command) || launcher.IsRunner(command) {
		return false
	}
	for _, p := range packages {
		for _, word := range wordsOf(command) {
			if slices.Contains(wordsOf(p.Name), word) {
				return true
			}
		}
	}
	return false
}

func wordsOf(name string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune("@/-_.", r) }
	return strings.FieldsFunc(strings.ToLower(name), isSeparator)
}

// checkCode judges what an interpreter such as node or python runs.
func (j *judgement) checkCode(code launcher.Code) {
	j.checkOptions(code.Options)
	if code.Main != "" {
		j.checkFile(code.Main)
	}
	if code.Module != "" {
		j.checkModule(code.Module)
	}
	for _, file := range code.Files {
		j.checkFile(file)
	}
	for _, p := range code.Packages {
		j.checkPackage(p)
	}
	// The project's own package.json holds the versions of these.
	for _, name := range code.Imports {
		j.require(string(launcher.NPM), "loads", name)
	}
}

// checkFile judges a file or a folder. A folder is allowed if all that it holds is.
func (j *judgement) checkFile(name string) {
	name, isKnown := j.fromRoot(name)
	if isKnown {
		j.require(kindPath, "runs", name, name+"/")
	}
}

// checkModule judges a Python module by the file that the project would have for it. Python runs an
// installed module where there is no such file, so a pattern that starts with * allows none.
func (j *judgement) checkModule(module string) {
	name, isKnown := j.fromRoot(module)
	if !isKnown || j.Allow == nil {
		return
	}
	files := []string{name + ".py", name + "/__main__.py"}
	for _, pattern := range j.Allow {
		namesPlace := pattern.kind == kindPath && !strings.HasPrefix(pattern.glob, "*")
		if namesPlace && slices.ContainsFunc(files, pattern.matches) {
			return
		}
	}
	j.refuseName(kindPath, "runs the module", files[0])
}

// fromRoot returns where a path leads, from the project's root. It reports one that holds a variable.
func (j *judgement) fromRoot(name string) (string, bool) {
	const root = "${workspaceFolder}"
	name = withSlashes(name)
	isAbsolute := strings.HasPrefix(name, root) || path.IsAbs(name) || launcher.IsWindowsPath(name)
	if !isAbsolute && j.server.Cwd != "" {
		name = withSlashes(j.server.Cwd) + "/" + name
	}
	if rest, inProject := strings.CutPrefix(name, root+"/"); inProject {
		name = "./" + rest
	}
	if strings.Contains(name, "${") && j.Allow != nil {
		j.breach(name, fmt.Sprintf("what %s stands for cannot be told", name), "write the path without a variable")
		return "", false
	}
	return path.Clean(name), true
}
