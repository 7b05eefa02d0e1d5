package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/skills"
)

func skillEnableCommand(a *app) *cobra.Command {
	return a.switchesSkills(&cobra.Command{
		Use:     "enable NAME...",
		Short:   "Switch skills back on",
		Example: "  clinectl skill enable deploy",
	}, skills.Enable, "Enabled")
}

func skillDisableCommand(a *app) *cobra.Command {
	return a.switchesSkills(&cobra.Command{
		Use:   "disable NAME...",
		Short: "Switch skills off, and keep their files",
		Long: `Add "disabled: true" to each skill's frontmatter, as Cline's own switch does.

The legacy host ignores that line: it has its own switches in the editor.
A disabled skill still shadows other copies of its name.`,
		Example: "  clinectl skill disable deploy release-notes",
	}, skills.Disable, "Disabled")
}

func (a *app) switchesSkills(c *cobra.Command, edit func([]byte) ([]byte, error), verb string) *cobra.Command {
	finder := a.findsSkills(c, 0)
	c.Args = wantArgs(-1, "NAME")
	c.RunE = func(c *cobra.Command, names []string) error {
		inventory, readers := a.scanSkills(), host.Set{}
		var changes []store.Change
		for _, name := range names {
			skill, err := finder.find(inventory, name)
			if err != nil {
				return err
			}
			changes, readers = append(changes, skill.Edit(edit)), readers.Union(skill.Readers())
		}
		done, err := a.apply(c.Context(), changes...)
		if err != nil {
			return err
		}
		err = a.report(done, verb+" "+strings.Join(names, ", ")+".")
		if len(readers.Without(host.HeedsSkillSwitch)) > 0 {
			a.note("the legacy host ignores the disabled field; there, use the switch in Cline's skills panel.")
		}
		return err
	}
	return a.writes(c)
}

func skillRemoveCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use: "remove NAME...", Aliases: []string{"rm", "uninstall"},
		Short: "Delete skills, and their pins",
		Long: `Delete each skill's folder, its pin in the lock file, and links to it in the other skill folders.
Of a skill that is linked in from elsewhere, only the link goes. "clinectl undo" brings it all back.`,
		Example: `  clinectl skill remove deploy
  clinectl skill remove deploy --global`,
		Args: wantArgs(-1, "NAME"),
	})
	finder := a.findsSkills(c, 0)
	c.RunE = func(c *cobra.Command, names []string) error { return finder.remove(c.Context(), names) }
	return c
}

func (f *skillFinder) remove(ctx context.Context, names []string) error {
	inventory := f.scanSkills()
	var changes []store.Change
	for _, name := range names {
		removal, err := f.removal(inventory, name)
		if err != nil {
			return err
		}
		changes = append(changes, removal...)
	}
	done, err := f.apply(ctx, changes...)
	if err != nil {
		return err
	}
	return f.report(done, "Removed "+strings.Join(names, ", ")+" (to bring it back: clinectl undo).")
}

func (f *skillFinder) removal(inventory skills.Inventory, name string) ([]store.Change, error) {
	// A skill that is pinned but not installed has only its pin to remove.
	if shelf, err := f.shelf(f.global); err == nil && skillsrc.Pinned(shelf.Folder(name)) && inventory.At(shelf.Folder(name)) == nil {
		_, err := shelf.Pins()
		if err != nil || len(f.narrow(inventory).Named(name)) == 0 {
			return shelf.Forget(name), err
		}
		return nil, diag.Refuse("%s is pinned but not installed, and another skill has that name; nothing was changed", name).
			WithHint("install it with `%s`, then give the path of the one to remove", shelf.Command("sync"))
	}
	skill, err := f.only(inventory, name)
	if err != nil {
		return nil, err
	}
	doomed := []*skills.Installed{skill}
	// A link that is singled out by its path or scope goes alone, or with its like.
	if inventory.At(f.env.Abs(name)) != skill || !skill.IsLink() {
		within := inventory
		if skill.IsLink() {
			within = f.narrow(inventory)
		}
		doomed = append(doomed, within.Aliases(skill)...)
	}
	var changes []store.Change
	for _, folder := range doomed {
		changes = append(changes, folder.Remove())
		if shelf, ok := skillsrc.ShelfAt(f.env, folder.Dir.Path); ok {
			changes = append(changes, shelf.Forget(folder.Folder)...)
		}
	}
	return changes, nil
}
