package cmd

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/addons"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/migrate"
	"clinectl/internal/servers/route"
)

// routeCommand is what the plugin and the stand-ins start, to reach the servers of one project.
// Its flags are a stored format, because plugins of earlier releases pass them.
func routeCommand(a *app) *cobra.Command {
	c := &cobra.Command{Use: "route", Short: "Lead Cline to a project's servers", Hidden: true, Args: wantArgs(0)}
	root := c.Flags().String("project", "", "serve the CLI's plugin, for the project in `DIR`")
	within := c.Flags().Duration("within", host.PluginSetupLimit, "list the tools within this `DURATION`")
	subfolder := c.Flags().String("rules-missed-in", "", "print the project's rules that the CLI skips in `DIR`")
	c.RunE = func(c *cobra.Command, _ []string) error {
		if *subfolder != "" {
			missed := instructions.MissedFrom(addons.NewPlaces(a.env), *root, *subfolder)
			_, err := io.WriteString(a.Out.W, instructions.ForSubfolder(*root, missed))
			return err
		}
		proxy.PrepareProcess()
		env := a.env
		streams := proxy.Streams{In: a.In, Out: a.Out.W, Err: a.Err.W}
		if *root != "" {
			env.Dir = *root
			if err := migrate.Run(c.Context(), env); err != nil {
				return err
			}
			route.ServePlugin(c.Context(), env, *within, streams)
			return nil
		}
		standIn, err := wrap.OwnStandIn(env.Lookup)
		if err != nil {
			return err
		}
		atHome := env
		atHome.Vars = append(slices.Clip(env.Vars), "CLINECTL_HOME="+standIn.Home)
		if err := migrate.Run(c.Context(), atHome); err != nil {
			return err
		}
		route.ServeStandIn(c.Context(), env, standIn, streams)
		return nil
	}
	return c
}
