package project

import (
	"fmt"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Findings says what keeps each item from being live as the project has it.
func (p *Project) Findings(items []Item) []diag.Finding {
	findings := []diag.Finding{}
	lines := diag.NewLines(p.Team.Data)
	for _, it := range items {
		if it.State == Live {
			continue
		}
		said := it.Breaches
		if it.Problem != "" || said == nil {
			said = []diag.Finding{p.finding(it)}
		}
		for _, finding := range said {
			finding.Path = p.Team.Path
			finding.Server = it.Name
			if entry, isDeclared := p.Team.Doc.Lookup(it.Name); isDeclared {
				finding.Line, finding.Column = lines.Position(entry.Key.Index)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

func (p *Project) finding(it Item) diag.Finding {
	report := func(rule diag.Rule, message, hint string) diag.Finding {
		return rule.Finding(host.All.Names(), fmt.Sprintf("the project's server %q %s", it.Name, message), hint)
	}
	hint := "run: clinectl sync"
	if it.NeedsConsent() {
		hint = "review and accept it with: clinectl sync"
	}
	switch it.State {
	case Invalid:
		path := diag.Shell(p.env.Short(p.Team.Path))
		return report(ruleInvalid, "cannot be synced: "+it.Problem, "run: clinectl lint --fix "+path)
	case Clash:
		message, hint := p.explainClash(it)
		return report(ruleClash, message, hint)
	case Missing:
		return report(ruleDrift, "is not synced, so Cline does not load it", hint)
	case Removed:
		if len(it.GlobalOn) == 0 {
			return report(ruleDrift, "has left the project and no longer runs, but editors still list it", hint)
		}
		return report(ruleDrift, "has left the project, but Cline still has it", hint)
	default:
		return report(ruleDrift, "has changed in the project since the last sync", hint)
	}
}

func (p *Project) explainClash(it Item) (message, hint string) {
	if it.Owner == "" {
		return "is not synced: that name belongs to your own server, which sync never replaces",
			"to use the project's, rename yours, or run: clinectl mcp remove " + diag.Shell(it.Name)
	}
	message = "is not synced: that name belongs to the project " + it.Owner
	hint = "replace it with: clinectl mcp sync --take-over"
	switch {
	case it.rival != nil && it.rival.IsAway():
		message += ", which is gone"
	case p.Scoped:
		hint = "to keep both, first run: clinectl -C " + diag.Shell(it.Owner) + " mcp sync --everywhere=false; or " + hint
	}
	return message, hint
}

// Reach says where the items show beyond the project, and where another project's server keeps one
// of them out.
func (p *Project) Reach(items []Item) (findings []diag.Finding) {
	var global host.Set
	for _, it := range items {
		global = global.Union(it.GlobalOn)
		if it.Occupant == "" {
			continue
		}
		message := fmt.Sprintf("the legacy extension has one list for all projects, and there %q is the server of %s",
			it.Name, it.Occupant)
		if !p.Scoped {
			message = fmt.Sprintf("%q is a global server, and runs in the worktree %s", it.Name, it.Occupant)
		}
		hosts := host.All.Without(host.TellsProject).Names()
		finding := ruleGlobal.Finding(hosts, message, "give it this project's with: clinectl mcp sync --take-over")
		finding.Server = it.Name
		findings = append(findings, finding)
	}
	if len(global) == 0 {
		return findings
	}
	message := "this project's servers are global, so they show in your other projects too"
	hint := "keep them to it with: clinectl mcp sync --yes"
	switch {
	case !global.Overlaps(host.TellsProject):
		message = "the legacy extension cannot tell projects apart, so there this project's servers are global"
		hint = ""
	case p.Record.Everywhere:
		hint = "keep them to it with: clinectl mcp sync --everywhere=false"
	}
	return append(findings, ruleGlobal.Finding(global.Names(), message, hint))
}

// Detached warns when an edit of an entry makes a project's server the person's own.
func (r Records) Detached(file platform.SettingsFile, before, after config.Entry) []diag.Finding {
	owner := r.Owner(file, before)
	if owner == "" || wrap.Inner(before.Server()).SameLaunch(wrap.Inner(after.Server())) {
		return nil
	}
	message := fmt.Sprintf("%q came from the project %s; with this edit it is your own, and sync will no longer update it",
		before.Name, owner)
	const hint = "to change it for the project instead, run clinectl undo and repeat the command there with --project"
	finding := ruleDrift.Finding(nil, message, hint)
	finding.Server = before.Name
	return []diag.Finding{finding}
}

// Returning notes that the next sync brings back a server that the person removes.
func (r Records) Returning(files live.Files, name string) []diag.Finding {
	for _, file := range files.Holding(name) {
		entry, _ := file.Doc.Lookup(name)
		owner := r.Owner(file.SettingsFile, entry)
		if owner == "" || r.IsOrphan(file.SettingsFile, entry) {
			continue
		}
		message := fmt.Sprintf("%q came from the project %s, whose next sync adds it again", name, owner)
		const hint = "to keep it off, disable it instead; to drop it for everyone, remove it there with --project"
		finding := ruleDrift.Finding(nil, message, hint)
		finding.Server = name
		return []diag.Finding{finding}
	}
	return nil
}
