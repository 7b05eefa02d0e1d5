package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/project"
	"clinectl/internal/watch"
)

type syncJSON struct {
	Project string                 `json:"project"`
	Servers []servers.SyncedServer `json:"servers"`
	outcome
}

func mcpSyncCommands(a *app) []*cobra.Command {
	var opts servers.SyncOptions
	var watching, everywhere bool
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "sync",
		Short: "Give Cline the project's servers",
		Long: `Make the servers of .cline/mcp.json, which no Cline host reads, work in this
project and in no other. Sync first shows what each new or changed entry runs or
contacts, and asks.`,
		Example: `  clinectl mcp sync
  clinectl mcp sync --check
  clinectl mcp sync --remove`,
		Args: wantArgs(0),
		RunE: func(c *cobra.Command, _ []string) error {
			if c.Flags().Changed("everywhere") {
				opts.Everywhere = &everywhere
			}
			if watching {
				return a.watchProject(c.Context(), opts)
			}
			return a.sync(c.Context(), a.manager(), opts)
		},
	}))
	c.Flags().BoolVar(&opts.Check, "check", false, "change nothing, and exit 1 if Cline's servers differ from the project's")
	c.Flags().BoolVar(&watching, "watch", false, "follow the file, and apply only what you have accepted before")
	c.Flags().BoolVar(&opts.Remove, "remove", false, "take the project's servers away from Cline")
	c.Flags().BoolVar(&opts.TakeOver, "take-over", false, "replace servers of the same name that another project or worktree synced")
	c.Flags().BoolVar(&everywhere, "everywhere", false, "keep this project's servers global from now on; =false ends that")
	c.Flags().StringVar(&opts.Adopt, "adopt", "",
		"take over the servers, consent and secrets of the clone that was here before, or with =`DIR` there")
	c.Flags().Lookup("adopt").NoOptDefVal = "."
	noVerifyFlag(c, &opts.NoVerify)
	c.MarkFlagsMutuallyExclusive("adopt", "check")
	c.MarkFlagsMutuallyExclusive("adopt", "remove")
	c.MarkFlagsMutuallyExclusive("everywhere", "check")
	c.MarkFlagsMutuallyExclusive("everywhere", "remove")
	c.MarkFlagsMutuallyExclusive("remove", "check")
	c.MarkFlagsMutuallyExclusive("remove", "watch")
	return []*cobra.Command{c, forgetCommand(a)}
}

func forgetCommand(a *app) *cobra.Command {
	return a.writes(&cobra.Command{
		Use:   "forget DIR",
		Short: "Delete what clinectl keeps for a project that is gone",
		Long: `Delete the servers, consent and secrets of a project that was in DIR and is gone
for good. Until then they are kept, in case the folder comes back.

Undo brings them back, so the secrets' values stay until: clinectl history clear`,
		Example: "  clinectl mcp forget ~/code/old-shop",
		Args:    wantArgs(1, "DIR"),
		RunE: func(c *cobra.Command, args []string) error {
			forgotten, err := a.manager().Forget(c.Context(), args[0])
			if err != nil {
				return err
			}
			return a.reportSaved(forgotten.Result, "Forgot the project that was at "+forgotten.Root+".")
		},
	})
}

func (a *app) sync(ctx context.Context, manager servers.Manager, opts servers.SyncOptions) error {
	synced, err := manager.Sync(ctx, opts)
	if err != nil {
		return err
	}
	done := outcomeOf(synced.Result)
	count := diag.Count(len(synced.Servers), "server")
	switch {
	case a.json:
		return cmp.Or(a.Out.JSON(syncJSON{Project: synced.Root, Servers: synced.Servers, outcome: done}), done.result())
	case opts.Remove:
		return a.reportSaved(synced.Result, "Removed the project's "+count+".")
	case len(done.Changes) > 0 || diag.Fails(done.Findings, true):
		return a.reportSaved(synced.Result, syncSummary(syncedParts(synced)))
	case !synced.HasFile:
		a.Out.Line("This project has no %s. Start one with: clinectl mcp add --project", project.FileName)
	default:
		a.Out.Line("%s In sync: %s.", diag.Green.Of("✓"), count)
		a.Err.Findings(done.Findings)
	}
	return done.result()
}

// syncedParts says what a sync did to each server that it changed.
func syncedParts(synced servers.Synced) []string {
	verbs := map[project.State]string{
		project.Missing: "added", project.Outdated: "updated", project.Removed: "removed", project.Clash: "took over",
		project.Live: "updated",
	}
	var parts []string
	for _, server := range synced.Servers {
		switch {
		case server.Moved && synced.Scoped:
			parts = append(parts, "scoped "+server.Name+" to this project")
		case server.Moved:
			parts = append(parts, "made "+server.Name+" global")
		case server.Was != "":
			parts = append(parts, verbs[server.Was]+" "+server.Name)
		}
	}
	for _, name := range synced.Restored {
		parts = append(parts, "gave editors "+name+" again")
	}
	return parts
}

func syncSummary(parts []string) string {
	if len(parts) == 0 {
		return "Synced."
	}
	return "Synced: " + strings.Join(parts, ", ") + "."
}

// watchProject syncs after each change. A fault is reported and waited out: a checkout passes through half-written states.
func (a *app) watchProject(ctx context.Context, opts servers.SyncOptions) error {
	p, err := project.OpenEmpty(a.env)
	if err != nil {
		return err
	}
	a.Err.Line("Watching %s. Press Ctrl-C to stop.", a.env.Short(p.Team.Path))
	manager := a.manager()
	return watch.Run(ctx, func() watch.Targets { return watch.Targets{Files: []string{p.Team.Path}} }, func() error {
		if err := a.sync(ctx, manager, opts); ctx.Err() == nil {
			a.exit(err)
		}
		manager = a.manager().Unattended()
		opts.AcceptedOnly = true
		opts.Adopt = ""
		return nil
	})
}
