package probe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

func (o *observation) exitFinding(exit exitError) diag.Finding {
	const problem = `the server ended (%s) before it answered %s; Cline shows this as "Connection closed"`
	message := fmt.Sprintf(problem, exit, o.step)
	if o.stray != "" {
		message += fmt.Sprintf("\nit printed %q on stdout", o.quote(o.stray))
	}
	if cause, hint, found := o.otherSystem(true); found {
		return ruleExited.Finding(nil, message+"\n"+cause, hint)
	}
	missing, found := o.missingFile()
	if !found {
		return ruleExited.Finding(nil, message, o.exitHint())
	}
	cause, hint := o.explainMissingFile(missing)
	// A server that does not name the file may have found it elsewhere, and ended for another reason.
	if o.stderr != "" && !strings.Contains(o.stderr, filepath.Base(missing)) {
		hint += "; " + o.exitHint()
	}
	return ruleExited.Finding(nil, message+"\n"+cause, hint)
}

func (o *observation) exitHint() string {
	if hint := o.hintFromOutput(o.stderr + "\n" + o.stray); hint != "" {
		return hint
	}
	if o.stderr == "" {
		return "run the command by hand: an MCP server keeps running and reads its stdin"
	}
	return "the end of its stderr should name the cause; to see all of it, run the command by hand"
}

// missingFile returns the first argument that looks like a file and is none.
func (o *observation) missingFile() (path string, found bool) {
	inside := o.environment()
	for _, arg := range o.Args {
		if looksLikeFile(arg) && !platform.Exists(inside.Abs(arg)) {
			return arg, true
		}
	}
	return "", false
}

func (o *observation) explainMissingFile(path string) (cause, hint string) {
	cause = fmt.Sprintf("there is no file %q", o.quote(path))
	switch {
	case launcher.IsEscapedPath(path):
		cause += ": its single backslashes were read as escapes"
		return cause, "write each backslash twice: clinectl doctor --fix"
	case !filepath.IsAbs(path):
		cause += cmp.Or(tildeNote(path), " in the folder where it starts")
		return cause, "write the path in full, or say where it starts: " + o.set("--cwd DIR")
	}
	return cause, "correct the path"
}

// otherSystem explains an entry that was written for another operating system. Started says whether
// its program was found.
func (o *observation) otherSystem(started bool) (cause, hint string, found bool) {
	inner := wrap.Inner(o.Server).Masked()
	mismatch, found := inner.Launch().Mismatch(o.env.OS, inner.Cwd, started && !wrap.IsWrapped(o.Server))
	hint = "write the command and its paths for this machine"
	if plain := inner.WithoutCmd(); plain.Command != inner.Command {
		hint = "leave out cmd /c: " + o.set("-- "+plain.Target())
	}
	return fmt.Sprintf("%s makes this an entry for %s", o.quote(mismatch.Sign), mismatch.System), hint, found
}

func looksLikeFile(arg string) bool {
	scripts := []string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh", ".jar"}
	if strings.ContainsAny(arg, " =@") || strings.Contains(arg, "://") {
		return false
	}
	startsLikePath := strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "~/")
	return startsLikePath || slices.Contains(scripts, filepath.Ext(arg))
}

func tildeNote(path string) string {
	if strings.HasPrefix(path, "~") || strings.HasPrefix(path, "$") {
		return " (Cline expands neither ~ nor $NAME)"
	}
	return ""
}

func (o *observation) commandFinding() diag.Finding {
	command := o.quote(o.Command)
	const problem = `the command %q is not found%s; Cline shows this as "spawn ENOENT"`
	message := fmt.Sprintf(problem, command, tildeNote(o.Command))
	if wrap.IsWrapped(o.Server) {
		const hint = "clinectl has moved; point the entry at this one with: clinectl mcp wrap "
		return ruleCannotStart.Finding(nil, message, hint+o.typedName())
	}
	if cause, hint, found := o.otherSystem(false); found {
		return ruleCannotStart.Finding(nil, message+"\n"+cause, hint)
	}
	if hint := o.mistakenCommandHint(); hint != "" {
		return ruleCannotStart.Finding(nil, message, hint)
	}
	path := o.environment().Abs(o.Command)
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && filepath.Base(o.Command) != o.Command {
		message = fmt.Sprintf("the command %q is not executable", command)
		return ruleCannotStart.Finding(nil, message, "chmod +x "+diag.Shell(path))
	}
	return ruleCannotStart.Finding(nil, message, "install it, or give its full path")
}

// mistakenCommandHint recognises the usual mistakes in "command". It returns "" for any other.
func (o *observation) mistakenCommandHint() string {
	inside := o.environment()
	if withLauncher, isPackage := launcher.ForPackage(o.Command); isPackage {
		line := diag.Shell(append(withLauncher, o.Masked().Args...)...)
		return "it is a package, not a program: " + o.set("-- "+line)
	}
	if strings.TrimSpace(o.Command) != o.Command {
		return `"command" starts or ends with a space, which Cline keeps: remove it`
	}
	firstWord, _, hasMore := strings.Cut(o.Command, " ")
	_, isProgram := inside.LookPath(firstWord, inside.Get("PATH"), "")
	if hasMore && isProgram {
		return `"command" holds a whole command line, and no shell splits it: ` +
			`put the program there and the rest in "args"`
	}
	if path, onShellPath := o.env.LookPath(o.Command, o.env.Get("PATH"), inside.Dir); onShellPath {
		return fmt.Sprintf("the entry's own PATH lacks %s: add that folder", filepath.Dir(path))
	}
	return ""
}

func (o *observation) startFinding(cause error) diag.Finding {
	hint := "run the command by hand to see what it needs"
	if errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, syscall.ENOEXEC) {
		hint = "check the script's first line: it must be #! and an installed interpreter, and " +
			"not end in CRLF"
	}
	message := fmt.Sprintf("the command %q cannot be started: %v", o.quote(o.Command), cause)
	return ruleCannotStart.Finding(nil, message, hint)
}

// stderrTail returns the last lines, less the frames of a stack trace, which would push its cause
// out.
func (o *observation) stderrTail() string {
	const shown = 12
	var lines []string
	for line := range strings.Lines(o.secrets.Text(o.stderr)) {
		runes := []rune(strings.TrimSpace(line))
		if len(runes) > longestQuote {
			runes = slices.Concat(runes[:longestQuote/2], []rune("…"), runes[len(runes)-longestQuote/2:])
		}
		if len(runes) > 0 && !strings.HasPrefix(line, "    at ") {
			lines = append(lines, "  "+string(runes))
		}
	}
	return strings.Join(lines[max(len(lines)-shown, 0):], "\n")
}
