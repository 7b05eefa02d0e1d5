package project

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Records says which entries belong to which project.
type Records struct {
	here     repo.Identity // zero in the home folder
	all      []*repo.Repository
	byPath   map[string]*repo.Repository
	byServer map[string][]*repo.Repository // those with a copy of a server of this name
}

// ReadRecords reads the records of all repositories. It leaves out those that cannot be read, which
// doctor reports. Their entries in Cline's files then count as the person's own, and stay.
func ReadRecords(env platform.Env) Records {
	records := Records{byPath: map[string]*repo.Repository{}, byServer: map[string][]*repo.Repository{}}
	records.here, _ = repo.Locate(env)
	records.all, _ = repo.All(env)
	for _, repository := range records.all {
		records.byPath[repository.Path()] = repository
		for name, team := range repository.Record.Team {
			if len(team.Copies) > 0 {
				records.byServer[name] = append(records.byServer[name], repository)
			}
		}
	}
	return records
}

// Owner returns the root of the project whose team wrote this entry, or "" if it is the person's own.
func (r Records) Owner(file platform.SettingsFile, entry config.Entry) string {
	owner := r.ownerOf(file, entry)
	switch {
	case owner == nil:
		return ""
	case owner.ID == r.here.ID:
		return r.here.Root
	}
	return owner.Root
}

// IsOrphan reports whether an entry is the copy of a server whose project is not where it was.
func (r Records) IsOrphan(file platform.SettingsFile, entry config.Entry) bool {
	owner := r.ownerOf(file, entry)
	return owner != nil && owner.ID != r.here.ID && owner.IsAway()
}

func (r Records) ownerOf(file platform.SettingsFile, entry config.Entry) *repo.Repository {
	if file.Target != live.ScopeTarget {
		owner, _ := r.copyIn(file, entry)
		return owner
	}
	repository := r.byPath[file.Path]
	if repository == nil || !repository.Record.Team[entry.Name].IsSynced() {
		return nil
	}
	if _, isLocal := repository.Record.Local[entry.Name]; isLocal {
		return nil
	}
	return repository
}

// copyIn returns the repository that has copied an entry into one of Cline's files, and what it
// wrote, if the entry still starts that.
func (r Records) copyIn(file platform.SettingsFile, entry config.Entry) (*repo.Repository, repo.Copy) {
	candidates := r.byServer[entry.Name]
	if len(candidates) == 0 {
		return nil, repo.Copy{}
	}
	launch := repo.LaunchDigest(wrap.Inner(entry.Server()))
	matches := func(written repo.Copy) bool { return !written.Removed && written.Launch == launch }
	for _, repository := range candidates {
		if written := repository.Record.Team[entry.Name].Copies[file.Path]; matches(written) {
			return repository, written
		}
	}
	// Cline's own migration copies entries from one of its files to another.
	for _, repository := range candidates {
		copies := repository.Record.Team[entry.Name].Copies
		for _, path := range slices.Sorted(maps.Keys(copies)) {
			if matches(copies[path]) {
				return repository, copies[path]
			}
		}
	}
	return nil, repo.Copy{}
}

// Disown plans to record that the named entries of files belong to no project, because the person
// has removed or replaced them.
func (r Records) Disown(files live.Files, names ...string) []store.Change {
	namesOf := map[*repo.Repository][]string{}
	for _, name := range names {
		for _, repository := range r.byServer[name] {
			namesOf[repository] = append(namesOf[repository], name)
		}
	}
	var changes []store.Change
	for _, repository := range r.all {
		if len(namesOf[repository]) == 0 {
			continue
		}
		changes = append(changes, repository.Edit(func(record *repo.Record) error {
			forgetCopies(record, files, namesOf[repository]...)
			return nil
		})...)
	}
	return changes
}

// DisownVisible is Disown for the entries that count in the working folder.
// It leaves another project's entry of the same name.
func (r Records) DisownVisible(files live.Files, names ...string) (changes []store.Change) {
	for _, file := range files {
		visible := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, found := file.Doc.Lookup(name)
			return !found
		})
		changes = append(changes, r.Disown(live.Files{file}, visible...)...)
	}
	return changes
}

func forgetCopies(record *repo.Record, files live.Files, names ...string) {
	for _, name := range names {
		copies := record.Team[name].Copies
		for _, file := range files {
			if written, found := copies[file.Path]; found && !written.Removed {
				copies[file.Path] = repo.Copy{Root: written.Root, Removed: true}
			}
		}
	}
}
