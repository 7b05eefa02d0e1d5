package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// ApplyFix returns the edit that makes the fix of a finding.
func ApplyFix(env platform.Env, name string, kind diag.EntryFix) Edit {
	return Change(name, func(entry *live.Entry) error {
		switch kind {
		case diag.FixByProxy:
			entry.Wrapped = true
		case diag.FixHomePath:
			entry.Server = entry.MapText(func(text string) string { return ExpandHome(env, text) })
		case diag.FixTimeout:
			entry.Timeout = max(entry.Timeout, host.DefaultTimeout)
		case diag.FixToSSE:
			entry.Type = config.SSE
		case diag.FixToStreamableHTTP:
			entry.Type = config.StreamableHTTP
		case diag.FixFields:
			entry.Server = config.Fixed(entry.Server, config.LintOptions{Proxied: entry.Wrapped})
		case diag.FixCommandPath:
			probe.PinPath(env, &entry.Server)
		}
		return nil
	})
}

// ExpandHome does for a leading ~ what a shell would, and Cline does not.
func ExpandHome(env platform.Env, text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		return env.Home() + text[1:]
	}
	return text
}

func proxyRepairs(finding diag.Finding) bool { return finding.EntryFix == diag.FixByProxy }

// offerProxy wraps each server whose start showed a fault that the proxy repairs, if the person
// agrees and the server then works.
func (m Manager) offerProxy(ctx context.Context, plan *Plan) error {
	if !m.MayAgree(Offer) {
		return nil
	}
	for i, plain := range plan.Checked {
		if plain.Probe == nil || plain.require != Working {
			continue
		}
		at := slices.IndexFunc(plain.Probe.Findings, proxyRepairs)
		if at < 0 {
			continue
		}
		fault := plan.Hidden.Text(plain.Probe.Findings[at].Message)
		wrapIt := ApplyFix(m.Env, plain.Name, diag.FixByProxy)
		wrapped, err := m.tryProxy(ctx, *plan, wrapIt, fault)
		if err != nil {
			return err
		}
		if wrapped.Probe == nil {
			continue
		}
		if wrapped.Refused || len(wrapped.Probe.Where(diag.Yes)) < len(plain.Probe.Where(diag.Yes)) {
			m.say("%s does not work through the proxy either.", plain.Name)
			others := slices.DeleteFunc(plain.Findings, proxyRepairs)
			plan.Checked[i].Findings = slices.Concat(others, wrapped.Findings)
			continue
		}
		m.say("%s runs through the proxy, which repairs this: %s", plain.Name, fault)
		wrapped.ByProxy = true
		plan.Checked[i] = wrapped
		plan.addPersonal(wrapIt)
	}
	return nil
}

// tryProxy checks a copy of the plan in which a server is wrapped.
// It starts nothing if that is impossible or unwanted.
func (m Manager) tryProxy(ctx context.Context, plan Plan, wrapIt Edit, fault string) (Checked, error) {
	plan.addPersonal(wrapIt)
	entries, _ := m.changedEntries(&plan) // a server that cannot be wrapped gets no offer
	entries = slices.DeleteFunc(entries, func(entry changedEntry) bool { return entry.Name != wrapIt.Name })
	if len(entries) == 0 || entries[0].login.HasTokens() { // only mcp wrap moves a login
		return Checked{}, nil
	}
	question := Question{
		Kind: Offer,
		Text: fmt.Sprintf("Run %s through the proxy, which repairs this?", wrapIt.Name),
	}
	if m.Prompter.CanAsk() {
		question.Explain = func() { m.say("%s: %s", wrapIt.Name, fault) }
	}
	if agreed, err := m.Ask(ctx, question); err != nil || !agreed {
		return Checked{}, err
	}
	checked, err := m.try(ctx, &plan, entries)
	if err != nil {
		return Checked{}, err
	}
	return checked[0], nil
}
