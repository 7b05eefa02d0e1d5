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
