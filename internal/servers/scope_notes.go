package servers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// scopeNotes says where what the plan saved does not hold as the person may expect.
func (m Manager) scopeNotes(plan *Plan, after live.Files) (findings []diag.Finding) {
	note := func(name string, hosts host.Set, message, hint string) {
		hosts = hosts.Without(m.Env.Cline.Absent())
		if len(hosts) > 0 {
			findings = append(findings, aboutServer(name, ruleScopeLimit.Finding(hosts.Names(), fmt.Sprintf(message, name), hint)))
		}
	}
	for _, name := range plan.switched {
		note(name, after.Hosts().Without(host.TellsProject),
			"the legacy extension cannot tell projects apart, so there %q keeps its global switch", "")
	}
	findings = append(findings, m.heedlessOfSwitch(after, plan.switched)...)
	findings = append(findings, m.listedOtherwise(plan, after)...)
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

// inEditors returns the hosts that reach a project's servers through stand-ins, if they may be installed.
func inEditors(env platform.Env) host.Set {
	return host.TellsProject.Without(host.LoadsPlugins).Without(env.Cline.Absent())
}

// heedlessOfSwitch names the servers that are switched off here, and that an editor starts anyway.
func (m Manager) heedlessOfSwitch(files live.Files, names []string) (findings []diag.Finding) {
	hosts := inEditors(m.Env)
	for _, name := range names {
		if len(hosts) > 0 && !files.IsOn(name) && startsInEveryWindow(files, name) {
			message := fmt.Sprintf("%q stays on in editors, which can switch it off for one project only through the proxy", name)
			hint := "see why it does not run that way with: clinectl mcp wrap " + diag.Shell(name)
			findings = append(findings, aboutServer(name, ruleScopeLimit.Finding(hosts.Names(), message, hint)))
		}
	}
	return findings
}

// listedOtherwise tells the name in an editor of each server that has just got one of its own.
func (m Manager) listedOtherwise(plan *Plan, after live.Files) (findings []diag.Finding) {
	view, found := after.Scope()
	hosts := inEditors(m.Env)
	if !found || len(hosts) == 0 {
		return nil
	}
	was := scope.EntryNames(plan.files[0].Whole, view.Repo.ID)
	now := scope.EntryNames(after[0].Whole, view.Repo.ID)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if now[name] != name && now[name] != was[name] {
			message := fmt.Sprintf("the name %q is taken in Cline's settings, so an editor calls this server %q", name, now[name])
			hint := "a hook that guards its tools there must look for " + host.ToolPrefix(now[name]) + "TOOL"
			findings = append(findings, aboutServer(name, ruleScopeLimit.Finding(hosts.Names(), message, hint)))
		}
	}
	return findings
}

// DeletedInEditor reports the repository's servers that no editor gets, since their stand-in is gone.
func DeletedInEditor(env platform.Env, files live.Files) (findings []diag.Finding) {
	view, found := files.Scope()
	hosts := inEditors(env)
	if !found || len(hosts) == 0 || files[0].IsScope() {
		return nil
	}
	listed := scope.EntryNames(files[0].Whole, view.Repo.ID)
	for _, entry := range view.Doc.Entries {
		if listed[entry.Name] == "" && !entry.Server().Disabled {
			message := fmt.Sprintf("the entry for %q was deleted from Cline's settings, so only the CLI gets it", entry.Name)
			hint := "bring it back with: clinectl mcp enable " + diag.Shell(entry.Name)
			findings = append(findings, aboutServer(entry.Name, ruleScopeDeleted.Finding(hosts.Names(), message, hint)))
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
				findings = append(findings, aboutServer(edit.Name, ruleScopeSwitched.Finding(host.TellsProject.Names(), message, hint)))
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
