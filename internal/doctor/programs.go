package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// checkLaunch looks for the program, folder and script of a server, without starting it.
func (x *exam) checkLaunch(s *server) {
	hosts := s.hosts
	if !wrap.IsWrapped(s.outer) {
		hosts = hosts.Intersect(host.Where(func(h host.Host) bool { return s.ReadBy(h).Type == config.Stdio }))
	}
	if s.Type != config.Stdio || len(hosts) == 0 {
		return
	}
	launch := s.MapText(func(text string) string { return host.ExpandEnv(text, x.Env.Lookup) })
	if strings.Contains(launch.Command+launch.Cwd, "${") {
		x.skip(fmt.Sprintf("the program of %q: its path has a variable", s.Name))
		return
	}
	if hasEscapedPath(launch) || x.checkSystem(s, launch, hosts) {
		return
	}
	if f, altered := probe.ShellFinding(x.Env, s.outer); altered && hosts.Overlaps(host.StartsThroughCmd) {
		f.Message = fmt.Sprintf("server %q: %s", s.Name, f.Message)
		x.keep(s.place().locate(f), x.entryFix(s, f.EntryFix))
	}
	if info, err := os.Stat(launch.Cwd); (filepath.IsAbs(launch.Cwd) || strings.HasPrefix(launch.Cwd, "~")) &&
		(err != nil || !info.IsDir()) {
		x.addFor(s, nil, rulePathMissing, hosts, fmt.Sprintf("its working folder %s does not exist, so it cannot start", launch.Cwd),
			"create it, or change it with: "+s.command("set", "--cwd", "DIR"))
		return
	}
	relative := x.checkRelative(s, launch, hosts)
	if !relative || !isRelativeCommand(launch) {
		x.checkProgram(s, launch, hosts)
	}
	if !relative {
		x.checkScript(s, launch, hosts)
	}
	if !s.broken {
		x.checkLog(s, hosts)
		x.checkOldHome(s, launch, hosts)
	}
}

// checkLog reports a log that the proxy cannot open.
func (x *exam) checkLog(s *server, hosts host.Set) {
	spec, _, _ := wrap.Read(s.outer)
	log := spec.Options.Log
	why := "is in a home folder that this machine lacks"
	if log == "" {
		return
	}
	if !isInMissingHome(log) {
		err := store.CheckAppend(log)
		if err == nil {
			return
		}
		why = fmt.Sprintf("cannot be opened (%v)", platform.Cause(err))
	}
	x.addFor(s, nil, rulePathMissing, hosts, fmt.Sprintf("its log %s %s, so it cannot start", log, why),
		"choose another with: "+s.command("wrap", "--log", "FILE"))
}

// checkOldHome reports an argument that lies in the home folder of another machine.
func (x *exam) checkOldHome(s *server, launch config.Server, hosts host.Set) {
	if launch.Launch().Engine || slices.Contains([]string{"ssh", "kubectl", "wsl"}, filepath.Base(launch.Command)) {
		return // their arguments name paths elsewhere
	}
	if args := launch.Masked().Args; slices.ContainsFunc(args, isInMissingHome) {
		rule := rulePathMissing
		rule.Severity = diag.SeverityWarning
		x.addFor(s, nil, rule, hosts,
			fmt.Sprintf("its argument %s is in a home folder that this machine lacks", args[slices.IndexFunc(args, isInMissingHome)]),
			"correct the path with: "+s.command("set", "--", "COMMAND", "ARG..."))
	}
}

// hasEscapedPath is true if single backslashes have spoilt a path that the start needs. That has a finding of its own.
func hasEscapedPath(launch config.Server) bool {
	return slices.ContainsFunc([]string{launch.Command, launch.Cwd, script(launch)}, launcher.IsEscapedPath)
}

func isInMissingHome(path string) bool {
	parts := strings.SplitN(path, "/", 4)
	return len(parts) > 2 && parts[0] == "" && (parts[1] == "Users" || parts[1] == "home") && !strings.Contains(parts[2], "$") &&
		!platform.Exists(strings.Join(parts[:3], "/"))
}

// checkSystem reports an entry that was written for another operating system, and says whether that keeps it from starting.
func (x *exam) checkSystem(s *server, launch config.Server, hosts host.Set) (fatal bool) {
	line := launch.Masked().Launch()
	mismatch, found := line.Mismatch(x.Env.OS, launch.Cwd, x.findProgram(launch).found)
	if !found {
		return false
	}
	rule := ruleOtherSystem
	hint := "write it for this machine with: " + s.command("set", "--", "COMMAND", "ARG...")
	if !mismatch.Fatal {
		rule.Severity = diag.SeverityWarning
	}
	var fix *Fix
	if line.ViaCmd && x.Env.OS != "windows" {
		hint = "start it without cmd /c: clinectl doctor --fix"
		fix = x.fixOwnEntry(s, stageLaunch, fmt.Sprintf("Start %q without cmd /c", s.Name),
			servers.Change(s.Name, func(entry *live.Entry) error {
				entry.Server = entry.WithoutCmd()
				return nil
			}))
	}
	x.addFor(s, fix, rule, hosts, fmt.Sprintf("%s makes this an entry for %s", mismatch.Sign, mismatch.System), hint)
	return mismatch.Fatal
}

