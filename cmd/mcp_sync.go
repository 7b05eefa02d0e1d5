package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/watch"
)

type syncFlags struct {
	syncOptions
	check, watch, remove bool
}

type syncJSON struct {
	Project string       `json:"project"`
	Servers []syncedJSON `json:"servers"`
	outcome
}

type syncedJSON struct {
	Name  string        `json:"name"`
	State project.State `json:"state"`
}

func syncCommands(a *app) []*cobra.Command {
	var flags syncFlags
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "sync",
		Short: "Make the project's servers live",
		Long: `Copy the servers of .cline/mcp.json, which no Cline host reads, into the live files.

Sync first shows what each new or changed entry runs or contacts, and asks. Cline's live
files are global: these servers show in your other projects too, until sync --remove.`,
		Example: `  clinectl mcp sync
  clinectl mcp sync --check
  clinectl mcp sync --remove`,
		Args: wantArgs(0),
		RunE: func(c *cobra.Command, _ []string) error {
			if flags.watch {
				return a.watchProject(c.Context(), flags)
			}
			return a.sync(c.Context(), flags)
		},
	}))
	c.Flags().BoolVar(&flags.check, "check", false, "change nothing, and exit 1 if the live files differ from the project")
	c.Flags().BoolVar(&flags.watch, "watch", false, "follow the file, and apply only what you have accepted before")
	c.Flags().BoolVar(&flags.remove, "remove", false, "take the project's servers out of the live files")
	c.Flags().BoolVar(&flags.takeOver, "take-over", false, "replace servers of the same name that another project or worktree synced")
	noVerifyFlag(c, &flags.noVerify)
	c.MarkFlagsMutuallyExclusive("remove", "check")
	c.MarkFlagsMutuallyExclusive("remove", "watch")
	return []*cobra.Command{c}
}

func (a *app) sync(ctx context.Context, flags syncFlags) error {
	open := project.Open
	if flags.remove {
		open = project.OpenEmpty
	}
	p, err := open(a.env)
	if err != nil {
		return err
	}
	files, err := a.liveFiles()
	if err != nil {
		return err
	}
	var done installed
	switch items := p.Status(files); {
	case flags.check:
		done.outcome = outcome{Changes: diag.List(done.Changes), Findings: p.Findings(items)}
		done.failed = len(done.Findings) > 0
	case flags.remove:
		done.outcome, _, err = a.applyLive(ctx, files, append(p.Sync(files, items), p.Forget())...)
	default:
		done, err = a.syncItems(ctx, p, files, items, flags.syncOptions)
	}
	if err != nil {
		return err
	}
	return a.reportSync(p, files, done, flags.remove)
}

func (a *app) reportSync(p *project.Project, before live.Files, done installed, removed bool) error {
	items := p.Status(before)
	result := syncJSON{Project: p.Root, Servers: make([]syncedJSON, len(items)), outcome: done.outcome}
	for i, it := range items {
		result.Servers[i] = syncedJSON{it.Name, it.State}
		if it.State != project.Removed && slices.Contains(done.synced, it.Name) && !done.DryRun {
			result.Servers[i].State = project.Live
		}
	}
	switch {
	case a.json:
		return cmp.Or(a.Out.JSON(result), done.result())
	case removed:
		a.printOutcome(done.outcome, "Removed the project's "+diag.Count(len(items), "server")+".")
	case len(done.Changes) > 0 || len(done.Findings) > 0:
		a.printInstalled(done, syncSummary(items, done.synced))
	case !p.Exists():
		a.Out.Line("This project has no %s. Start one with: clinectl mcp add --project", project.FileName)
	default:
		a.Out.Line("%s In sync: %s.", diag.Green.Of("✓"), diag.Count(len(items), "server"))
	}
	return done.result()
}

func syncSummary(items []project.Item, synced []string) string {
	var parts []string
	for _, it := range items {
		if slices.Contains(synced, it.Name) {
			verb := map[project.State]string{project.Missing: "added", project.Outdated: "updated", project.Removed: "removed", project.Clash: "took over"}[it.State]
			parts = append(parts, verb+" "+it.Name)
		}
	}
	return "Synced: " + strings.Join(parts, ", ") + "."
}

// unsynced returns the project's servers that are in no live file. It serves hints, so a project that cannot be read has none.
func (a *app) unsynced() []string {
	if a.file != "" {
		return nil
	}
	p, err := project.Open(a.env)
	if err != nil {
		return nil
	}
	files, _ := a.liveFiles()
	return slices.DeleteFunc(p.Files().Names(), func(name string) bool { return len(files.Holding(name)) > 0 })
}

// orUnsynced replaces the error for an unknown name when the project has that server.
func (a *app) orUnsynced(name string, unknown error) error {
	if !slices.Contains(a.unsynced(), name) {
		return unknown
	}
	return diag.Refuse("the project's server %q is not live", name).WithHint("review and accept it with: clinectl mcp sync")
}

// watchProject syncs after each change. A fault is reported and waited out: a checkout passes through half-written states.
func (a *app) watchProject(ctx context.Context, flags syncFlags) error {
	p, err := project.OpenEmpty(a.env)
	if err != nil {
		return err
	}
	a.Err.Line("Watching %s. Press Ctrl-C to stop.", a.env.Short(p.Path))
	return watch.Run(ctx, func() watch.Targets { return watch.Targets{Files: []string{p.Path}} }, func() error {
		if err := a.sync(ctx, flags); ctx.Err() == nil {
			a.exit(err)
		}
		// --yes covers what was there when the person typed it, not what a later pull brings.
		flags.acceptedOnly, a.yes = true, true
		return nil
	})
}
