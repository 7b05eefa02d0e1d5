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

// Cure returns the edit that makes a finding's cure.
func Cure(env platform.Env, name string, cure diag.Cure) Edit {
	return Change(name, func(entry *live.Entry) error {
		switch cure {
		case diag.CureWrap:
			entry.Wrapped = true
		case diag.CureHome:
			entry.Server = entry.MapText(func(text string) string { return ExpandHome(env, text) })
		case diag.CureTimeout:
			entry.Timeout = max(entry.Timeout, host.DefaultTimeout)
		case diag.CureSSE:
			entry.Type = config.SSE
		case diag.CureStreamableHTTP:
			entry.Type = config.StreamableHTTP
		case diag.CureMend:
			entry.Server = config.Mend(entry.Server, config.LintOptions{Proxied: entry.Wrapped})
		case diag.CurePinPath:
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

func proxyMends(finding diag.Finding) bool { return finding.Cure == diag.CureWrap }

// offerProxy wraps each server in which a start showed a fault that the proxy mends, if the person agrees and it then works.
func (m Manager) offerProxy(ctx context.Context, plan *Plan) error {
	if !m.Yes && !m.Prompter.CanAsk() {
		return nil
	}
	for i, plain := range plan.Checked {
		if plain.Probe == nil {
			continue
		}
		at := slices.IndexFunc(plain.Probe.Findings, proxyMends)
		if at < 0 {
			continue
		}
		fault := plan.Hidden.Text(plain.Probe.Findings[at].Message)
		wrapped, cures, err := m.tryProxy(ctx, *plan, plain.Name, fault)
		switch {
		case err != nil:
			return err
		case wrapped.Probe == nil:
		case wrapped.Refused || len(wrapped.Probe.Where(diag.Yes)) < len(plain.Probe.Where(diag.Yes)):
			m.say("%s does not work through the proxy either.", plain.Name)
			plan.Checked[i].Findings = append(slices.DeleteFunc(plain.Findings, proxyMends), wrapped.Findings...)
		default:
			m.say("%s runs through the proxy, which mends this: %s", plain.Name, fault)
			plan.Checked[i], plan.Cures = wrapped, cures
		}
	}
	return nil
}

// tryProxy checks a copy of the plan in which the server is wrapped. It starts nothing if that is impossible or unwanted.
func (m Manager) tryProxy(ctx context.Context, plan Plan, name, fault string) (Checked, []Edit, error) {
	plan.Cures = append(slices.Clip(plan.Cures), Cure(m.Env, name, diag.CureWrap))
	entries, cannotWrap := m.candidates(&plan, []string{name})
	agreed := cannotWrap == nil && !entries[0].login.HasTokens() // mcp wrap moves a login
	var err error
	if agreed && !m.Yes {
		m.say("%s: %s", name, fault)
		agreed, err = m.Prompter.Confirm(ctx, fmt.Sprintf("Run %s through the proxy, which mends this?", name), true)
	}
	if err != nil || !agreed {
		return Checked{}, nil, err
	}
	checked, err := m.try(ctx, &plan, entries)
	if err != nil {
		return Checked{}, nil, err
	}
	return checked[0], plan.Cures, nil
}
