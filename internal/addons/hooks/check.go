package hooks

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/platform"
)

// check is a file in a folder of hooks that is being judged.
type check struct {
	*addons.File
	env   platform.Env
	event string
}

// Check judges a file in a folder of hooks without running it. The verdicts are nil for a file
// that is not meant as a hook, such as a script that a hook calls.
func Check(places *addons.Places, file *addons.File) diag.Verdicts {
	file.CheckSafety()
	c := check{File: file, env: places.Env, event: eventOf(file.Place.Inner)}
	if c.event == "" {
		if c.checkMisnamed() {
			return addons.Verdicts(nil)
		}
		return nil
	}
	running := c.checkFound()
	if filepath.Ext(c.Path) != ".ps1" && addons.IsUTF16(c.Data) { // only PowerShell reads UTF-16
		c.CheckIsText(running)
		running = nil
	}
	running = running.Without(c.checkFirstLine(running))
	running = running.Without(c.checkLineEnds(running))
	c.checkExitCode(running)
	c.checkToolNames(running)
	if !places.CheckAtRoot(file, running) {
		running = nil
	}
	return addons.Verdicts(running)
}

// notRun reports why some hosts do not run the hook.
func (c check) notRun(rule diag.Rule, hosts host.Set, cause, hint string) {
	c.Report(rule, hosts, cause+", so the hook is never run by "+addons.Who(hosts), hint)
}

// checkFound returns the hosts that start the hook, and says why the others do not.
func (c check) checkFound() host.Set {
	hasEvent := host.HookEvents[c.event]
	found := finders(c.env, c.Path, c.event)
	running := found.Intersect(c.Place.Hosts).Intersect(hasEvent)

	lacking := c.Place.Hosts.Without(hasEvent)
	eventRule := ruleEvent
	if len(lacking) == len(c.Place.Hosts) {
		eventRule = addons.AsWarning(eventRule)
	}
	c.Report(eventRule, lacking, fmt.Sprintf("a %s hook is never run by %s", c.event, addons.Who(lacking)),
		"see the events of each host with: clinectl rules "+ruleEvent.ID)

	// A team keeps PreToolUse beside PreToolUse.ps1, or links one hook from a second folder.
	missing := hasEvent.Without(running).Without(c.servedByTwin())
	c.reportFolder(missing.Without(c.Place.Hosts))
	missing = missing.Intersect(c.Place.Hosts)
	c.notRun(ruleLink, missing.Intersect(host.ChoosesInterpreter), "the file is a symbolic link",
		"put a small script here that runs the file which the link leads to")
	c.reportProgram(missing.Intersect(host.RunsHooksAsPrograms))
	return running
}

// servedByTwin returns the hosts that run another hook in this one's place: a copy of it, a script
// that calls it, or its counterpart for this system.
func (c check) servedByTwin() host.Set {
	var served host.Set
	for _, hook := range Find(addons.NewPlaces(c.env), c.Place.Root) {
		if hook.Event != c.event || hook.Path == c.Path || hook.InProject != (c.Place.Root != "") {
			continue
		}
		data, _ := platform.ReadFile(hook.Path) // one that cannot be read is no twin
		isOtherSystems := filepath.Dir(hook.Path) == c.Place.Path && c.isForOtherSystem()
		callsIt := c.Place.Inner != c.event && bytes.Contains(data, []byte(c.Place.Inner))
		if isOtherSystems || callsIt || bytes.Equal(data, c.Data) {
			served = served.Union(hook.Hosts)
		}
	}
	return served
}

// isForOtherSystem reports whether the name is the one that editors want on Windows, or elsewhere.
func (c check) isForOtherSystem() bool {
	isProgramName := c.Place.Inner == c.event || c.Place.Inner == c.event+".ps1"
	return isProgramName && c.Place.Inner != programName(c.env, c.event)
}

func (c check) reportFolder(hosts host.Set) {
	rule := ruleFolder
	if c.event != host.PreToolUse {
		rule = addons.AsNote(rule)
	}
	hint := "if you need it there, move it to .clinerules/hooks"
	switch {
	case c.Place.Root != "":
	case hosts.Overlaps(host.ChoosesInterpreter):
		hint = "if you need it there, copy it to " + c.env.Short(filepath.Join(c.env.ClineDir(), "hooks"))
	default:
		hint = "if you need it there, put it into Cline/Hooks in your documents folder"
	}
	c.Report(rule, hosts, "the hooks in this folder are never run by "+addons.Who(hosts), hint)
}

func (c check) reportProgram(hosts host.Set) {
	if c.isForOtherSystem() {
		c.reportOtherSystem(hosts)
		return
	}
	if !hasProgramName(c.env, c.Path, c.event) {
		wanted := programName(c.env, c.event)
		hint := "rename it to " + wanted + ", and make it executable"
		if c.env.OS == "windows" {
			hint = "add a script named " + wanted + " that does the same"
		}
		c.notRun(addons.AsWarning(ruleName), hosts, "the file is not named exactly "+wanted, hint)
		return
	}
	rule := ruleNotExecutable
	if c.event != host.PreToolUse {
		rule = addons.AsWarning(rule)
	}
	c.notRun(rule, hosts, "the file is not executable",
		"run: "+diag.Shell("chmod", "+x", c.env.Short(c.Path)))
}

