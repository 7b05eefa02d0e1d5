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
	message := fmt.Sprintf(`the server ended (%s) before it answered %s; Cline shows this as "Connection closed"`, exit, o.step)
	if o.stray != "" {
		message += fmt.Sprintf("\nit printed %q on stdout", o.quote(o.stray))
	}
	hint := o.hintFromOutput(o.stderr + "\n" + o.stray)
	switch {
	case hint != "":
	case o.stderr == "":
		hint = "run the command by hand: an MCP server keeps running and reads its stdin"
	default:
		hint = "the end of its stderr should name the cause; to see all of it, run the command by hand"
	}
	inside := o.environment()
	if cause, cure, found := o.otherSystem(true); found {
		return ruleExited.Finding(nil, message+"\n"+cause, cure)
	}
	if i := slices.IndexFunc(o.Args, func(arg string) bool { return looksLikeFile(arg) && !platform.Exists(inside.Abs(arg)) }); i >= 0 {
		missing := o.Args[i]
		where := tildeNote(o.Args[i])
		cure := "correct the path"
		if launcher.IsEscapedPath(missing) {
			where = ": its single backslashes were read as escapes"
			cure = "write each backslash twice: clinectl doctor --fix"
		} else if !filepath.IsAbs(missing) {
			where = cmp.Or(where, " in the folder where it starts")
			cure = "write the path in full, or say where it starts: " + o.set("--cwd DIR")
		}
		message += fmt.Sprintf("\nthere is no file %q%s", o.quote(missing), where)
		// A server that does not name the file may have found it elsewhere, and ended for another reason.
		if o.stderr != "" && !strings.Contains(o.stderr, filepath.Base(missing)) {
			cure += "; " + hint
		}
		hint = cure
	}
	return ruleExited.Finding(nil, message, hint)
}

// otherSystem explains an entry that was written for another operating system. Started says whether its program was found.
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
	return !strings.ContainsAny(arg, " =@") && !strings.Contains(arg, "://") &&
		(slices.Contains(scripts, filepath.Ext(arg)) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "~/"))
}

func tildeNote(path string) string {
	if strings.HasPrefix(path, "~") || strings.HasPrefix(path, "$") {
		return " (Cline expands neither ~ nor $NAME)"
	}
	return ""
}

func (o *observation) commandFinding() diag.Finding {
	inside := o.environment()
	command := o.quote(o.Command)
	message := fmt.Sprintf(`the command %q is not found%s; Cline shows this as "spawn ENOENT"`, command, tildeNote(o.Command))
	hint := "install it, or give its full path"
	word, _, several := strings.Cut(o.Command, " ")
	_, isLine := inside.LookPath(word, inside.Get("PATH"), "")
	elsewhere, onShellPath := o.env.LookPath(o.Command, o.env.Get("PATH"), inside.Dir)
	withLauncher, isPackage := launcher.ForPackage(o.Command)
	cause, cure, foreign := o.otherSystem(false)
	switch info, err := os.Stat(inside.Abs(o.Command)); {
	case wrap.IsWrapped(o.Server):
		hint = "clinectl has moved; point the entry at this one with: clinectl mcp wrap " + o.typedName()
	case foreign:
		message = message + "\n" + cause
		hint = cure
	case isPackage:
		hint = "it is a package, not a program: " + o.set("-- "+diag.Shell(append(withLauncher, o.Masked().Args...)...))
	case strings.TrimSpace(o.Command) != o.Command:
		hint = `"command" starts or ends with a space, which Cline keeps: remove it`
	case several && isLine:
		hint = `"command" holds a whole command line, and no shell splits it: put the program there and the rest in "args"`
	case onShellPath:
		hint = fmt.Sprintf("the entry's own PATH lacks %s: add that folder", filepath.Dir(elsewhere))
	case err == nil && !info.IsDir() && filepath.Base(o.Command) != o.Command:
		message = fmt.Sprintf("the command %q is not executable", command)
		hint = "chmod +x " + diag.Shell(inside.Abs(o.Command))
	}
	return ruleCannotStart.Finding(nil, message, hint)
}

func (o *observation) startFinding(cause error) diag.Finding {
	hint := "run the command by hand to see what it needs"
	if errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, syscall.ENOEXEC) {
		hint = "check the script's first line: it must be #! and an installed interpreter, and not end in CRLF"
	}
	return ruleCannotStart.Finding(nil, fmt.Sprintf("the command %q cannot be started: %v", o.quote(o.Command), cause), hint)
}

// stderrTail returns the last lines, less the frames of a stack trace, which would push its cause out.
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
