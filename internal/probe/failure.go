package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/host"
)

// judgeFailure settles the hosts that are left when a request got no result.
func (j *judgement) judgeFailure() {
	finding := j.failure()
	switch {
	case errors.Is(j.err, errLogin):
		j.result.Login = true
		j.warn(host.All, finding)
		j.settle(host.All, diag.Unknown)
		return
	case j.greeted() && !j.greeting.Get("capabilities.tools").Exists() && (isMethodNotFound(j.err) || errors.Is(j.err, errTimeout)):
		j.fail(host.Set{host.CLI}, ruleRefused.Finding(nil, "the server has no tools, but the CLI asks for them and counts the refusal as a failure", "have the server answer tools/list, if only with an empty list"))
		j.warn(host.All, noToolsFinding())
		return
	case errors.Is(j.err, errTimeout):
		patient := j.patient()
		if j.patience > 0 && len(j.standing.Without(patient)) == 0 {
			finding.Severity = diag.SeverityWarning
		}
		j.warn(host.All, finding)
		j.settle(patient, diag.Unknown)
	}
	j.fail(host.All, finding)
}

// patient returns the hosts that would have waited longer than the run did.
func (o *observation) patient() host.Set {
	limit := host.StartLimit
	if o.greeted() {
		limit = host.ListLimit
	}
	return o.hosts.Intersect(host.Where(func(h host.Host) bool { return limit(h, o.Timeout) > o.wait(limit) }))
}

// failure says why the last request got no result.
func (o *observation) failure() diag.Finding {
	finding := o.symptom()
	if note := o.unexpanded(); note != "" && !errors.Is(o.err, errLogin) {
		finding.Message += "\n" + note
	}
	if o.cause != nil {
		finding.Rule, finding.Hint, finding.Message = o.cause.Rule, o.cause.Hint, o.cause.Message+"\n"+finding.Message
	}
	if tail := o.stderrTail(); tail != "" {
		finding.Message += "\nthe end of its stderr:\n" + tail
	}
	return finding
}

func (o *observation) symptom() diag.Finding {
	if exit, ok := errors.AsType[exitError](o.err); ok {
		return o.exitFinding(exit)
	}
	if start, ok := errors.AsType[startError](o.err); ok {
		return o.startFinding(start.error)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](o.err); ok && o.isOwnRefusal(refusal) {
		return o.refusalFinding(refusal.Code, refusal.Message, string(refusal.Data))
	}
	switch {
	case errors.Is(o.err, errTimeout):
		return o.timeoutFinding()
	case errors.Is(o.err, errNoCommand):
		return o.commandFinding()
	case errors.Is(o.err, errNoFolder):
		return ruleCannotStart.Finding(nil, fmt.Sprintf(`the "cwd" %q is not a folder%s`, o.Cwd, tildeNote(o.Cwd)), o.set("--cwd DIR"))
	case errors.Is(o.err, errStray):
		return o.noiseFinding()
	case errors.Is(o.err, errGlued):
		return ruleNoise.Finding(nil, fmt.Sprintf("the server prints %q on stdout with no line end, which swallows its answer to %s", o.quote(o.glued), o.step), o.noiseHint())
	case errors.Is(o.err, errFramed):
		return ruleBadAnswer.Finding(nil, "the server frames its messages with Content-Length headers, where MCP has one message on each line", "have the server read and write lines of JSON")
	case errors.Is(o.err, errTooLarge):
		return ruleBadAnswer.Finding(nil, fmt.Sprintf("the server floods its output in answer to %s: %v", o.step, errTooLarge), "look for a loop that prints without a line end")
	case o.Type == config.Stdio:
		return ruleBadAnswer.Finding(nil, fmt.Sprintf("no answer to %s: %s", o.step, o.quote(o.err.Error())), "run the command by hand to see what it does")
	}
	return o.remoteFinding()
}

// isOwnRefusal is false for the error with which the SDK wraps a request that never arrived.
func (o *observation) isOwnRefusal(refusal *jsonrpc.Error) bool { return o.err == error(refusal) } //nolint:errorlint // Identity is the point.

func isMethodNotFound(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && refusal.Code == jsonrpc.CodeMethodNotFound
}