// program is what a search for a command found.
type program struct {
	found   bool
	managed *platform.ManagedProgram
}

// findProgram remembers its answers: most entries start the same few programs.
func (x *exam) findProgram(launch config.Server) program {
	pathList, ownPath := launch.Env["PATH"]
	key := [3]string{launch.Command, pathList, launch.Cwd}
	result, known := x.programs[key]
	if known {
		return result
	}
	_, result.found = x.Env.LookPath(launch.Command, cmp.Or(pathList, x.Env.Get("PATH")), launch.Cwd)
	if result.found && !ownPath {
		if managed, ok := probe.Managed(x.Env, launch); ok {
			result.managed = &managed
		}
	}
	x.programs[key] = result
	return result
}

func (x *exam) checkProgram(s *server, launch config.Server, hosts host.Set) {
	found := x.findProgram(launch)
	shown := launch.Masked().Command
	if managed := found.managed; managed != nil {
		x.addFor(s, x.entryFix(s, diag.FixCommandPath), probe.ManagedRule(), host.RunsInEditor,
			fmt.Sprintf("%s works only through the PATH of %s, which an editor started from the desktop may lack",
				managed.Path, managed.Manager),
			"record the absolute command and its PATH with: clinectl doctor --fix")
	}
	if found.found {
		return
	}
	why := "is not on PATH"
	hint := "install it, or give its absolute path with: " + s.command("set", "--", "COMMAND", "ARG...")
	switch _, ownPath := launch.Env["PATH"]; {
	case launch.HoldsCommandLine():
		why = "is no program, but a whole command line"
		hint = `keep the program in "command", and list its arguments in "args"`
	case filepath.Base(launch.Command) == launch.Command && ownPath:
		why = `is not on the PATH that the entry's "env" sets`
		hint = "add its folder to that PATH, or remove it with: " + s.command("set", "--unset-env", "PATH")
	case filepath.Base(launch.Command) == launch.Command:
		if path, installed := x.Env.FindUnderNVM(launch.Command); installed {
			hint = fmt.Sprintf("nvm has it at %s; in a shell that has loaded nvm, run: %s", x.Env.Short(path),
				s.command("set", "--pin-path"))
		}
	case platform.Exists(launch.Command):
		why = "is not an executable file"
		hint = `make it executable, or put its interpreter in "command" and the file in "args"`
	default:
		why = "does not exist"
	}
	x.addFor(s, nil, ruleProgramMissing, hosts, fmt.Sprintf("the program %q %s, so it cannot start", shown, why), hint)
}

// script returns the file that an interpreter is to run, if the arguments name one without a variable.
func script(launch config.Server) string {
	if file, named := launch.Launch().Script(); named && !strings.ContainsAny(file, "$~@") {
		return file
	}
	return ""
}

func (x *exam) checkScript(s *server, launch config.Server, hosts host.Set) {
	file := script(launch)
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(launch.Cwd, file)
	}
	if file != "" && !platform.Exists(file) {
		x.addFor(s, nil, rulePathMissing, hosts, fmt.Sprintf("its script %s does not exist, so it exits at once", file),
			"build it, or correct the path with: "+s.command("set", "--", "COMMAND", "ARG..."))
	}
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~")
}

func isRelativeCommand(launch config.Server) bool {
	isPath := filepath.Base(launch.Command) != launch.Command
	return isPath && isRelative(launch.Command) && !launch.HoldsCommandLine()
}

// checkRelative reports a path that means something else in each folder, and says whether there is one.
func (x *exam) checkRelative(s *server, launch config.Server, hosts host.Set) bool {
	if filepath.IsAbs(launch.Cwd) {
		return false
	}
	candidates := []string{launch.Cwd, script(launch)}
	if isRelativeCommand(launch) {
		candidates = append(candidates, launch.Command)
	}
	i := slices.IndexFunc(candidates, isRelative)
	if i < 0 {
		return false
	}
	dir := "DIR"
	if platform.Exists(x.Env.Abs(candidates[i])) {
		dir = x.Env.Abs(launch.Cwd)
	}
	x.addFor(s, nil, ruleRelativePath, hosts,
		fmt.Sprintf("%s is a relative path, and Cline starts the server in a folder of its own choosing", candidates[i]),
		"write the absolute path, or set the folder with: "+s.command("set", "--cwd", dir))
	return true
}
