package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Orphan is a global copy of a server whose project is gone, with the changes that remove it.
type Orphan struct {
	Finding diag.Finding
	Repair  []store.Change
}

// Orphans finds the entries in Cline's files whose project is not where it was. Removing one loses
// nothing: the record keeps what the person had set on it.
func (r Records) Orphans(env platform.Env, files live.Files) (orphans []Orphan) {
	files = files.Global()
	for _, repository := range r.away() {
		gone := r.emptied(env, repository)
		for _, it := range gone.Status(files) {
			holders := files.Holding(it.Name)
			message := fmt.Sprintf("%q belongs to the project %s, which is gone", it.Name, repository.Root)
			finding := ruleGone.Finding(holders.Hosts().Names(), message, "remove it with: clinectl doctor --fix")
			finding.Path = holders[0].Path
			finding.Server = it.Name
			finding.Fixable = true
			orphans = append(orphans, Orphan{Finding: finding, Repair: gone.Sync(files, []Item{it})})
		}
	}
	return orphans
}

// RemoveCopies plans to take all of a repository's servers out of Cline's files.
func (r Records) RemoveCopies(env platform.Env, files live.Files, repository *repo.Repository) []store.Change {
	p := r.emptied(env, repository)
	return p.Sync(files.Global(), p.Status(files.Global()))
}

// emptied returns a repository as a project whose team has no servers.
func (r Records) emptied(env platform.Env, repository *repo.Repository) *Project {
	empty := *repository
	empty.Team = repo.ParseTeamFile("", nil)
	return &Project{Repository: &empty, env: env, records: r, removesAll: true}
}

func (r Records) away() []*repo.Repository {
	return slices.DeleteFunc(slices.Clone(r.all), func(repository *repo.Repository) bool {
		return repository.ID == r.here.ID || !repository.IsAway()
	})
}

// Away notes each project that has servers or switches of its own, and is not where it was.
func (r Records) Away() (findings []diag.Finding) {
	for _, repository := range r.away() {
		if !repository.Record.NeedsPlugin() || repository.Root == "" {
			continue
		}
		root := diag.Shell(repository.Root)
		message := fmt.Sprintf("the project %s is not there now, and clinectl keeps %s", repository.Root, Summary(repository))
		hint := "if it is gone for good: clinectl mcp forget " + root
		if platform.Exists(repository.Root) {
			message = fmt.Sprintf("another project was at %s before, and clinectl keeps %s", repository.Root, Summary(repository))
			hint = "if this is a new clone of it: clinectl -C " + root + " mcp sync --adopt; or " + hint
		}
		findings = append(findings, ruleAway.Finding(nil, message, hint))
	}
	return findings
}

// Summary names what a repository's record holds, for the end of a sentence.
func Summary(repository *repo.Repository) string {
	record := repository.Record
	names := slices.AppendSeq(slices.Collect(maps.Keys(record.Team)), maps.Keys(record.Local))
	slices.Sort(names)
	names = slices.Compact(names)
	const mostNamed = 8
	switch {
	case len(names) == 0:
		return "its settings"
	case len(names) > mostNamed:
		return "its " + diag.Count(len(names), "server")
	}
	return "its servers (" + strings.Join(names, ", ") + ")"
}
