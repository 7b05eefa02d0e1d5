package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
	"clinectl/platform"
)

var (
	ruleDrift = diag.Rule{
		ID: "project-drift", Severity: diag.SeverityWarning,
		Summary: "The live files do not match the project's servers",
		Explanation: "No host reads .cline/mcp.json. Until `clinectl mcp sync` copies a change into the live files, " +
			"Cline goes on with what it had.",
	}
	ruleClash = diag.Rule{
		ID: "project-name-clash", Severity: diag.SeverityError,
		Summary: "Another server has the name of a project's server",
		Explanation: "Your own server, global or local, is never replaced: rename or remove it. A project's entry that you edited " +
			"counts as your own. Projects clash only where one keeps its servers global; " +
			"`clinectl mcp sync --take-over` then replaces the other's.",
	}
	ruleInvalid = diag.Rule{
		ID: "project-entry-invalid", Severity: diag.SeverityError,
		Summary:     "An entry of the project's file cannot be synced",
		Explanation: "Sync leaves the entry out, and keeps any live copy as it was. `clinectl lint --fix` repairs most such entries.",
	}
	ruleGlobal = diag.Rule{
		ID: "project-servers-global", Severity: diag.SeverityNote,
		Summary: "A project's servers show in every project",
		Explanation: "The legacy extension never says which project it is in, so there a synced server is live wherever you open Cline. " +
			"On the other hosts that is so after `sync --everywhere`, and until a `clinectl mcp sync` has set up scopes.",
	}
	rulePersonalPath = diag.Rule{
		ID: "project-personal-path", Severity: diag.SeverityWarning,
		Summary:     "A project's server names a path in one person's home folder",
		Explanation: "It works on one machine at most. A relative path starts at the project's root, as does `${workspaceFolder}`.",
	}
	ruleGone = diag.Rule{
		ID: "project-gone", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A live server belongs to a project whose folder is gone",
		Explanation: "If it is global, Cline still tries to start it. Remove it; if the project has moved, " +
			"run `clinectl mcp sync --take-over` there.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule {
	return []diag.Rule{ruleDrift, ruleClash, ruleInvalid, ruleGlobal, rulePersonalPath, ruleGone, policy.Rule}
}

// Findings says what keeps each item from being live as the project has it.
func (p *Project) Findings(items []Item) []diag.Finding {
	findings, lines := []diag.Finding{}, diag.NewLines(p.data)
	for _, it := range items {
		rule, message, hint := ruleDrift, "", "run: clinectl mcp sync"
		switch it.State {
		case Live:
			continue
		case Missing:
			message = "is not live, so Cline does not load it"
		case Outdated:
			message = "is not live as the project now has it"
		case Removed:
			message = "has left the project, but is still live"
		case Invalid:
			rule, message, hint = ruleInvalid, "cannot be synced: "+it.Problem, "run: clinectl lint --fix "+diag.Shell(p.env.Short(p.Path))
		case Clash:
			rule, message = ruleClash, "is not live: that name belongs to the project "+it.Owner
			hint = "replace it with: clinectl mcp sync --take-over"
			switch {
			case it.Owner == "":
				message, hint = "is not live: that name belongs to your own server, which sync never replaces",
					"to use the project's, rename yours, or run: clinectl mcp remove "+diag.Shell(it.Name)
			case isGone(it.Owner):
				message += ", which is gone"
			case p.Scoped:
				hint = "to keep both, first run: clinectl -C " + diag.Shell(it.Owner) + " mcp sync --everywhere=false; or " + hint
			}
		}
		if rule == ruleDrift && it.NeedsConsent() {
			hint = "review and accept it with: clinectl mcp sync"
		}
		finding := rule.Finding(host.All.Names(), fmt.Sprintf("the project's server %q %s", it.Name, message), hint)
		said := it.Breaches
		if it.Problem != "" || said == nil {
			said = []diag.Finding{finding}
		}
		for _, finding := range said {
			finding.Path, finding.Server = p.Path, it.Name
			if entry, declared := p.Doc.Lookup(it.Name); declared {
				finding.Line, finding.Column = lines.Position(entry.Key.Index)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// Reach says where the items show beyond the project, and where another project's server keeps one of them out.
func (p *Project) Reach(items []Item) (findings []diag.Finding) {
	var global host.Set
	for _, it := range items {
		if global = global.Union(it.GlobalOn); it.Occupant != "" {
			finding := ruleGlobal.Finding(host.All.Without(host.TellsProject).Names(),
				fmt.Sprintf("the legacy extension has one list for all projects, and there %q is the server of %s", it.Name, it.Occupant),
				"give it this project's with: clinectl mcp sync --take-over")
			finding.Server = it.Name
			findings = append(findings, finding)
		}
	}
	message, hint := "this project's servers are global, so they show in your other projects too",
		"keep them to it with: clinectl mcp sync --yes"
	switch {
	case len(global) == 0:
		return findings
	case !global.Overlaps(host.TellsProject):
		message, hint = "the legacy extension cannot tell projects apart, so there this project's servers are global", ""
	case p.everywhere:
		hint = "keep them to it with: clinectl mcp sync --everywhere=false"
	}
	return append(findings, ruleGlobal.Finding(global.Names(), message, hint))
}

// Detached warns when an edit of a live entry makes a project's server the person's own.
func (r Records) Detached(file platform.SettingsFile, before, after config.Entry) []diag.Finding {
	owner := r.Owner(file, before)
	if owner == "" || r.Owner(file, after) == owner {
		return nil
	}
	finding := ruleDrift.Finding(nil,
		fmt.Sprintf("%q came from the project %s; with this edit it is your own, and sync will no longer update it", before.Name, owner),
		"to change it for the project instead, run clinectl undo and repeat the command there with --project")
	finding.Server = before.Name
	return []diag.Finding{finding}
}

// Returning notes which of the servers that a person removes from the live files the next sync brings back.
func (r Records) Returning(files live.Files, names ...string) (findings []diag.Finding) {
	for _, name := range names {
		for _, file := range files.Holding(name) {
			entry, _ := file.Doc.Lookup(name)
			if owner := r.Owner(file.SettingsFile, entry); owner != "" && !isGone(owner) {
				finding := ruleDrift.Finding(nil, fmt.Sprintf("%q came from the project %s, whose next sync adds it again", name, owner),
					"to keep it off, disable it instead; to drop it for everyone, remove it there with --project")
				finding.Server = name
				findings = append(findings, finding)
				break
			}
		}
	}
	return findings
}

func isGone(root string) bool {
	_, err := os.Stat(root)
	return errors.Is(err, fs.ErrNotExist)
}

// Orphan is a live server whose project is gone, with the changes that remove it.
type Orphan struct {
	Finding diag.Finding
	Repair  []store.Change
	Root    string // of the scope file that the repair edits, if it edits one
}

// Orphans finds the entries, global or scoped, of projects whose folder no longer exists.
func (r Records) Orphans(env platform.Env, files live.Files) []Orphan {
	var orphans []Orphan
	add := func(root, name string, holders live.Files, hint string, repair ...store.Change) {
		finding := ruleGone.Finding(holders.Hosts().Names(), fmt.Sprintf("%q belongs to the project %s, which is gone", name, root), hint)
		finding.Path, finding.Server, finding.Fixable = holders[0].Path, name, true
		forget := r.edit(root, func(own *record) {
			own.Accepted, own.Everywhere = nil, false
			for _, servers := range own.Live {
				maps.DeleteFunc(servers, func(known string, side synced) bool { return known == name || side.Parked != nil })
			}
		})
		orphans = append(orphans, Orphan{Finding: finding, Repair: append(repair, forget)})
	}
	files = files.Global()
	for _, known := range r.all {
		if !isGone(known.Root) {
			continue
		}
		gone := &Project{Root: known.Root, Doc: &config.Document{}, env: env, records: r}
		for _, it := range gone.Status(files) {
			add(known.Root, it.Name, files.Holding(it.Name), "remove it with: clinectl mcp remove "+diag.Shell(it.Name),
				gone.Sync(files, []Item{it})...)
		}
	}
	scoped, _ := scope.All(env)
	for _, p := range scoped {
		for i := 0; p.Root != "" && isGone(p.Root) && i < len(p.Whole.Entries); i++ {
			name, holders := p.Whole.Entries[i].Name, live.Files{p.File}
			remove := holders.Edit(func(_ live.File, data []byte) ([]byte, error) { return config.Remove(data, name) })
			add(p.Root, name, holders, "remove it with: clinectl doctor --fix", remove...)
			orphans[len(orphans)-1].Root = p.Root
		}
	}
	return orphans
}
