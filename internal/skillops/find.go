package skillops

import (
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// Filter says in which folders a name is looked up. The zero value is all of them.
type Filter struct{ Global, Project bool }

func (f Filter) narrow(inventory skills.Inventory) skills.Inventory {
	switch {
	case f.Global:
		return inventory.In(platform.ScopeGlobal)
	case f.Project:
		return inventory.In(platform.ScopeProject)
	}
	return inventory
}

// Names returns the names of the skills, for completion.
func (m Manager) Names(filter Filter) []string { return filter.narrow(m.scan()).Names() }

// finder turns the names and paths on a command line into skills.
type finder struct {
	Manager
	all, filtered skills.Inventory
}

func (m Manager) finder(filter Filter) finder {
	all := m.scan()
	return finder{m, all, filter.narrow(all)}
}

// copies returns the different skills that a name or a path means, the one that Cline prefers first.
func (f finder) copies(name string) ([]*skills.Installed, error) {
	var found []*skills.Installed
	for _, skill := range f.filtered.Named(name) {
		if !slices.ContainsFunc(found, func(other *skills.Installed) bool { return platform.SameFile(other.Root(), skill.Root()) }) {
			found = append(found, skill)
		}
	}
	if found != nil {
		return found, nil
	}
	if skill := f.filtered.At(f.Env.Abs(name)); skill != nil {
		return []*skills.Installed{skill}, nil
	}
	if unreadable := f.filtered.Unreadable; len(unreadable) > 0 {
		return nil, store.ReadError(unreadable[0].Path, unreadable[0])
	}
	return nil, diag.UnknownName("skill", name, f.filtered.Names(), "clinectl skill list")
}

// preferred returns the copy that Cline prefers, and says so if there are others.
func (f finder) preferred(name string) (*skills.Installed, error) {
	found, err := f.copies(name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		f.Prompter.Note(fmt.Sprintf("%s is also the name of %s. This is the copy that Cline prefers; to choose another, give its path.",
			name, f.roots(found[1:])))
	}
	return found[0], nil
}

// only is preferred for a command that must not guess.
func (f finder) only(name string) (*skills.Installed, error) {
	found, err := f.copies(name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, diag.Refuse("%d skills are named %q: %s; nothing was changed", len(found), name, f.roots(found)).
			WithHint("choose one with --project or --global, or give its path in place of the name")
	}
	return found[0], nil
}

func (f finder) roots(list []*skills.Installed) string {
	paths := make([]string, len(list))
	for i, skill := range list {
		paths[i] = f.Env.Short(skill.Root())
	}
	return strings.Join(paths, " and ")
}
