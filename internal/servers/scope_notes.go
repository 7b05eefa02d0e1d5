package servers

import (
	"fmt"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
)

// scopeNotes says where what the plan saved does not hold as the person may expect.
func (r Road) scopeNotes(plan *Plan, after live.Files) (findings []diag.Finding) {
	note := func(name string, hosts host.Set, message, hint string) {
		if hosts = hosts.Without(r.Env.Cline.Absent()); len(hosts) > 0 {
			findings = append(findings, aboutServer(name, ruleScopeLimit.Finding(hosts.Names(), fmt.Sprintf(message, name), hint)))
		}
	}
	for _, name := range plan.switched {
		note(name, host.All.Without(host.LoadsPlugins),
			"an editor starts its servers before it knows the project, so there %q keeps its global switch", "")
	}
	var others []scope.Project
	if plan.adds && !r.isNarrowed() {
		others, _ = scope.All(r.Env)
	}
	for _, name := range plan.toCheck {
		holders := after.Holding(name)
		if len(holders) == 0 {
			continue
		}
		entry, _ := holders.Find(name)
		switch roots := scope.Holding(others, name); {
		case !holders[0].IsScope() && plan.sync == nil && len(roots) > 0:
			message := fmt.Sprintf("your global %q now hides the server of that name in %s", name, roots[0])
			findings = append(findings,
				aboutServer(name, ruleScopeHidden.Finding(nil, message, "to keep both: clinectl mcp rename "+diag.Shell(name)+" NEW")))
		case !holders[0].IsScope():
		case host.Timeout(entry.Server().Timeout) > host.PluginCallLimit:
			note(name, host.LoadsPlugins,
				"the CLI gives a call of %q a minute, whatever its timeout, because it works in one project alone",
				"a slower server has to be global")
		case plan.Scope == Local:
			note(name, after.Hosts().
				Without(host.TellsProject), "the legacy extension cannot tell projects apart, so it does not get %q", "")
		}
	}
	return findings
}
