package servers

import (
	"slices"

	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// takeSwitches takes the local edits of global servers out of the request, and returns the changes
// that make them.
func (plan *Plan) takeSwitches() []store.Change {
	view, _ := plan.files.Scope()
	if plan.Scope != Local {
		return nil
	}
	wanted := map[string]bool{}
	var dropped []string // these follow the global switch again
	plan.Edits = slices.DeleteFunc(plan.Edits, func(edit Edit) bool {
		if _, isOwn := view.Whole.Lookup(edit.Name); isOwn {
			return false
		}
		global, isGlobal := plan.files[0].Doc.Lookup(edit.Name)
		on, isSet := view.Switch(edit.Name)
		isSwitch := edit.enables || edit.disables
		agreesWithGlobal := global.Server().Disabled == edit.disables
		switch {
		case isSet && edit.remove, isSet && isSwitch && on != edit.enables && agreesWithGlobal:
			dropped = append(dropped, edit.Name)
		case isGlobal && isSwitch:
			wanted[edit.Name] = edit.enables
			plan.switched = append(plan.switched, edit.Name)
		default:
			return false
		}
		return true
	})
	if len(wanted)+len(dropped) == 0 {
		return nil
	}
	return view.Repo.Edit(func(record *repo.Record) error {
		for _, name := range dropped {
			delete(record.Switches, name)
		}
		for name, on := range wanted {
			record.Switches[name] = on
		}
		return nil
	})
}

// followSwitches makes each repository's switch of a global server follow it to a new name, or go
// with it.
func (m Manager) followSwitches(plan *Plan) []store.Change {
	if m.isNarrowed() || plan.Scope == Local {
		return nil
	}
	newNames := map[string]string{}
	for _, edit := range plan.Edits {
		if edit.remove || edit.renameTo != "" {
			newNames[edit.Name] = edit.renameTo
		}
	}
	return m.renameSwitches(newNames)
}

// renameSwitches plans to give the switches of all repositories new names. An empty one drops it.
func (m Manager) renameSwitches(newNames map[string]string) (changes []store.Change) {
	if len(newNames) == 0 {
		return nil
	}
	repositories, _ := repo.All(m.Env) // doctor reports the damaged ones
	for _, repository := range repositories {
		var names []string
		for name := range repository.Record.Switches {
			if _, changes := newNames[name]; changes {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			continue
		}
		changes = append(changes, repository.Edit(func(record *repo.Record) error {
			for _, name := range names {
				on, isSet := record.Switches[name]
				delete(record.Switches, name)
				if isSet && newNames[name] != "" {
					record.Switches[newNames[name]] = on
				}
			}
			return nil
		})...)
	}
	return changes
}
