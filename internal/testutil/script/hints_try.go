package script

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const exitWrongUsage = 2

// A hint is run only if that leaves no trace, since the script goes on in the same state.
var (
	// These commands only read, so a hint that names one is run as it is.
	readingCommands = []string{
		"mcp list", "mcp show", "mcp logs", "mcp export", "secret list", "skill list", "skill show",
		"history", "paths",
	}
	// Even a dry run of these starts servers or asks a registry, which the script would notice.
	intrusiveCommands = []string{
		"doctor", "setup", "sync", "mcp update", "mcp pin", "skill add", "skill update", "skill sync",
	}
)

// try says what is wrong with a hint, or returns "". It changes nothing and starts no server.
func (h hint) try() (problem string) {
	if problem := h.checkUsage(); problem != "" || !h.isReady {
		return problem
	}
	flags, isHarmless := h.harmlessFlags()
	if !isHarmless {
		return ""
	}
	output, code := runClinectl(withFlags(h.args, flags...))
	opensWizard := strings.Contains(output, "clinectl mcp add NAME -- COMMAND")
	switch {
	case opensWizard || strings.Contains(output, "terminal"): // the person has one, and the script has not
		return ""
	case code == exitWrongUsage:
		return "in this state that is wrong usage: " + output
	case code != 0 && h.error != "" && slices.Contains(messageLines(output), h.error):
		return "that fails with the same error: " + output
	}
	return ""
}

// harmlessFlags returns the flags with which the hint can be run without a trace.
func (h hint) harmlessFlags() (flags []string, isHarmless bool) {
	help, _ := runClinectl(withFlags(h.args, "--help"))
	isCommand := func(command string) bool { return strings.Contains(help, "Usage:\n  clinectl "+command+" ") }
	if slices.ContainsFunc(intrusiveCommands, isCommand) || slices.Contains(h.args, "--from") {
		return nil, false
	}
	if isCommand("lint") || isCommand("skill lint") { // it only reads, unless it is to fix
		return nil, !slices.Contains(h.args, "--fix") && !slices.Contains(h.args, "--write-baseline")
	}
	for _, flag := range []string{"--dry-run", "--no-verify"} {
		if strings.Contains(help, "  "+flag+" ") {
			flags = append(flags, flag)
		}
	}
	return flags, slices.Contains(flags, "--dry-run") || slices.ContainsFunc(readingCommands, isCommand)
}

// checkUsage has the real command tree read the hint. A folder that does not exist stops the
// command after its flags and arguments have been accepted.
func (h hint) checkUsage() (problem string) {
	const missingFolder = "no-such-folder-for-a-hint"
	var args []string
	for _, arg := range h.args {
		switch arg {
		case "FLAG...":
		case "SECONDS", "N":
			args = append(args, "60")
		default:
			args = append(args, arg)
		}
	}
	output, code := runClinectl(withFlags(args, "-C", missingFolder))
	if code == 0 || strings.Contains(output, missingFolder) { // --help ends before -C is applied
		return ""
	}
	return "that is no command: " + output
}

// withFlags adds flags in front of the "--" that a server's own command follows.
func withFlags(args []string, flags ...string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Concat(args[:end], flags, args[end:])
}

// runClinectl gives the command a line of input, as the person would give secret set its value.
func runClinectl(args []string) (output string, code int) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, ownProgram, args...)
	command.Stdin = strings.NewReader("value\n")
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		return err.Error(), exitWrongUsage
	}
	return string(printed), command.ProcessState.ExitCode()
}

// ownProgram is read at the start, because a command may move or delete the program.
var ownProgram, _ = os.Executable()
