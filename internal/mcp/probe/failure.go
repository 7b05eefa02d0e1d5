package probe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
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
	case j.hasNoToolList():
		j.fail(host.FailsWithoutToolList, ruleRefused.Finding(nil,
			"the server has no tools, but the CLI asks for them and counts the refusal as a failure",
			"have the server answer tools/list, if only with an empty list"))
		j.warn(host.All, j.noToolsFinding())
		return
	case errors.Is(j.err, errTimeout) && !j.listensInstead():
		patient := j.patient()
		if j.patience > 0 && len(j.standing.Without(patient)) == 0 {
			finding.Severity = diag.SeverityWarning
		}
		j.warn(host.All, finding)
		j.settle(patient, diag.Unknown)
	}
	j.fail(host.All, finding)
}

// hasNoToolList is true of a server that declares no tools, and refuses or ignores tools/list.
func (o *observation) hasNoToolList() bool {
	if !o.greeted() || o.greeting.Get("capabilities.tools").Exists() {
		return false
	}
	return isMethodNotFound(o.err) || errors.Is(o.err, errTimeout)
}

// patient returns the hosts that would have waited longer than the run did.
func (o *observation) patient() host.Set {
	limit := o.startLimit
	if o.greeted() {
		limit = o.listLimit
	}
	waited := o.wait(limit)
	waitsLonger := func(h host.Host) bool { return limit(h, o.Timeout) > waited }
	return o.hosts.Intersect(host.Where(waitsLonger))
}

// failure says why the last request got no result.
func (o *observation) failure() diag.Finding {
	finding := o.symptom()
	if note := o.unexpanded(); note != "" && !errors.Is(o.err, errLogin) {
		finding.Message += "\n" + note
	}
	if o.cause != nil {
		finding.Rule = o.cause.Rule
		finding.Hint = o.cause.Hint
		finding.Message = o.cause.Message + "\n" + finding.Message
	}
	// The proxy's error holds it already.
	if tail := o.stderrTail(); tail != "" && finding.Rule != ruleCannotStart.ID {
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
	if o.newOnly {
		return o.newProtocolFinding()
	}
	if refusal := ownRefusal(o.err); refusal != nil {
		return o.refusalFinding(refusal.Code, refusal.Message, refusal.Data)
	}
	switch {
	case o.listensInstead():
		return o.listenerFinding()
	case errors.Is(o.err, errTimeout):
		return o.timeoutFinding()
	case errors.Is(o.err, errNoCommand):
		return o.commandFinding()
	case errors.Is(o.err, errNoFolder):
		message := fmt.Sprintf(`the "cwd" %q is not a folder%s`, o.Cwd, tildeNote(o.Cwd))
		return ruleCannotStart.Finding(nil, message, o.set("--cwd DIR"))
	case errors.Is(o.err, errStray):
		return o.noiseFinding()
	case errors.Is(o.err, errGlued):
		const message = "the server prints %q on stdout with no line end, which swallows its " +
			"answer to %s"
		return o.noise(fmt.Sprintf(message, o.quote(o.glued), o.step))
	case errors.Is(o.err, errFramed):
		message := "the server frames its messages with Content-Length headers, where MCP has " +
			"one message on each line"
		hint := "have the server read and write lines of JSON"
		return ruleBadAnswer.Finding(nil, message, hint)
	case errors.Is(o.err, errTooLarge):
		message := fmt.Sprintf(
			"the server floods its output in answer to %s: %v",
			o.step, errTooLarge)
		hint := "look for a loop that prints without a line end"
		return ruleBadAnswer.Finding(nil, message, hint)
	case errors.Is(o.err, mcp.ErrTooManyItems):
		message := fmt.Sprintf("%s: %v", o.step, o.err)
		hint := "have the server list fewer"
		return ruleBadAnswer.Finding(nil, message, hint)
	case errors.Is(o.err, errFlood):
		message := fmt.Sprintf(
			"the server floods stdout with lines such as %q, and does not answer %s",
			o.quote(o.stray), o.step)
		return ruleNoise.Finding(nil, message, "look for a loop that prints")
	case o.Type == config.Stdio:
		message := fmt.Sprintf("no answer to %s: %s", o.step, o.quote(o.err.Error()))
		hint := "run the command by hand to see what it does"
		return ruleBadAnswer.Finding(nil, message, hint)
	}
	return o.remoteFinding()
}

func isMethodNotFound(err error) bool {
	refusal := ownRefusal(err)
	return refusal != nil && refusal.Code == codeMethodNotFound
}

func (o *observation) newProtocolFinding() diag.Finding {
	message := "the server speaks only MCP " + mcp.StatelessProtocol + ", which no Cline host does"
	tooNew := ruleProtocol.Finding(nil, message, protocolHint)
	return o.offerProxy(tooNew, "translate")
}

func (o *observation) refusalFinding(code int64, message, data string) diag.Finding {
	said := fmt.Sprintf("%q (%d)", o.quote(message), code)
	switch failure, fromProxy := mcp.ReadProxyFailure(data); {
	case o.step != methodInitialize:
	case fromProxy:
		const longestCause = 16 << 10
		cause := o.secrets.Text(failure.Cause[:min(len(failure.Cause), longestCause)])
		hint := cmp.Or(o.secrets.Text(failure.Hint), o.hintFromOutput(cause))
		return ruleCannotStart.Finding(nil, "the proxy cannot use the server: "+cause, hint)
	case strings.Contains(message+data, mcp.StatelessProtocol):
		return o.newProtocolFinding()
	case code == codeUnsupportedVersion:
		message := "the server refuses MCP " + o.protocol() + ", the version that Cline offers: " + said
		return ruleProtocol.Finding(nil, message, protocolHint)
	case code == codeMethodNotFound:
		message := "the server does not know initialize, so it speaks only MCP " + mcp.StatelessProtocol +
			" or no MCP at all: " + said
		return ruleProtocol.Finding(nil, message, protocolHint)
	}
	hint := "check the settings that the server's documentation asks for"
	switch o.step {
	case methodCall:
		hint = "see its parameters with: clinectl mcp tools " + diag.Shell(o.Name)
	case methodRead:
		hint = "see what it offers with: clinectl mcp resources " + diag.Shell(o.Name)
	}
	message = fmt.Sprintf("the server answers %s with an error: %s", o.step, said)
	return ruleRefused.Finding(nil, message, hint)
}

func (o *observation) timeoutFinding() diag.Finding {
	if o.step != methodInitialize && o.step != methodListTools {
		waited := seconds(host.Timeout(o.Timeout))
		message := fmt.Sprintf(
			"timed out: the server did not answer %s within %s, where Cline gives up too",
			o.step, waited)
		return ruleSlowList.Finding(nil, message, o.set("--timeout SECONDS"))
	}
	rule := ruleSlowStart
	waited := o.wait(host.StartLimit)
	hint := "if it is only slow, as in a first download: "
	if o.greeted() {
		rule = ruleSlowList
		waited = o.wait(host.ListLimit)
		hint = "if it is only slow: "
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
