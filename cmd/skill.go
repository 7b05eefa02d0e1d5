package cmd

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

func skillCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		skillNewCommand(a), skillListCommand(a), skillShowCommand(a), skillIndexCommand(a), skillSetCommand(a), skillEditCommand(a),
		skillRenameCommand(a), skillSplitCommand(a), skillEnableCommand(a), skillDisableCommand(a), skillRemoveCommand(a),
	}
}

// skillFinder turns the names on a command line into skills.
type skillFinder struct {
	*app
	global, project bool
}

// findsSkills gives a command --global, --project, and completion of its first limit arguments, or of all for 0.
func (a *app) findsSkills(c *cobra.Command, limit int) *skillFinder {
	finder := &skillFinder{app: a}
	c.Flags().BoolVarP(&finder.global, "global", "g", false, "look in the global folders only")
	c.Flags().BoolVar(&finder.project, "project", false, "look in the project's folders only")
	c.MarkFlagsMutuallyExclusive("global", "project")
	c.ValidArgsFunction = a.completeNames(limit, func() []string { return finder.narrow(a.scanSkills()).Names() })
	return finder
}

func (a *app) scanSkills() skills.Inventory { return skills.Scan(a.env.SkillDirs()) }

func (f *skillFinder) narrow(inventory skills.Inventory) skills.Inventory {
	switch {
	case f.global:
		return inventory.In(platform.ScopeGlobal)
	case f.project:
		return inventory.In(platform.ScopeProject)
	}
	return inventory
}

// copies returns the different skills that a name or a path means, the one that Cline prefers first.
func (f *skillFinder) copies(inventory skills.Inventory, name string) ([]*skills.Installed, error) {
	inventory = f.narrow(inventory)
	var found []*skills.Installed
	for _, skill := range inventory.Named(name) {
		if !slices.ContainsFunc(found, func(other *skills.Installed) bool { return platform.SameFile(other.Root(), skill.Root()) }) {
			found = append(found, skill)
		}
	}
	if found != nil {
		return found, nil
	}
	if skill := inventory.At(f.env.Abs(name)); skill != nil {
		return []*skills.Installed{skill}, nil
	}
	if len(inventory.Unreadable) > 0 {
		return nil, store.ReadError(inventory.Unreadable[0].Path, inventory.Unreadable[0])
	}
	return nil, diag.UnknownName("skill", name, inventory.Names(), "clinectl skill list")
}

// find returns the copy that Cline prefers, and says so if there are others.
func (f *skillFinder) find(inventory skills.Inventory, name string) (*skills.Installed, error) {
	found, err := f.copies(inventory, name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		f.note("%s is also the name of %s. This is the copy that Cline prefers; to choose another, give its path.", name,
			f.roots(found[1:]))
	}
	return found[0], nil
}

// only is find for a command that must not guess.
func (f *skillFinder) only(inventory skills.Inventory, name string) (*skills.Installed, error) {
	found, err := f.copies(inventory, name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, diag.Refuse("%d skills are named %q: %s; nothing was changed", len(found), name, f.roots(found)).
			WithHint("choose one with --project or --global, or give its path in place of the name")
	}
	return found[0], nil
}

func (a *app) roots(list []*skills.Installed) string {
	paths := make([]string, len(list))
	for i, skill := range list {
		paths[i] = a.env.Short(skill.Root())
	}
	return strings.Join(paths, " and ")
}

func (a *app) note(format string, args ...any) {
	a.Err.Line("%s "+format, append([]any{diag.Cyan.Of("note:")}, args...)...)
}

// shelf returns the folder that new and shared skills go to.
func (a *app) shelf(global bool) (skillsrc.Shelf, error) {
	if global {
		return skillsrc.GlobalShelf(a.env), nil
	}
	shelf, ok := skillsrc.ProjectShelf(a.env)
	if !ok {
		return shelf, diag.Usage("the home folder is not a project").WithHint("run this in a project, or add --global")
	}
	return shelf, nil
}

// lintSkill checks a SKILL.md under the project's lint settings. If it is not on disk yet, tree holds its folder, which is checked too.
// Beside are the skills that come with it.
func (a *app) lintSkill(path string, data []byte, tree store.Tree, beside ...skillsrc.Install) ([]diag.Finding, error) {
	config, err := lint.LoadConfig(a.env, allRules())
	if err != nil {
		return nil, err
	}
	options := skills.LintOptions{Hosts: config.Hosts}
	if tree != nil {
		options.Exists = func(name string) bool {
			outside := filepath.Join(filepath.Dir(path), name)
			return tree.Has(name) || !filepath.IsLocal(name) && platform.Exists(outside) ||
				slices.ContainsFunc(beside, func(other skillsrc.Install) bool { return other.Has(outside) })
		}
	}
	_, findings := skills.Lint(path, data, options)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if tree[name].Mode.IsRegular() && skills.IsSupportingText(name) {
			findings = append(findings, skills.LintSupporting(filepath.Join(filepath.Dir(path), name), tree[name].Data, config.Hosts)...)
		}
	}
	return diag.List(config.Filter(findings)), nil
}

// noteShadows says which of the skills just written Cline passes over, and which others they hide.
func (a *app) noteShadows(folders ...string) {
	inventory := a.scanSkills()
	for _, skill := range inventory.Skills {
		for _, shadow := range skill.Shadows() {
			if slices.Contains(folders, skill.Root()) || slices.Contains(folders, filepath.Dir(shadow.Path)) {
				a.note("%s will use %s, which shadows %s.", shadow.Hosts.String(), a.env.Short(shadow.Path), a.env.Short(skill.Path))
			}
		}
	}
}

// notePinned warns that a change to a shared skill counts as a local edit.
func (a *app) notePinned(skill *skills.Installed, done outcome) {
	if len(done.Changes) > 0 && skillsrc.Pinned(skill.Root()) {
		a.note("%s is pinned, so this is a local edit: `skill sync --check` reports it, and `skill update` needs --force.", skill.Name)
	}
}

// review shows what changes would do, and asks if there is someone to ask. They can be undone, so no one else need agree.
func (a *app) review(ctx context.Context, question string, changes []store.Change) error {
	if a.dryRun {
		return nil
	}
	changing, err := a.showDiff(changes...)
	if err != nil || !changing || !a.canAsk() {
		return err
	}
	return a.consent(ctx, question)
}
