package servers

import (
	"fmt"
	"strings"
	"sync"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
)

// scopeNotes says where what the plan saved does not hold as the person may expect.
func (m Manager) scopeNotes(plan *Plan, after live.Files) (findings []diag.Finding) {
	note := func(name string, hosts host.Set, message, hint string) {
		if hosts = hosts.Without(m.Env.Cline.Absent()); len(hosts) > 0 {
			findings = append(findings, aboutServer(name, ruleScopeLimit.Finding(hosts.Names(), fmt.Sprintf(message, name), hint)))
		}
	}
	for _, name := range plan.switched {
		note(name, host.All.Without(host.LoadsPlugins),
			"an editor starts its servers before it knows the project, so there %q keeps its global switch", "")
	}
	findings = append(findings, m.overruled(plan)...)
	var others []scope.Project
	if plan.adds && !m.isNarrowed() {
		others, _ = scope.All(m.Env)
	}
	for _, checked := range plan.Checked {
		name := checked.Name
		holders := after.Holding(name)
		if len(holders) == 0 {
			continue
		}
		switch roots := scope.Holding(others, name); {
		case !holders[0].IsScope() && plan.sync == nil && len(roots) > 0:
			message := fmt.Sprintf("your global %q now hides the server of that name in %s", name, strings.Join(roots, ", "))
			findings = append(findings, aboutServer(name, ruleScopeHidden.Finding(nil, message, keepBoth(name))))
		case !holders[0].IsScope():
		case plan.Scope == Local:
			note(name, after.Hosts().Without(host.TellsProject),
				"the legacy extension cannot tell projects apart, so it does not get %q", "")
		}
	}
	return findings
}

// overruled names the projects whose own switch keeps a global enable or disable from holding there.
func (m Manager) overruled(plan *Plan) (findings []diag.Finding) {
	if plan.Scope == Local || plan.Scope == Project {
		return nil
	}
	projects := sync.OnceValue(func() []scope.Project {
		all, _ := scope.All(m.Env)
		return all
	})
	for _, edit := range plan.Edits {
		if !edit.enables && !edit.disables {
			continue
		}
		state := "on"
		verb := "disable"
		if edit.enables {
			state = "off"
			verb = "enable"
		}
		for _, p := range projects() {
			if on, isSet := p.Switch(edit.Name); isSet && on != edit.enables {
				message := fmt.Sprintf("%q stays %s in %s, which has a switch of its own", edit.Name, state, p.Root)
				hint := diag.Shell("clinectl", "-C", p.Root, "mcp", verb, edit.Name, "--scope", "local")
				findings = append(findings, aboutServer(edit.Name, ruleScopeSwitched.Finding(host.LoadsPlugins.Names(), message, hint)))
			}
		}
	}
	return findings
}

// Hidden reports the local servers that Cline does not get here, because a global one has their name. A project's are its clashes.
func Hidden(files live.Files, records project.Records) (findings []diag.Finding) {
	scoped, ok := files.Scope()
	if !ok {
		return nil
	}
	for _, entry := range scoped.Whole.Entries {
		if _, shown := scoped.Doc.Lookup(entry.Name); !shown && records.Owner(scoped.SettingsFile, entry) == "" {
			message := fmt.Sprintf("your global %q hides this project's local server of that name", entry.Name)
			findings = append(findings, aboutServer(entry.Name, ruleScopeHidden.Finding(nil, message, keepBoth(entry.Name))))
		}
	}
	return findings
}

func keepBoth(name string) string {
	return "to keep both: clinectl mcp rename " + diag.Shell(name) + " NEW"
}
