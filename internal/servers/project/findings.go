package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
)

var (
	ruleDrift = diag.Rule{
		ID: "project-drift", Severity: diag.SeverityWarning,
		Summary:     "The live files do not match the project's servers",
		Explanation: "No host reads .cline/mcp.json. Until `clinectl mcp sync` copies a change into the live files, Cline goes on with what it had.",
	}
	ruleClash = diag.Rule{
		ID: "project-name-clash", Severity: diag.SeverityError,
		Summary: "Another server has the name of a project's server",
		Explanation: "Cline's live files are global, and a name can be there once. Your own server is never replaced: remove it, or rename the project's. " +
			"A project's entry that you edited in a live file counts as your own. Another project's or worktree's server is replaced with `clinectl mcp sync --take-over`.",
	}
	ruleInvalid = diag.Rule{
		ID: "project-entry-invalid", Severity: diag.SeverityError,
		Summary:     "An entry of the project's file cannot be synced",
		Explanation: "Sync leaves the entry out, and keeps any live copy as it was. `clinectl lint --fix` repairs most such entries.",
	}
	ruleGlobal = diag.Rule{
		ID: "project-servers-global", Severity: diag.SeverityNote,
		Summary:     "A project's servers show in every project",
		Explanation: "Cline has no settings per project, so a synced server is live wherever you open Cline, until `clinectl mcp sync --remove`.",
	}
	ruleGone = diag.Rule{
		ID: "project-gone", Severity: diag.SeverityWarning, Fixable: true,
		Summary:     "A live server belongs to a project whose folder is gone",
		Explanation: "Cline still tries to start it in every project. Remove it; if the project has moved, run `clinectl mcp sync --take-over` there.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleDrift, ruleClash, ruleInvalid, ruleGlobal, ruleGone} }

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
			rule, message, hint = ruleClash, "is not live: that name belongs to the project "+it.Owner, "replace it with: clinectl mcp sync --take-over"
			if it.Owner == "" {
				message, hint = "is not live: that name belongs to your own server, which sync never replaces", "to use the project's, first run: clinectl mcp remove "+diag.Shell(it.Name)
			} else if isGone(it.Owner) {
				message += ", which is gone"
			}
		}
		if rule == ruleDrift && it.NeedsConsent() {
			hint = "review and accept it with: clinectl mcp sync"
		}
		finding := rule.Finding(host.All.Names(), fmt.Sprintf("the project's server %q %s", it.Name, message), hint)
		finding.Path, finding.Server = p.Path, it.Name
		if entry, declared := p.Doc.Lookup(it.Name); declared {
			finding.Line, finding.Column = lines.Position(entry.Key.Index)
		}
		findings = append(findings, finding)
	}
	return findings
}

// GlobalNote says, when any of the items becomes live for the first time, how far that reaches.
func GlobalNote(items []Item) []diag.Finding {
	if !slices.ContainsFunc(items, func(it Item) bool { return it.State == Missing || it.State == Clash }) {
		return nil
	}
	return []diag.Finding{ruleGlobal.Finding(nil, "Cline's live files are global, so this project's servers show in your other projects too", "take them out with: clinectl mcp sync --remove")}
}

// Detached warns when an edit of a live entry makes a project's server the person's own.
func (r Records) Detached(path string, before, after config.Entry) []diag.Finding {
	owner := r.Owner(path, before)
	if owner == "" || r.Owner(path, after) == owner {
		return nil
	}
	finding := ruleDrift.Finding(nil, fmt.Sprintf("%q came from the project %s; with this edit it is your own, and sync will no longer update it", before.Name, owner),
		"to change it for the project instead, run clinectl undo and repeat the command there with --project")
	finding.Server = before.Name
	return []diag.Finding{finding}
}

// Returning notes which of the servers that a person removes from the live files the next sync brings back.
func (r Records) Returning(files live.Files, names ...string) (findings []diag.Finding) {
	for _, name := range names {
		for _, file := range files.Holding(name) {
			entry, _ := file.Doc.Lookup(name)
			if owner := r.Owner(file.Path, entry); owner != "" && !isGone(owner) {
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
}

// Orphans finds the live entries of projects whose folder no longer exists.
func (r Records) Orphans(files live.Files) []Orphan {
	var orphans []Orphan
	for _, known := range r.all {
		if !isGone(known.Root) {
			continue
		}
		gone := &Project{Root: known.Root, Doc: &config.Document{}, records: r}
		for _, it := range gone.Status(files) {
			holders := files.Holding(it.Name)
			finding := ruleGone.Finding(holders.Hosts().Names(), fmt.Sprintf("%q belongs to the project %s, which is gone", it.Name, known.Root),
				"remove it with: clinectl mcp remove "+diag.Shell(it.Name))
			finding.Path, finding.Server, finding.Fixable = holders[0].Path, it.Name, true
			orphans = append(orphans, Orphan{Finding: finding, Repair: append(gone.Sync(files, []Item{it}), gone.Forget())})
		}
	}
	return orphans
}
