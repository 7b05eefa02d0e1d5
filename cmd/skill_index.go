package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/setup"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/store"
)

func skillIndexCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "index",
		Short: "Tell the model each skill's description and folder",
		Long: `Cline's CLI and extension show the model only a skill's name, never its folder,
and cut a long one. This writes one small rule file that fixes all three, and
changes no skill. Commit the project's, ` + skillindex.ProjectFile + `.
From then on, every command that changes a skill updates it.`,
		Example: `  clinectl skill index
  clinectl skill index --global
  clinectl skill index --check`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
	})
	global := c.Flags().BoolP("global", "g", false, "index your own skills in place of the project's")
	check := c.Flags().Bool("check", false, "change nothing, and exit 1 if the index is stale or missing")
	remove := c.Flags().Bool("remove", false, "delete the index")
	c.MarkFlagsMutuallyExclusive("check", "remove")
	c.RunE = func(c *cobra.Command, _ []string) error {
		switch {
		case *check:
			return a.checkIndex(*global)
		case *remove:
			result, err := a.skills().RemoveIndex(c.Context(), *global)
			if err != nil {
				return err
			}
			return a.reportSkills(result, "Removed the skill index.")
		}
		indexed, err := a.skills().WriteIndex(c.Context(), *global)
		if err != nil {
			return err
		}
		return a.reportIndexed(indexed)
	}
	return c
}

func (a *app) checkIndex(global bool) error {
	findings, err := a.skills().CheckIndex(global)
	if err != nil {
		return err
	}
	done := newOutcome(store.Outcome{}, findings)
	done.failed = len(findings) > 0
	if done.failed || a.json {
		return a.report(done, "")
	}
	a.Out.Line("%s The skill index is up to date.", diag.Green.Of("✓"))
	return nil
}

func (a *app) reportIndexed(indexed skillops.Indexed) error {
	return a.reportSkills(indexed.Result, "Wrote the skill index, of about "+commas(indexed.Tokens)+" tokens.")
}

// offerIndex follows the text output of a command that has brought skills.
func (a *app) offerIndex(ctx context.Context, global bool) error {
	offer := a.skills().OfferIndex
	if setup.IndexesSkills(a.manager().Choices()) && !a.dryRun {
		offer = a.skills().WriteFirstIndex
	}
	indexed, err := offer(ctx, global)
	if err != nil || indexed == nil {
		return err
	}
	return a.reportIndexed(*indexed)
}
