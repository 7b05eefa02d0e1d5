package probe

import (
	"context"
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Target is a server to start or dial.
type Target struct {
	config.Server
	saved bool
	login config.Login
}

// plan holds the runs that one server needs, and what is known without any.
type plan struct {
	result   Result
	readings []reading
}

// reading is an entry as one host reads it.
type reading struct {
	host   host.Host
	target Target
}

// unsaved plans for the entry that add would write: one that refers to a secret runs through the
// proxy.
func unsaved(env platform.Env, server config.Server, opts Options) plan {
	p := plan{result: newResult(server.Name)}
	hosts := opts.hosts()
	server, err := wrap.IfNeeded(env, server)
	if err != nil {
		p.result.decide(hosts, diag.No)
		p.result.report(ruleCannotStart.Finding(hosts.Names(), err.Error(), ""))
		return p
	}
	for _, h := range hosts {
		p.add(h, Target{Server: server, login: opts.Login})
	}
	return p
}

func (p *plan) add(h host.Host, target Target) {
	if target.Disabled {
		p.result.decide(host.Set{h}, diag.Unknown)
		const message = "the server is disabled, so it was not started"
		hint := "clinectl mcp enable " + diag.Shell(target.Name)
		p.result.report(ruleDisabled.Finding([]string{string(h)}, message, hint))
		return
	}
	p.readings = append(p.readings, reading{h, target})
}

// launches gives hosts that would start the same thing one launch, unless exact.
func (p plan) launches(env platform.Env, exact bool) []launch {
	var launches []launch
	for _, r := range p.readings {
		next := newLaunch(env, r.target, r.host)
		i := slices.IndexFunc(launches, func(l launch) bool {
			isSame := l.SameLaunch(next.Server) && l.Timeout == next.Timeout && l.token == next.token
			return isSame && (!exact || l.hosts.Has(r.host))
		})
		if i < 0 {
			launches = append(launches, next)
		} else {
			launches[i].hosts = launches[i].hosts.Union(next.hosts)
		}
	}
	return launches
}

// verify makes the runs one after another, since a server may hold a port or a lock.
func (p plan) verify(ctx context.Context, env platform.Env, opts Options) Result {
	result := p.result
	timedOut := false
	for _, l := range p.launches(env, opts.Exact) {
		// Another run would wait past the entry's timeout, or have mcp-remote open a browser.
		if timedOut || result.Login && l.Type == config.Stdio {
			result.decide(l.hosts, diag.Unknown)
			continue
		}
		l.dryRun = opts.DryRun
		l.addStoredSecrets(ctx)
		runs := investigate(ctx, l)
		for _, seen := range runs {
			seen.judge(&result)
			timedOut = timedOut || errors.Is(seen.err, errTimeout)
		}
		if len(runs) == 1 && runs[0].err == nil {
			prepareOnDemand(ctx, l)
		}
	}
	p.updateRemembered(env, result.ToolList, opts)
	result.OK = !diag.Fails(result.Findings, false)
	return result
}
