package cmd

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
)

type skillSyncOptions struct{ check, global, force bool }

func skillSyncCommand(a *app) *cobra.Command {
	var options skillSyncOptions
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
		RunE: func(c *cobra.Command, _ []string) error { return a.syncSkills(c.Context(), options) },
	})
	c.Flags().BoolVar(&options.check, "check", false, "verify offline and change nothing; exit 1 if a skill is not as pinned")
	c.Flags().BoolVarP(&options.global, "global", "g", false, "sync your global skills instead of the project's")
	c.Flags().BoolVar(&options.force, "force", false, "overwrite local edits")
	c.MarkFlagsMutuallyExclusive("check", "force")
	return c
}

func (a *app) syncSkills(ctx context.Context, options skillSyncOptions) error {
	shelf, err := a.shelf(options.global)
	if err != nil {
		return err
	}
	statuses, err := shelf.Check(ctx)
	if err != nil {
		return err
	}
	done, left := outcome{Changes: []store.Result{}, DryRun: a.dryRun}, statuses
	if !options.check {
		fetcher := a.skillFetcher()
		defer fetcher.Close()
		plan, err := shelf.Sync(ctx, fetcher, statuses, options.force)
		if err != nil {
			return err
		}
		a.noteScripts(plan.Skills)
		if done, err = a.apply(ctx, plan.Changes...); err != nil {
			return err
		}
		if len(plan.Skills) > 0 {
			defer a.noteShadows(plan.Folders()...)
		}
		left = slices.DeleteFunc(slices.Clone(statuses), func(status skillsrc.Status) bool { return status.Syncs(options.force) })
	}
	foreign, _ := a.heedConfig(shelf.Unadopted()) // lint reports a fault in that file
	done.Findings = append(shelf.Findings(left), foreign...)
	if err := a.printSkillSync(shelf, statuses, done); err != nil || len(done.Findings) == 0 {
		return err
	}
	return errReported
}

func (a *app) printSkillSync(shelf skillsrc.Shelf, statuses []skillsrc.Status, done outcome) error {
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			Skills []skillsrc.Status `json:"skills"`
		}{done, statuses})
	case len(statuses)+len(done.Findings) == 0:
		a.Out.Line("No skills are pinned in %s. Add one with: %s", a.env.Short(shelf.LockPath()), shelf.Command("add", "SOURCE"))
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

type skillUpdateOptions struct {
	ref           string
	global, force bool
}

func skillUpdateCommand(a *app) *cobra.Command {
	var options skillUpdateOptions
	c := a.writes(&cobra.Command{
		Use:   "update [NAME...]",
		Short: "Move pinned skills to what their sources hold now",
		Long: `Fetch the ref that each pinned skill follows, lint it, show the diff, and move the pin.
With no NAME it takes them all. On a terminal you are asked first.`,
		Example: `  clinectl skill update --dry-run
  clinectl skill update pdf
  clinectl skill update pdf --ref v2`,
		ValidArgsFunction: a.completePins(&options.global),
		RunE:              func(c *cobra.Command, names []string) error { return a.updateSkills(c.Context(), names, options) },
	})
	c.Flags().StringVar(&options.ref, "ref", "", "follow this branch, tag or commit `REF` from now on")
	c.Flags().BoolVarP(&options.global, "global", "g", false, "update your global skills instead of the project's")
	c.Flags().BoolVar(&options.force, "force", false,
		"overwrite local edits to skills that are named or have new content, and update despite lint errors")
	return c
}

func (a *app) completePins(global *bool) cobra.CompletionFunc {
	return a.completeNames(0, func() []string {
		shelf, _ := a.shelf(*global) // completion has no way to show an error
		pins, _ := shelf.Pins()
		return slices.Sorted(maps.Keys(pins))
	})
}

func (a *app) updateSkills(ctx context.Context, names []string, options skillUpdateOptions) error {
	shelf, err := a.shelf(options.global)
	if err != nil {
		return err
	}
	fetcher := a.skillFetcher()
	defer fetcher.Close()
	plan, err := shelf.Update(ctx, fetcher, names, options.ref, options.force)
	if err != nil {
		return err
	}
	findings, err := a.inspectInstalls(slices.DeleteFunc(slices.Clone(plan.Skills), skillsrc.Install.SameContent), plan.Clashes,
		options.force)
	if err != nil {
		return err
	}
	if err := a.review(ctx, "Update "+someOf(plan.Names())+"?", plan.Changes); err != nil {
		return err
	}
	if err := a.applyInstalls(ctx, plan, findings, "Updated"); err != nil || options.ref != "" {
		return err
	}
	all, err := shelf.Outdated(ctx, fetcher, names)
	for _, news := range all {
		if tag := news.NewestTag; tag != "" {
			a.note("%s follows the tag %s, and %s exists. Take it with: %s", news.Name, news.Ref, tag,
				shelf.Command("update", news.Name, "--ref", tag))
		}
	}
	return err
}