func (o *observation) refusalFinding(code int64, message, data string) diag.Finding {
	const unsupportedVersion, newProtocol = -32022, "2026-07-28"
	if cause, fromProxy := strings.CutPrefix(message, "clinectl proxy: "); fromProxy && o.step == methodInitialize {
		return ruleCannotStart.Finding(nil, "the proxy cannot use the server: "+o.quote(cause), "")
	}
	said := fmt.Sprintf("%q (%d)", o.quote(message), code)
	if o.step == methodInitialize && (code == unsupportedVersion || code == jsonrpc.CodeMethodNotFound || strings.Contains(message+data, newProtocol)) {
		cause := "the server refuses initialize, as one does that speaks only MCP " + newProtocol + ", which no Cline host does: "
		if code == unsupportedVersion && data != "" && !strings.Contains(data, newProtocol) {
			cause = "the server refuses MCP " + o.protocol() + ", the version that Cline offers: "
		}
		return ruleProtocol.Finding(nil, cause+said, protocolHint+o.orWrap("translate"))
	}
	hint := "check the settings that the server's documentation asks for"
	switch o.step {
	case methodCall:
		hint = "see its parameters with: clinectl mcp tools " + diag.Shell(o.Name)
	case methodRead:
		hint = "see what it offers with: clinectl mcp resources " + diag.Shell(o.Name)
	}
	return ruleRefused.Finding(nil, fmt.Sprintf("the server answers %s with an error: %s", o.step, said), hint)
}

func (o *observation) timeoutFinding() diag.Finding {
	if o.step != methodInitialize && o.step != methodListTools {
		return ruleSlowList.Finding(nil, fmt.Sprintf("timed out: the server did not answer %s within %s, where Cline gives up too", o.step, seconds(host.Timeout(o.Timeout))), o.set("--timeout SECONDS"))
	}
	rule, waited, hint := ruleSlowStart, o.wait(host.StartLimit), "if it is only slow, as in a first download: "
	if o.greeted() {
		rule, waited, hint = ruleSlowList, o.wait(host.ListLimit), "if it is only slow: "
	}
	message := fmt.Sprintf("timed out: the server did not answer %s within %s", o.step, seconds(waited))
	if patient := o.patient(); len(patient) > 0 {
		message += fmt.Sprintf("; %s would wait longer", patient)
	}
	if o.stray != "" {
		message += fmt.Sprintf("\nit printed %q on stdout", o.quote(o.stray))
	}
	longer := min(max(2*int(waited.Seconds()), host.DefaultTimeout), host.MaxTimeout)
	return rule.Finding(nil, message, hint+o.set(fmt.Sprintf("--timeout %d", longer)))
}

func (o *observation) exitFinding(exit exitError) diag.Finding {
	message := fmt.Sprintf(`the server ended (%s) before it answered %s; Cline shows this as "Connection closed"`, exit, o.step)
	if o.stray != "" {
		message += fmt.Sprintf("\nit printed %q on stdout", o.quote(o.stray))
	}
	hint := "set what it asks for: " + o.set("-e NAME=value")
	if o.stderr == "" {
		hint = "run the command by hand: an MCP server keeps running and reads its stdin"
	}
	inside := o.environment()
	for _, arg := range o.Args {
		if _, err := os.Stat(inside.Abs(arg)); errors.Is(err, fs.ErrNotExist) && looksLikeFile(arg) {
			message += fmt.Sprintf("\nthere is no file %q%s", o.quote(arg), tildeNote(arg))
			if hint = "correct the path"; !filepath.IsAbs(arg) {
				hint = "write the path in full, or say where it starts: " + o.set("--cwd DIR")
			}
			break
		}
	}
	return ruleExited.Finding(nil, message, hint)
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
	inside, command := o.environment(), o.quote(o.Command)
	message := fmt.Sprintf(`the command %q is not found%s; Cline shows this as "spawn ENOENT"`, command, tildeNote(o.Command))
	hint := "install it, or give its full path"
	word, _, several := strings.Cut(o.Command, " ")
	_, isLine := inside.LookPath(word, inside.Get("PATH"), "")
	elsewhere, onShellPath := o.env.LookPath(o.Command, o.env.Get("PATH"), inside.Dir)
	switch info, err := os.Stat(inside.Abs(o.Command)); {
	case several && isLine:
		hint = `"command" holds a whole command line, and no shell splits it: put the program there and the rest in "args"`
	case onShellPath:
		hint = fmt.Sprintf("the entry's own PATH lacks %s: add that folder", filepath.Dir(elsewhere))
	case err == nil && !info.IsDir() && filepath.Base(o.Command) != o.Command:
		message, hint = fmt.Sprintf("the command %q is not executable", command), "chmod +x "+diag.Shell(inside.Abs(o.Command))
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
		isFrame := strings.HasPrefix(line, "    at ")
		if line = o.quote(line); line != "" && !isFrame {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines[max(len(lines)-shown, 0):], "\n")
}
