package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/lint"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers"
	"clinectl/internal/watch"
)

func probeCommands(a *app) []*cobra.Command {
	return []*cobra.Command{verifyCommand(a), toolsCommand(a), callCommand(a), logsCommand(a), resourcesCommand(a), readCommand(a)}
}

func verifyCommand(a *app) *cobra.Command {
	c := a.usesSettings(&cobra.Command{
		Use:   "verify [NAME... | URL | -- COMMAND [ARG...]]",
		Short: "Start servers as Cline would, and say where they work and why not",
		Long: `Start or dial servers as each Cline host would, list their tools, and stop them again.

Without arguments it checks every saved server, all at once. A URL, or a command
after --, is checked as mcp add would save it. Nothing is written.`,
		Example: `  clinectl mcp verify
  clinectl mcp verify memory --host extension
  clinectl mcp verify https://example.com/mcp --header 'X-Team: blue'
  clinectl mcp verify --watch -- node server.js`,
		ValidArgsFunction: a.completeNames(0, a.serverNames),
	})
	var launch servers.ServerFlags
	launchFlags(c, &launch)
	hosts := hostFlag(c, "start the server exactly as this `HOST` does, and judge for it alone: cli, extension or legacy")
	watching := c.Flags().Bool("watch", false, "verify again whenever the settings or a server's source change")
	c.RunE = func(c *cobra.Command, args []string) error {
		v, err := a.manager().NewVerification(args, c.ArgsLenAtDash(), launch)
		if err != nil {
			return err
		}
		if v.Options.Hosts, err = hosts(); err != nil {
			return err
		}
		v.Options.Exact = v.Options.Hosts != nil
		if !v.Options.Exact {
			project, err := lint.LoadConfig(a.env, allRules())
			if err != nil {
				return err
			}
			v.Options.Hosts = project.Hosts
		}
		job := func() error { return a.runVerification(c.Context(), v) }
		if *watching {
			return a.watch(c.Context(), func() watch.Targets { return a.manager().Watched(v) }, job)
		}
		return job()
	}
	return c
}

func (a *app) runVerification(ctx context.Context, v servers.Verification) error {
	results, err := a.manager().Verify(ctx, v)
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case a.json:
		err = a.Out.JSON(map[string][]probe.Result{"servers": results})
	default:
		a.printVerdicts(results)
	}
	if err == nil && slices.ContainsFunc(results, func(result probe.Result) bool { return !result.OK }) {
		return errReported
	}
	return err
}
