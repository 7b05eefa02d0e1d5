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

// SavedTarget returns an entry of a settings file as a target. Server is what the entry starts.
func SavedTarget(entry config.Entry, server config.Server) Target {
	return Target{Server: server, saved: true, login: entry.Login()}
}

// Starts holds the starts that it takes to verify one server, and what is known without any.
type Starts struct {
	Result   Result
	readings []reading
}

// NewStarts returns the starts of a server that no host has been added to yet.
func NewStarts(name string) Starts { return Starts{Result: newResult(name)} }

// reading is an entry as one host reads it.
type reading struct {
	host   host.Host
	target Target
}

// unsaved plans for the entry that add would write: one that refers to a secret runs through the
// proxy.
func unsaved(env platform.Env, server config.Server, opts Options) Starts {
	s := NewStarts(server.Name)
	hosts := opts.CountedHosts()
	server, err := wrap.IfNeeded(env, server)
	if err != nil {
		s.Result.decide(hosts, diag.No)
		s.Result.report(ruleCannotStart.Finding(hosts.Names(), err.Error(), ""))
		return s
	}
	for _, h := range hosts {
		s.Add(h, Target{Server: server, login: opts.Login})
	}
	return s
}

// Add says what one host would start.
func (s *Starts) Add(h host.Host, target Target) {
	if target.Disabled {
		s.Result.decide(host.Set{h}, diag.Unknown)
		const message = "the server is disabled, so it was not started"
		hint := "clinectl mcp enable " + diag.Shell(target.Name)
		s.Result.report(ruleDisabled.Finding([]string{string(h)}, message, hint))
		return
	}
	s.readings = append(s.readings, reading{h, target})
}

// launches gives hosts that would start the same thing one launch, unless exact.
func (s Starts) launches(env platform.Env, exact bool) []launch {
	var launches []launch
	for _, r := range s.readings {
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

// Verify makes the runs one after another, since a server may hold a port or a lock.
func (s Starts) Verify(ctx context.Context, env platform.Env, opts Options) Result {
	result := s.Result
	timedOut := false
	for _, l := range s.launches(env, opts.Exact) {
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
	s.updateRemembered(env, result.ToolList, opts)
	result.OK = !diag.Fails(result.Findings, false)
	return result
}
