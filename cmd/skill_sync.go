package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
)

func skillSyncCommand(a *app) *cobra.Command {
	var options skillops.SyncOptions
	c := a.writes(&cobra.Command{
		Use:   "sync",
		Short: "Install exactly the skills that the lock file pins",
		Long: `Make .cline/skills what .cline/skills.lock.json pins: install what is missing or out of date,
and remove what clinectl installed for a pin that is gone. With nothing to do it uses no network.

A skill with local edits is left alone, and gives exit code 1, unless --force is given.
Line ends and "disabled" do not count as edits.`,
		Example: `  clinectl skill sync
  clinectl skill sync --check
  clinectl skill sync --force --dry-run`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			synced, err := a.skills().Sync(c.Context(), options)
			if err == nil {
				err = a.printSyncedSkills(synced)
			}
			if err == nil && len(synced.Findings) > 0 {
				return errReported
			}
			return err
		},
	})
	c.Flags().BoolVar(&options.Check, "check", false, "verify offline and change nothing; exit 1 if a skill is not as pinned")
	c.Flags().BoolVarP(&options.Global, "global", "g", false, "sync your global skills instead of the project's")
	c.Flags().BoolVar(&options.Force, "force", false, "overwrite local edits")
	c.MarkFlagsMutuallyExclusive("check", "force")
	return c
}

func (a *app) printSyncedSkills(result skillops.Synced) error {
	defer a.printNotes(result.Result)
	done := skillOutcome(result.Result)
	skillsDir := result.SkillsDir
	statuses := result.Skills
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			Skills []skillsrc.Status `json:"skills"`
		}{done, statuses})
	case len(statuses)+len(done.Findings) == 0:
		a.Out.Line("No skills are pinned in %s. Add one with: %s", a.env.Short(skillsDir.LockPath()), skillsDir.Command("add", "SOURCE"))
	case len(done.Changes) > 0:
		synced := slices.DeleteFunc(statuses, func(status skillsrc.Status) bool {
			return !slices.ContainsFunc(done.Changes, func(change store.Result) bool { return change.Path == status.Folder })
		})
		a.printOutcome(done, "Synced "+diag.Count(len(synced), "skill")+".")
	case len(done.Findings) > 0:
		a.Err.Findings(done.Findings)
	default:
		a.Out.Line("%s %s as pinned.", diag.Green.Of("✓"), diag.Count(len(statuses), "skill"))
	}
	return nil
}

func skillUpdateCommand(a *app) *cobra.Command {
	var options skillops.UpdateOptions
	c := a.writes(&cobra.Command{
		Use:   "update [NAME...]",
		Short: "Move pinned skills to what their sources hold now",
		Long: `Fetch the ref that each pinned skill follows, lint it, show the diff, and move the pin.
With no NAME it takes them all. On a terminal you are asked first.`,
		Example: `  clinectl skill update --dry-run
  clinectl skill update pdf
  clinectl skill update pdf --ref v2`,
		ValidArgsFunction: a.completePins(&options.Global),
		RunE: func(c *cobra.Command, names []string) error {
			options.Names = names
			installed, err := a.skills().Update(c.Context(), options)
			if err != nil {
				return err
			}
			return a.reportInstalled(installed, "Updated")
		},
	})
	c.Flags().StringVar(&options.Ref, "ref", "", "follow this branch, tag or commit `REF` from now on")
	c.Flags().BoolVarP(&options.Global, "global", "g", false, "update your global skills instead of the project's")
	c.Flags().BoolVar(&options.Force, "force", false,
		"overwrite local edits to skills that are named or have new content, and update despite lint errors")
	return c
}

func (a *app) completePins(global *bool) cobra.CompletionFunc {
	return a.completeNames(0, func() []string { return a.skills().PinNames(*global) })
}
