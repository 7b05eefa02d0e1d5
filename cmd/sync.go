package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/setup"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
)

type syncAllJSON struct {
	syncJSON
	Skills []skillsrc.Status `json:"skills"`
}

func syncCommand(a *app) *cobra.Command {
	var run setup.Sync
	c := a.writes(&cobra.Command{
		Use:   "sync",
		Short: "Set this repository up, after a clone or a pull",
		Long: `Give Cline what this repository has for it: the servers of .cline/mcp.json, the
skills that .cline/skills.lock.json pins, and the skill index. You see all that is
new in one review, and are asked for each secret that a server lacks. It also names
the hooks and plugins that the repository brings, since Cline runs those unasked.

Its parts, with more options, are clinectl mcp sync and clinectl skill sync.`,
		Example: `  clinectl sync
  clinectl sync --check`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error { return a.syncAll(c.Context(), run) },
	})
	c.Flags().BoolVar(&run.Check, "check", false, "change nothing, and exit 1 if a sync is due")
	noVerifyFlag(c, &run.NoVerify)
	return c
}

func (a *app) syncAll(ctx context.Context, run setup.Sync) error {
	run.Servers = a.manager()
	run.Skills = a.skills()
	synced, err := run.Run(ctx)
	if err != nil {
		return err
	}
	done := outcomeOf(synced.Result)
	switch {
	case a.json:
		ofServers := syncJSON{Project: synced.Root, Servers: diag.List(synced.Servers), outcome: done}
		return cmp.Or(a.Out.JSON(syncAllJSON{syncJSON: ofServers, Skills: diag.List(synced.Skills)}), done.result())
	case len(done.Changes) > 0 || done.failed:
		err := a.reportSaved(synced.Result, syncSummary(append(syncedParts(synced.Synced), syncedSkillParts(synced)...)))
		if synced.WroteIndex && !done.DryRun {
			a.Note("commit " + skillindex.ProjectFile + ", so that the team has the same index.")
		}
		return err
	}
	a.Out.Line("%s In sync: %s and %s.", diag.Green.Of("✓"),
		diag.Count(len(synced.Servers), "server"), diag.Count(len(synced.Skills), "pinned skill"))
	a.Err.Findings(done.Findings)
	return nil
}

func syncedSkillParts(synced setup.Synced) (parts []string) {
	if len(synced.InstalledSkills) > 0 {
		parts = append(parts, "installed "+strings.Join(synced.InstalledSkills, ", "))
	}
	if synced.WroteIndex {
		parts = append(parts, "wrote the skill index")
	}
	return parts
}
