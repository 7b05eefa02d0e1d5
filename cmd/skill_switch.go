package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/skillops"
)

func skillEnableCommand(a *app) *cobra.Command {
	return a.switchesSkills(&cobra.Command{
		Use:     "enable NAME...",
		Short:   "Switch skills back on",
		Example: "  clinectl skill enable deploy",
	}, skillops.SwitchOptions{}, "Enabled")
}

func skillDisableCommand(a *app) *cobra.Command {
	return a.switchesSkills(&cobra.Command{
		Use:   "disable NAME...",
		Short: "Switch skills off, and keep their files",
		Long: `Add "disabled: true" to each skill's frontmatter, as Cline's own switch does.

The legacy host ignores that line: it has its own switches in the editor.
A disabled skill still shadows other copies of its name.`,
		Example: "  clinectl skill disable deploy release-notes",
	}, skillops.SwitchOptions{Disable: true}, "Disabled")
}

func (a *app) switchesSkills(c *cobra.Command, options skillops.SwitchOptions, verb string) *cobra.Command {
	a.findsSkills(c, &options.Filter, 0)
	c.Args = wantArgs(-1, "NAME")
	c.RunE = func(c *cobra.Command, names []string) error {
		options.Names = names
		result, err := a.skills().Switch(c.Context(), options)
		if err != nil {
			return err
		}
		return a.reportSkills(result, verb+" "+strings.Join(names, ", ")+".")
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
	var options skillops.RemoveOptions
	a.findsSkills(c, &options.Filter, 0)
	c.RunE = func(c *cobra.Command, names []string) error {
		options.Names = names
		result, err := a.skills().Remove(c.Context(), options)
		if err != nil {
			return err
		}
		return a.reportSkills(result, "Removed "+strings.Join(names, ", ")+" (to bring it back: clinectl undo).")
	}
	return c
}
