// Package migrate converts what earlier releases stored. No other package knows those forms.
//
// They kept two files for each folder, named after its path: scopes/KEY.json, in the form of Cline's
// settings, and projects/KEY.json, which said which of those servers were the team's. Secrets had
// no owner. The migration is no step of the history. It rewrites the history instead, so that each
// earlier command can still be undone.
package migrate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Run migrates the state folder if it needs that. Every command and task calls it first, so the
// usual answer costs next to nothing.
func Run(ctx context.Context, env platform.Env) error {
	if !isDue(env) {
		return nil
	}
	// Cline starts several of clinectl's processes at once.
	unlock, err := lockedfile.MutexAt(filepath.Join(env.StateDir(), "migrate.lock")).Lock()
	if err == nil {
		defer unlock()
		err = migrate(ctx, env)
	}
	if err != nil {
		return diag.Fail("cannot convert the records of an earlier clinectl in %s: %w", env.StateDir(), err).
			WithHint("check that you can write to that folder, and that its disk has free space")
	}
	return nil
}

func isDue(env platform.Env) bool {
	unowned, _ := secrets.Store{Env: env}.Unowned() // whatever reads a secret reports a damaged store
	return len(unowned) > 0 || hasOldFolders(env)
}

func hasOldFolders(env platform.Env) bool {
	return platform.Exists(scopesDir(env)) || platform.Exists(projectsDir(env))
}

// command is what the person is told if the migration was killed halfway.
const command = "the upgrade of clinectl's records"

// migration is one run.
type migration struct {
	env     platform.Env
	files   store.Store
	current oldState
	history []*historyRecord
	groups  []*group
	groupOf map[string]*group // by the KEY of a folder
}

// migrate can be killed at any point: until its last write the old files are there to start from.
func migrate(ctx context.Context, env platform.Env) (err error) {
	m := &migration{env: env, files: store.Store{Dir: env.StateDir()}}
	if _, err := m.files.Recover(ctx); err != nil || !isDue(env) {
		return err
	}
	if hasOldFolders(env) {
		if m.current, err = readOldState(env); err != nil {
			return err
		}
		m.history = readHistory(env)
	}
	if err := m.identify(ctx); err != nil {
		return err
	}
	changes := m.convertHistory()
	if err := m.assignSecrets(ctx); err != nil {
		return err
	}
	if err := m.moveAcceptedTools(); err != nil {
		return err
	}
	shared := m.sharedStandIns()
	changes = slices.Concat(changes, m.convertRecords(), m.keepPanelSettings(shared))
	if err := m.files.ApplyUnrecorded(ctx, command, changes...); err != nil {
		return err
	}
	if len(shared) > 0 {
		m.replaceStandIns(ctx)
	}
	return cmp.Or(removeOldFolder(env, scopesDir(env)), removeOldFolder(env, projectsDir(env)))
}

// convertRecords plans to write each repository's record, and to delete the files that it came from.
func (m *migration) convertRecords() (changes []store.Change) {
	for _, g := range m.groups {
		path := g.path()
		changes = append(changes, store.EditSecret(path, func(data []byte) ([]byte, error) {
			// An earlier clinectl may have been run again after the first migration.
			record, err := repo.DecodeRecord(path, data)
			record.Merge(g.convert(m.current))
			return record.Encode(), err
		}))
	}
	for path := range m.current {
		changes = append(changes, store.EditSecret(path, func([]byte) ([]byte, error) { return nil, nil }))
	}
	return changes
}

// moveAcceptedTools renames the files, since their time says when the person chose the server.
func (m *migration) moveAcceptedTools() error {
	for from, to := range m.toolsPaths() {
		if !platform.Exists(from) || platform.Exists(to) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	return nil
}

// toolsPaths gives the new path of each file of accepted tools that belongs to a repository.
func (m *migration) toolsPaths() map[string]string {
	paths := map[string]string{}
	for _, g := range m.groups {
		for _, c := range g.checkouts {
			for name := range c.names {
				paths[oldToolsPath(m.env, c.key, name)] = c.ToolsPath(name)
			}
		}
	}
	return paths
}

func unreadableDir(env platform.Env) string { return filepath.Join(env.StateDir(), "unreadable") }

// removeOldFolder sets aside the files that could not be converted.
func removeOldFolder(env platform.Env, dir string) error {
	left, _ := os.ReadDir(dir) // it need not exist
	for _, entry := range left {
		if err := os.MkdirAll(unreadableDir(env), 0o700); err != nil {
			return err
		}
		aside := filepath.Join(unreadableDir(env), filepath.Base(dir)+"-"+entry.Name())
		if err := os.Rename(filepath.Join(dir, entry.Name()), aside); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

// Unconverted returns an error for each old file that the migration could not read.
func Unconverted(env platform.Env) (errs []error) {
	left, _ := os.ReadDir(unreadableDir(env)) // there is rarely one
	for _, entry := range left {
		path := filepath.Join(unreadableDir(env), entry.Name())
		cause := fmt.Errorf("%s is a damaged record of an earlier clinectl, so a project may lack servers", path)
		errs = append(errs, diag.Fail("%w", cause).
			WithHint("sync that project again, add any local server that the file names, and then delete the file"))
	}
	return errs
}
