package scope

import (
	"io/fs"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/store"
	"clinectl/platform"
)

// IgnoreDerived returns the changes of an undo such that no later edit of the plugin or of a
// stand-in can stand in their way. Both are derived again afterwards.
func IgnoreDerived(env platform.Env, undo []store.Change) []store.Change {
	shared := env.LiveFiles()[0].Path
	undo = slices.Clone(undo)
	for i, change := range undo {
		switch change.Path() {
		case shared:
			undo[i] = change.OnConflict(revertButStandIns)
		case PluginPath(env):
			undo[i] = change.OnConflict(func(before, after, now []byte) ([]byte, error) {
				return revertIndexes(env, before, after, now)
			})
		}
	}
	return undo
}

func revertButStandIns(before, after, now []byte) ([]byte, error) {
	if now == nil {
		return nil, fs.ErrNotExist
	}
	everyName := func(string) bool { return true }
	before, restored, err := withoutStandIns(before, everyName)
	if err != nil {
		return nil, err
	}
	if after, _, err = withoutStandIns(after, everyName); err != nil {
		return nil, err
	}
	// A global server that comes back takes the place of a stand-in.
	now, _, err = withoutStandIns(now, func(name string) bool {
		entry, found := restored.Lookup(name)
		return found && !wrap.IsStandIn(entry)
	})
	if err != nil {
		return nil, err
	}
	return config.Revert(before, after, now)
}

// withoutStandIns removes the chosen stand-ins from a file. It also returns the file as it was.
func withoutStandIns(data []byte, isChosen func(name string) bool) ([]byte, *config.Document, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, entry := range doc.Entries {
		if wrap.IsStandIn(entry) && isChosen(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	if len(names) > 0 {
		data, err = config.Remove(data, names...)
	}
	return data, doc, err
}

// revertIndexes takes back what a command did to the one thing in the plugin that is not derived.
func revertIndexes(env platform.Env, before, after, now []byte) ([]byte, error) {
	was := settingsOf(before).Indexes
	became := settingsOf(after).Indexes
	if slices.Equal(was, became) {
		return now, nil
	}
	indexes := slices.DeleteFunc(settingsOf(now).Indexes, func(root string) bool {
		return slices.Contains(became, root) && !slices.Contains(was, root)
	})
	for _, root := range was {
		if !slices.Contains(became, root) {
			indexes = append(indexes, root)
		}
	}
	slices.Sort(indexes)
	return writePlugin(env, now, IsSetUp(env), slices.Compact(indexes))
}
