package probe

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
)

// judgement takes an observation through the steps of a host's start. A host drops out at its first
// fault.
type judgement struct {
	*observation
	result   *Result
	standing host.Set
}

// judge adds the verdicts and findings of o's hosts to result, and returns the server's tools.
func (o *observation) judge(result *Result) []Tool {
	j := &judgement{observation: o, result: result, standing: o.hosts}
	result.StartMS = max(result.StartMS, (o.startTook + time.Millisecond - 1).Milliseconds())
	j.judgeStdout()
	if o.greeted() {
		j.judgeStart()
	}
	var tools []Tool
	if o.err == nil {
		tools = j.judgeTools()
		result.ToolList = o.toolList()
	} else {
		j.judgeFailure()
	}
	j.judgeEntry()
	j.judgeRoots()
	j.judgeOrphans()
	result.decide(j.standing, diag.Yes)
	result.offer(tools)
	return tools
}

// tool list holds the tools that Cline can get: without the proxy, those of the first page.
func (o *observation) toolList() *ToolList {
	hidden := config.Field(config.Field(o.firstPage, "_meta"), mcp.HiddenTools)
	tools := toolset.Of(slices.Concat(mcp.Items(o.firstPage.Get("tools")), mcp.Items(hidden)))
	return &ToolList{
		Greeting: o.greeting.Raw,
		Tools:    tools,
		secrets:  o.secrets,
		proxied:  wrap.IsWrapped(o.Server),
	}
}

// fail takes those of hosts that are still standing out, with a finding.
func (j *judgement) fail(hosts host.Set, finding diag.Finding) {
	j.warn(hosts, finding)
	j.settle(hosts, diag.No)
}

// warn reports a finding for those of hosts that are still standing.
func (j *judgement) warn(hosts host.Set, finding diag.Finding) {
	finding.Hosts = hosts.Intersect(j.standing).Names()
	if len(finding.Hosts) > 0 {
		j.result.report(finding)
	}
}

func (j *judgement) settle(hosts host.Set, verdict diag.Verdict) {
	j.result.decide(hosts.Intersect(j.standing), verdict)
	j.standing = j.standing.Without(hosts)
}

// validating returns the hosts that hold answers to the TypeScript SDK's schemas. Over stdio the
// CLI has a client of its own.
func (o *observation) validating() host.Set {
	if o.Type == config.Stdio {
		return host.UsesSDKStdioClient
	}
	return host.All
}

func (j *judgement) judgeStdout() {
	_, exited := errors.AsType[exitError](j.err)
	isTheFailure := errors.Is(j.err, errGlued) || errors.Is(j.err, errFlood)
	if j.stray == "" || exited || isTheFailure || j.listensInstead() {
		return
	}
	if j.hosts.Overlaps(host.StopsAtStdoutNoise) {
		j.fail(host.StopsAtStdoutNoise, j.noiseFinding())
		return
	}
	skipped := j.strayLine("an editor shows an error and skips the line")
	skipped.Severity = diag.SeverityWarning
	j.warn(host.All, skipped)
}

func (o *observation) noiseFinding() diag.Finding {
	return o.strayLine("the CLI ends a server at the first such line")
}

func (o *observation) strayLine(effect string) diag.Finding {
	const problem = "the server prints %q on stdout, which is not JSON; %s"
	return o.noise(fmt.Sprintf(problem, o.quote(o.stray), effect))
}

// noise returns the finding for text on stdout, with the hint that fits it.
func (o *observation) noise(message string) diag.Finding {
	runsScript := slices.Contains(o.Args, "run") || slices.Contains(o.Args, "start")
	switch {
	case strings.HasPrefix(o.stray, "> ") && runsScript:
		hint := "that is the package manager's banner: put --silent before the script's name, or " +
			"run the script's own command"
		return ruleNoise.Finding(nil, message, hint)
	case o.stray == "{":
		return ruleNoise.Finding(nil, message, "print each message on one line, without indentation")
	}
	return o.offerProxy(ruleNoise.Finding(nil, message, "print it to stderr instead"), "filter it out")
}

