// Package repo is what clinectl keeps for each repository: who it is, and one record of its
// servers. It works out from the record and the team's file which servers run in a checkout.
//
// A folder outside git counts as a repository of its own.
package repo

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/internal/secrets"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Repository is one checkout of a repository, with the record that all its worktrees share.
type Repository struct {
	Identity
	Record Record
	Team   TeamFile

	// Open counts the changes in an editor's panel, so its Record is these two together.
	stored       Record
	panelChanges PanelChanges
}

// Dir returns the folder of the records.
func Dir(env platform.Env) string { return filepath.Join(env.StateDir(), "repositories") }

// Open reads the repository around the working folder. One without a record has an empty one.
func Open(env platform.Env) (*Repository, error) {
	identity, err := Locate(env)
	if err != nil {
		return nil, err
	}
	record, err := readRecord(identity.Path())
	if err != nil {
		return nil, err
	}
	r := &Repository{Identity: identity, Team: ReadTeamFile(identity.Root), stored: record}
	if record.NeedsPlugin() {
		r.panelChanges = identity.readPanelChanges()
	}
	r.Record = r.WithPanelChanges(r.stored, r.panelChanges)
	return r, nil
}

// All returns the repositories whose record holds anything, and an error for each that cannot be
// read. Each is at its last known place, with the team's servers as they were last synced.
func All(env platform.Env) (repositories []*Repository, damaged []error) {
	return AllWith(env, nil)
}

// AllWith is All as if the records had the given contents, by path.
func AllWith(env platform.Env, contents map[string][]byte) (repositories []*Repository, damaged []error) {
	ids, err := idsIn(Dir(env))
	if err != nil {
		return nil, []error{err}
	}
	for path := range contents {
		ids = append(ids, strings.TrimSuffix(filepath.Base(path), ".json"))
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		identity, errPlace := identityOf(env, id)
		if errPlace != nil {
			damaged = append(damaged, errPlace)
		}
		var record Record
		if data, isGiven := contents[identity.Path()]; isGiven {
			record, err = DecodeRecord(identity.Path(), data)
		} else {
			record, err = readRecord(identity.Path())
		}
		if err != nil {
			damaged = append(damaged, err)
		} else if !record.IsEmpty() {
			repositories = append(repositories, identity.asStored(record))
		}
	}
	return repositories, damaged
}

// asStored returns the repository as its record alone describes it.
func (id Identity) asStored(record Record) *Repository {
	return &Repository{Identity: id, Record: record, Team: unreadTeamFile, stored: record}
}

// idsIn returns the ids after which the files of a folder are named.
func idsIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.ReadError(dir, err)
	}
	var ids []string
	for _, entry := range entries {
		if id, isJSON := strings.CutSuffix(entry.Name(), ".json"); isJSON {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// IsRecordPath reports whether a path is that of some repository's record.
func IsRecordPath(env platform.Env, path string) bool { return filepath.Dir(path) == Dir(env) }

// Path returns the file of the repository's record. It need not exist.
func (id Identity) Path() string { return filepath.Join(Dir(id.env), id.ID+".json") }

// ToolsDir returns the folder with the tools that the person has accepted of each of its servers.
// They are kept beside the record, because they are large and every task reads the record.
func (id Identity) ToolsDir() string { return filepath.Join(Dir(id.env), "tools", id.ID) }

// ToolsPath returns the file in ToolsDir for one server.
func (id Identity) ToolsPath(server string) string {
	return filepath.Join(id.ToolsDir(), digest(server)[:idLength]+".json")
}

// LastChange returns when the record was last written, or the zero time.
func (id Identity) LastChange() time.Time {
	info, err := os.Stat(id.Path())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Owner returns the owner of the repository's secrets and logins.
func (id Identity) Owner() secrets.Owner { return secrets.OfRepository(id.ID) }

// Switch returns whether a global server is on in this repository, and whether it says so at all.
func (r *Repository) Switch(name string) (on, set bool) {
	on, set = r.Record.Switches[name]
	return on, set
}

// Has reports whether the record has a server of this name, even one that this checkout lacks.
func (r *Repository) Has(name string) bool {
	_, isLocal := r.Record.Local[name]
	return isLocal || r.Record.Team[name].IsSynced()
}

// Edit plans a change of the record, and makes the repository known if it is not yet.
func (id Identity) Edit(change func(*Record) error) []store.Change {
	path := id.Path()
	edit := store.EditSettings(path, func(data []byte) ([]byte, error) {
		record, err := DecodeRecord(path, data)
		if err != nil {
			return nil, err
		}
		before := record.Encode()
		if err := change(&record); err != nil {
			return nil, err
		}
		after := record.Encode()
		if slices.Equal(before, after) {
			return data, nil
		}
		return after, nil
	})
	return append(id.Register(), edit)
}

// After returns the repository as changed files leave it, and whether they concern it.
func (r *Repository) After(results []store.Result) (after *Repository, changed bool) {
	after = new(*r)
	isRecordChanged := false
	for _, result := range results {
		switch result.Path {
		case r.Path():
			if record, err := DecodeRecord(result.Path, result.Data); err == nil {
				after.stored = record
				isRecordChanged = true
			}
		case sharedPath(r.env):
			after.panelChanges = r.panelChangesIn(result.Data)
			isRecordChanged = isRecordChanged || len(r.panelChanges)+len(after.panelChanges) > 0
		case r.Team.Path:
			after.Team = ParseTeamFile(result.Path, result.Data)
			changed = true
		}
	}
	if isRecordChanged {
		after.Record = r.WithPanelChanges(after.stored, after.panelChanges)
	}
	return after, changed || isRecordChanged
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }
