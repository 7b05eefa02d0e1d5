package scope

import (
	"slices"

	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Derivation is the last step of every change: it makes the stand-ins and the plugin match the
// records of all repositories.
type Derivation struct {
	Env platform.Env
	// Restored are the servers that the person asks for, so that a stand-in which they deleted comes back.
	Restored []Key
	// BestEffort leaves a file that cannot be derived as it is, for a change that must not be held up.
	BestEffort bool

	// Repair writes every stand-in anew, and not only those whose servers change.
	Repair bool
}

// After returns the changes that are to follow the given ones.
func (d Derivation) After(changes []store.Change) []store.Change {
	// The store runs edits in order, so each of these sees what the earlier ones have left.
	edited := map[string][]byte{}
	var derived []store.Change
	watched := map[string]bool{}
	for _, change := range changes {
		path := change.Path()
		if !repo.IsRecordPath(d.Env, path) || watched[path] {
			continue
		}
		watched[path] = true
		derived = append(derived, store.EditSettings(path, func(data []byte) ([]byte, error) {
			edited[path] = data
			return data, nil
		}))
	}
	if len(derived) == 0 && !IsSetUp(d.Env) {
		return nil
	}
	var isPluginNeeded bool
	shared := d.Env.LiveFiles()[0].Path
	editShared := store.EditSettings(shared, func(data []byte) ([]byte, error) {
		derived, needed, err := d.editShared(data, edited)
		isPluginNeeded = needed
		return d.orUnchanged(data, derived, live.Explain(shared, err))
	})
	editOwnPlugin := store.EditFile(PluginPath(d.Env), func(data []byte) ([]byte, error) {
		derived, err := editPlugin(d.Env, data, isPluginNeeded)
		return d.orUnchanged(data, derived, err)
	})
	return append(derived, editShared, editOwnPlugin)
}

func (d Derivation) orUnchanged(old, derived []byte, err error) ([]byte, error) {
	if err != nil && d.BestEffort {
		return old, nil
	}
	return derived, err
}

// RepairStandIns returns the shared file with the stand-ins that the records call for as they are.
func RepairStandIns(env platform.Env, shared []byte) ([]byte, error) {
	shared, _, err := Derivation{Env: env, Repair: true}.editShared(shared, nil)
	return shared, err
}

// RepairPlugin returns the plugin that the records call for, or nil if they need none.
func RepairPlugin(env platform.Env, old []byte) ([]byte, error) {
	return editPlugin(env, old, IsSetUp(env))
}

// editShared takes the content of the records that have been edited, by path.
func (d Derivation) editShared(data []byte, edited map[string][]byte) (_ []byte, isNeeded bool, err error) {
	before, damaged := repo.All(d.Env)
	after := before
	if len(edited) > 0 {
		after, damaged = repo.AllWith(d.Env, edited)
	}
	// A damaged record may still have servers and switches, so nothing is taken away while there is one.
	keepAll := len(damaged) > 0
	data, err = d.editStandIns(data, before, after, keepAll)
	if err == nil {
		data, err = d.markSwitchedOff(data, after, keepAll)
	}
	return data, needsPlugin(after, damaged), err
}

// needsPlugin counts a damaged record too, since it may be restored.
func needsPlugin(repositories []*repo.Repository, damaged []error) bool {
	return len(damaged) > 0 || slices.ContainsFunc(repositories, func(r *repo.Repository) bool {
		return r.Record.NeedsPlugin()
	})
}

// RemoveStandIns plans to take every stand-in out of a settings file.
func RemoveStandIns(path string) store.Change {
	return store.EditSettings(path, func(data []byte) ([]byte, error) {
		data, _, err := withoutStandIns(data, func(string) bool { return true })
		return data, err
	})
}
