package cmd

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
	"clinectl/skills"
)

func skillSetCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "set NAME",
		Short: "Change a field of a skill, and keep all other bytes",
		Example: `  clinectl skill set deploy -d "Deploy to staging. Use when: asked to ship"
  clinectl skill set deploy --license MIT --unset compatibility`,
		Args: wantArgs(1, "NAME"),
	})
	finder := a.findsSkills(c, 1)
	c.Flags().StringP("description", "d", "", "`TEXT` that says what the skill does and when to use it")
	c.Flags().String("license", "", "the `NAME` of its licence, or of the file that holds it")
	c.Flags().String("compatibility", "", "`TEXT` that says what it needs of its environment")
	c.Flags().String("allowed-tools", "", "the `TOOLS` that it may use, separated by spaces; Cline ignores this field")
	unset := c.Flags().StringArray("unset", nil, "remove this `FIELD`")
	keys := []string{"description", "license", "compatibility", "allowed-tools"}
	c.MarkFlagsOneRequired(append(keys, "unset")...)
	completeFlag(c, "unset", func() []string { return keys[1:] })
	c.RunE = func(c *cobra.Command, args []string) error {
		var edits []func([]byte) ([]byte, error)
		for _, key := range *unset {
			edits = append(edits, func(data []byte) ([]byte, error) { return skills.DeleteField(data, key) })
		}
		for _, key := range slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !c.Flag(key).Changed }) {
			text := c.Flag(key).Value.String()
			if err := skills.CheckField(key, text); err != nil {
				return diag.Usage("%w", err)
			}
			edits = append(edits, func(data []byte) ([]byte, error) { return skills.WithField(data, key, text) })
		}
		return finder.set(c.Context(), args[0], edits)
	}
	return c
}

func (f *skillFinder) set(ctx context.Context, name string, edits []func([]byte) ([]byte, error)) error {
	skill, err := f.find(f.scanSkills(), name)
	if err != nil {
		return err
	}
	var findings []diag.Finding
	done, err := f.apply(ctx, skill.Edit(func(data []byte) (_ []byte, err error) {
		for _, edit := range edits {
			if data, err = edit(data); err != nil {
				return nil, err
			}
		}
		findings, err = f.lintSkill(skill.Path, data, nil)
		return data, err
	}))
	if err != nil {
		return err
	}
	done.Findings = findings
	defer f.notePinned(skill, done)
	return f.report(done, "Changed "+skill.Name+".")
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
	finder := a.findsSkills(c, 1)
	c.RunE = func(c *cobra.Command, args []string) error { return finder.rename(c.Context(), args[0], args[1]) }
	return c
}

func (f *skillFinder) rename(ctx context.Context, from, to string) error {
	if err := skills.CheckName(to); err != nil {
		return diag.Usage("%w", err)
	}
	inventory := f.scanSkills()
	skill, err := f.only(inventory, from)
	if err != nil {
		return err
	}
	changes, err := inventory.Rename(skill, to)
	if err != nil {
		return err
	}
	for _, folder := range append(inventory.Aliases(skill), skill) {
		if shelf, ok := skillsrc.ShelfAt(f.env, folder.Dir.Path); ok {
			pinChanges, err := shelf.Rename(folder.Folder, to, inventory.Readdresser(skill, to))
			if err != nil {
				return err
			}
			changes = append(changes, pinChanges...)
		}
	}
	done, err := f.apply(ctx, changes...)
	if err != nil {
		return err
	}
	return f.report(done, "Renamed "+from+" to "+to+".")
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
	finder := a.findsSkills(c, 1)
	c.RunE = func(c *cobra.Command, args []string) error {
		skill, err := finder.find(a.scanSkills(), args[0])
		if err != nil {
			return err
		}
		// A Ctrl-C typed in the editor reaches this process too, and must not cost the person's text.
		a.editing.Store(true)
		done, edited, err := a.editSkill(c.Context(), skill)
		a.editing.Store(false)
		if err != nil {
			return err
		}
		if done.Findings, err = a.lintSkill(skill.Path, edited, nil); err != nil {
			return err
		}
		defer a.notePinned(skill, done)
		if err := a.report(done, "Saved "+skill.Name+"."); err != nil || !diag.Fails(done.Findings, false) {
			return err
		}
		return errReported
	}
	return c
}

func (a *app) editSkill(ctx context.Context, skill *skills.Installed) (done outcome, edited []byte, err error) {
	editor, err := a.Editor(a.env)
	if err != nil {
		return done, nil, err
	}
	original, err := platform.ReadFile(skill.Path)
	if err != nil {
		return done, nil, store.ReadError(skill.Path, err)
	}
	draft, err := ui.NewDraft(filepath.Join(skills.Address(filepath.Dir(skill.Path), platform.ScopeProject), host.SkillFileName), original)
	if err != nil {
		return done, nil, err
	}
	if edited, err = a.Edit(editor, draft); err == nil {
		done, err = a.apply(ctx, skills.ReplaceExactly(skill.Path, original, edited))
	}
	if saved, _ := platform.ReadFile(draft.Path); err != nil && !bytes.Equal(saved, original) {
		a.note("your text is kept in %s", draft.Path)
	} else {
		draft.Discard()
	}
	return done, edited, err
}
