package servers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// SwitchServers disables or enables servers.
func (m Manager) SwitchServers(ctx context.Context, scope Scope, names []string, disable bool) (Result, error) {
	edits := Each(names, func(name string) Edit { return Switch(name, disable) })
	request := Request{Scope: scope, Edits: edits}
	if scope != Local || !disable || m.isNarrowed() || m.Env.Cline.Absent().Has(host.Extension) {
		return m.Save(ctx, request)
	}
	// This plan settles the consent and the names before any server is started.
	plan, err := m.Plan(ctx, request)
	if err != nil {
		return Result{}, err
	}
	toWrap, err := m.wrappableGlobals(ctx, plan)
	if err != nil {
		return Result{}, err
	}
	if len(toWrap) == 0 {
		return m.apply(ctx, plan)
	}
	for i := range edits {
		edits[i].local = true
	}
	wraps := Each(toWrap, func(name string) Edit { return Rebind(m.Env, name) })
	result, err := m.Save(ctx, Request{Edits: append(wraps, edits...), MayScope: plan.MayScope, NoVerify: true})
	if err == nil && !m.DryRun {
		m.say("From now on %s runs through clinectl's proxy, since an editor can follow the switch only that way.",
			strings.Join(toWrap, ", "))
	}
	return result, err
}

// wrappableGlobals returns the plain global servers that the plan switches off, and that work as
// well through the proxy. An editor starts a plain entry itself, in every window.
func (m Manager) wrappableGlobals(ctx context.Context, plan *Plan) ([]string, error) {
	plain := slices.DeleteFunc(slices.Clone(plan.switched), func(name string) bool {
		return !startsInEveryWindow(plan.files, name)
	})
	if len(plain) == 0 {
		return nil, nil
	}
	wraps := Each(plain, func(name string) Edit { return Rebind(m.Env, name) })
	trial, err := m.Plan(ctx, Request{Edits: wraps, Require: Proven, SkipFailing: true})
	if err != nil {
		return nil, err
	}
	if err := m.Check(ctx, trial); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(plain, func(name string) bool { return slices.Contains(trial.SkippedNames(), name) }), nil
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
