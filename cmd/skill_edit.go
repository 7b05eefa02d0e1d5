package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/skillops"
	"clinectl/internal/ui"
)

func skillSetCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "set NAME",
		Short: "Change a field of a skill, and keep all other bytes",
		Example: `  clinectl skill set deploy -d "Deploy to staging. Use when: asked to ship"
  clinectl skill set deploy --license MIT --unset compatibility`,
		Args: wantArgs(1, "NAME"),
	})
	var options skillops.SetOptions
	a.findsSkills(c, &options.Filter, 1)
	c.Flags().StringP("description", "d", "", "`TEXT` that says what the skill does and when to use it")
	c.Flags().String("license", "", "the `NAME` of its licence, or of the file that holds it")
	c.Flags().String("compatibility", "", "`TEXT` that says what it needs of its environment")
	c.Flags().String("allowed-tools", "", "the `TOOLS` that it may use, separated by spaces; Cline ignores this field")
	c.Flags().StringArrayVar(&options.Unset, "unset", nil, "remove this `FIELD`")
	keys := []string{"description", "license", "compatibility", "allowed-tools"}
	c.MarkFlagsOneRequired(append(keys, "unset")...)
	completeFlag(c, "unset", func() []string { return keys[1:] })
	c.RunE = func(c *cobra.Command, args []string) error {
		options.Name = args[0]
		for _, key := range keys {
			if flag := c.Flag(key); flag.Changed {
				options.Set = append(options.Set, skillops.Field{Key: key, Text: flag.Value.String()})
			}
		}
		edited, err := a.skills().Set(c.Context(), options)
		if err != nil {
			return err
		}
		return a.reportSkills(edited.Result, "Changed "+edited.Name+".")
	}
	return c
}

func skillRenameCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use: "rename OLD NEW", Aliases: []string{"mv"},
		Short: "Rename a skill: its folder and its name together",
		Long: `Rename a skill's folder and its name field together. The paths by which it refers to its own
files follow, and so does its pin in the lock file.`,
		Example: "  clinectl skill rename deploy deploy-staging",
		Args:    wantArgs(2, "OLD", "NEW"),
	})
	var options skillops.RenameOptions
	a.findsSkills(c, &options.Filter, 1)
	c.RunE = func(c *cobra.Command, args []string) error {
		options.From = args[0]
		options.To = args[1]
		result, err := a.skills().Rename(c.Context(), options)
		if err != nil {
			return err
		}
		return a.reportSkills(result, "Renamed "+options.From+" to "+options.To+".")
	}
	return c
}

func skillEditCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "edit NAME",
		Short: "Open a skill in your editor, and lint it afterwards",
		Long: `Open a copy of the skill's SKILL.md in $VISUAL or $EDITOR. When the editor exits, the copy
replaces the file as one change that "clinectl undo" can take back, and is linted.
An error finding gives exit code 1; your text is saved all the same.`,
		Example: `  clinectl skill edit deploy
  EDITOR="code --wait" clinectl skill edit deploy`,
		Args: wantArgs(1, "NAME"),
	})
	options := skillops.EditOptions{RunEditor: a.runEditor}
	a.findsSkills(c, &options.Filter, 1)
	c.RunE = func(c *cobra.Command, args []string) error {
		options.Name = args[0]
		// A Ctrl-C typed in the editor reaches this process too, and must not cost the person's text.
		a.editing.Store(true)
		edited, err := a.skills().Edit(c.Context(), options)
		a.editing.Store(false)
		if err != nil {
			return err
		}
		if err := a.reportSkills(edited.Result, "Saved "+edited.Name+"."); err != nil || !diag.Fails(edited.Findings, false) {
			return err
		}
		return errReported
	}
	return c
}

func (a *app) runEditor(draft ui.Draft) ([]byte, error) {
	editor, err := a.Editor(a.env)
	if err != nil {
		return nil, err
	}
	return a.Edit(editor, draft)
}