// reportOtherSystem is mild, since a team on Windows lints on a Linux runner. A missing guard still matters.
func (c check) reportOtherSystem(hosts host.Set) {
	rule := addons.AsNote(ruleName)
	if c.event == host.PreToolUse {
		rule = addons.AsWarning(ruleName)
	}
	systems := "Windows"
	if c.env.OS == "windows" {
		systems = "macOS and Linux"
	}
	message := fmt.Sprintf("a hook of this name is run by %s only on %s", addons.Who(hosts), systems)
	c.Report(rule, hosts, message, "if you need it on this system, add a script named "+programName(c.env, c.event))
}

// checkFirstLine returns the hosts that cannot start the hook's interpreter.
func (c check) checkFirstLine(running host.Set) (failing host.Set) {
	command := interpreter(c.env, c.Path, c.Data)
	if strings.HasPrefix(command[0], "-") || strings.Contains(command[0], "=") {
		failing = running.Intersect(host.ChoosesInterpreter)
		cause := fmt.Sprintf("the CLI takes %q in the first line for a program", command[0])
		c.notRun(ruleFirstLine, failing, cause, "name the program directly after env, as in: #!/usr/bin/env node")
	}
	return failing
}

// checkLineEnds returns the hosts for which a Windows editor has broken the first line.
func (c check) checkLineEnds(running host.Set) (failing host.Set) {
	if c.env.OS == "windows" || filepath.Ext(c.Path) == ".ps1" {
		return nil
	}
	inShell := isShell(interpreter(c.env, c.Path, c.Data)[0])
	firstLine, _, _ := bytes.Cut(c.Data, []byte("\n"))
	editors := running.Intersect(host.RunsHooksAsPrograms)
	switch {
	case bytes.HasPrefix(c.Data, []byte(bom.Mark+"#!")):
		message := "a byte order mark hides the first line, so the hook is run with sh by " + addons.Who(editors)
		c.Report(ruleFirstLine, editors, message, "save it as UTF-8 without the mark", diag.Edit{End: len(bom.Mark)})
		if !inShell {
			return editors
		}
	case bytes.HasSuffix(firstLine, []byte("\r")):
		hosts := editors
		if inShell {
			hosts = running
		}
		unix := strings.ReplaceAll(string(c.Data), "\r\n", "\n")
		c.Report(ruleFirstLine, hosts, "the lines end in CRLF, which breaks the script when it is run by "+addons.Who(hosts),
			"save it with LF line ends", diag.Edit{End: len(c.Data), New: unix})
		if shebang(c.Data) != nil {
			return editors
		}
	}
	return nil
}

var exitsWithTwo = lazy.Pattern(`(?m)^[^#\n]*?\b(exit[ (]+2)\b`)

// checkExitCode reports a guard that was written for Claude Code.
func (c check) checkExitCode(running host.Set) {
	if c.event != host.PreToolUse || bytes.Contains(c.Data, []byte("cancel")) {
		return
	}
	if match := exitsWithTwo().FindSubmatchIndex(c.Data); match != nil {
		c.ReportAt(match[2], ruleExitCode, running, "exit code 2 stops a call in Claude Code, but Cline runs the tool",
			`print {"cancel": true} and exit with 0; then try it with: clinectl hook test TOOL`)
	}
}

// A name that is compared has quotes or operators around it. One in a sentence is only talked about.
const (
	beforeCompared  = `(?:["'|(/^*=]|= |grep(?: -\w+)* |^[ \t]*)`
	legacyToolNames = `(execute_command|write_to_file|replace_in_file|use_mcp_tool)`
	afterCompared   = `(?:["'|)/$*;\r\n]| [\]|&])`
)

var (
	legacyToolName = lazy.Pattern(`(?m)^[^#\n]*?` + beforeCompared + legacyToolNames + afterCompared)
	sharedToolName = lazy.Pattern(`run_commands|read_files|apply_patch|["'|]editor\b|\beditor["'|)]|[a-z]__[a-z*]`)
)

// checkToolNames reports a hook that was written for the tools of the legacy extension alone.
func (c check) checkToolNames(running host.Set) {
	match := legacyToolName().FindSubmatchIndex(c.Data)
	if match == nil || !strings.HasSuffix(c.event, "ToolUse") || sharedToolName().Match(c.Data) {
		return
	}
	hosts := running.Without(host.UsesLegacyToolNames)
	name := string(c.Data[match[2]:match[3]])
	message := fmt.Sprintf("the hook looks for %s, a name that is never sent by %s", name, addons.Who(hosts))
	now := "SERVER__TOOL"
	if name != legacyMCPTool {
		now = Call{Tool: name}.fromLegacy().Tool
	}
	c.ReportAt(match[2], ruleToolName, hosts, message, "look for "+now+" too; try it with: clinectl hook test "+now)
}