func (j *judgement) judgeStart() {
	j.judgeURL()
	j.judgeCertificate()
	j.judgeSpeed(ruleSlowStart, j.startTook, j.startLimit, "start")
	version := j.greeting.Get("protocolVersion")
	if version.Exists() && !slices.Contains(host.AcceptedProtocols, version.String()) {
		known := strings.Join(host.AcceptedProtocols, ", ")
		message := fmt.Sprintf(
			"the server answers with MCP version %q, and Cline knows only %s",
			j.quote(version.String()), known)
		j.fail(j.validating(), ruleProtocol.Finding(nil, message, protocolHint))
	}
	if fault := greetingFault(j.greeting); fault != "" {
		message := "Cline refuses the server's answer to initialize: " + fault
		hint := "correct the answer in the server"
		j.fail(j.validating(), ruleBadAnswer.Finding(nil, message, hint))
	}
	if j.envelope != "" {
		message := "Cline discards the server's answer and waits in vain: " + j.envelope
		hint := "correct the answer in the server"
		j.fail(j.validating(), ruleBadAnswer.Finding(nil, message, hint))
	}
	if j.textID {
		message := "Cline discards the server's answer and waits in vain: it gives the request's " +
			"id as a string"
		hint := "have the server return the id unchanged"
		j.fail(host.All.Without(j.validating()), ruleBadAnswer.Finding(nil, message, hint))
	}
}

// judgeURL fails a URL that answers, but that Node's fetch will not dial. The CLI ships with
// another runtime, so its verdict stays open.
func (j *judgement) judgeURL() {
	if why := host.FetchRefuses(j.URL); why != "" {
		hint := "move them to a header: " + j.set("URL --header 'Authorization: Basic BASE64'")
		if dialed, _ := url.Parse(j.URL); dialed.User == nil { // FetchRefuses has parsed it
			hint = "run the server on another port"
		}
		message := "the server answers, but an editor refuses to dial a URL " + why
		refused := ruleUnreachable.Finding(nil, message, hint)
		j.fail(host.DialsWithNodeFetch, j.offerProxy(refused, "dial it"))
		j.settle(host.All, diag.Unknown)
	}
}

func (j *judgement) judgeCertificate() {
	if j.anyCertificate && !j.lenient {
		message := "the server's TLS certificate is not trusted; it loads only because " + mcp.NoTLSCheck +
			"=0 turns the check off for every connection"
		hint := "trust this one certificate instead: start Cline with NODE_EXTRA_CA_CERTS naming " +
			"its file"
		unchecked := ruleTLS.Finding(nil, message, hint)
		unchecked.Severity = diag.SeverityWarning
		j.warn(host.All, unchecked)
	}
}

const protocolHint = "use a release of the server that also speaks MCP " + host.Protocol

// judgeSpeed fails the hosts that would have stopped waiting.
func (j *judgement) judgeSpeed(
	rule diag.Rule, took time.Duration, limit func(host.Host, float64) time.Duration, what string,
) {
	for _, h := range j.standing {
		allowed := limit(h, j.Timeout)
		if took <= allowed {
			continue
		}
		message := fmt.Sprintf("the server takes %s to %s, and %s waits only %s", seconds(took), what,
			j.env.Cline.Name(h), seconds(allowed))
		finding := rule.Finding(nil, message, "no setting raises this limit: make the server answer sooner")
		if j.Type == config.Stdio && j.env.Cline.Lacking(host.HeedsStdioTimeout).Has(h) {
			finding.Hint = "upgrade Cline: this version does not heed the entry's timeout"
		} else if host.HeedsTimeoutAtStart.Has(h) {
			finding.Hint = j.set(fmt.Sprintf("--timeout %d", host.DefaultTimeout))
			finding = finding.WithEntryFix(diag.FixTimeout)
		}
		j.fail(host.Set{h}, finding)
	}
}

func seconds(d time.Duration) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
}
