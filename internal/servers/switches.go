package servers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// SwitchServers disables or enables servers. A global server that is switched for one project is
// wrapped too, if the switch needs that and the server fares no worse for it.
func (m Manager) SwitchServers(ctx context.Context, scope Scope, names []string, disable bool) (Result, error) {
	switches := Each(names, func(name string) Edit { return Switch(name, disable) })
	if scope != Local || m.isNarrowed() {
		return m.Save(ctx, Request{Scope: scope, Edits: switches})
	}
	files, err := m.Files()
	if err != nil {
		return Result{}, err
	}
	toWrap := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !m.switchNeedsProxy(files, name, disable) })
	if len(toWrap) == 0 {
		return m.Save(ctx, Request{Scope: scope, Edits: switches})
	}
	edits := Each(toWrap, func(name string) Edit {
		return Change(name, func(entry *live.Entry) error {
			entry.Wrapped = true
			return nil
		})
	})
	for _, edit := range switches {
		edit.local = true
		edits = append(edits, edit)
	}
	result, err := m.Save(ctx, Request{Edits: edits, Require: Proven, SkipFailing: true})
	wrapped := slices.DeleteFunc(toWrap, func(name string) bool { return slices.Contains(result.Skipped, name) })
	if err == nil && !m.DryRun && len(wrapped) > 0 {
		m.say("From now on %s runs through clinectl's proxy, which a switch for one project needs.", strings.Join(wrapped, ", "))
	}
	return result, err
}

// switchNeedsProxy is true of a plain server that an editor would start in every window, and of
// one whose login Cline will not refresh, since Cline takes that server to be off.
func (m Manager) switchNeedsProxy(files live.Files, name string, disable bool) bool {
	if disable {
		return startsInEveryWindow(files, name) && len(inEditors(m.Env)) > 0
	}
	global, _ := files[0].Doc.Lookup(name)
	return global.Server().Disabled && !wrap.IsWrapped(global.Server()) && global.Login().HasTokens()
}

// startsInEveryWindow reports whether a global server is on, and does not run through the proxy.
func startsInEveryWindow(files live.Files, name string) bool {
	global, found := files[0].Doc.Lookup(name)
	return found && !global.Server().Disabled && !wrap.IsWrapped(global.Server())
}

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
		maps.Copy(record.Switches, wanted)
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
