package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/inventory"
)

func showCommand(a *app) *cobra.Command {
	return a.usesSettings(a.reveals(&cobra.Command{
		Use:   "show NAME",
		Short: "Show one server's settings",
		Example: `  clinectl mcp show memory
  clinectl mcp show github --reveal --json`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(_ *cobra.Command, args []string) error {
			list, err := a.inventory()
			if err != nil {
				return err
			}
			server, err := list.Find(args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.Out.JSON(server)
			}
			a.printServer(server)
			a.Err.Findings(list.Findings)
			return nil
		},
	}))
}

func (a *app) printServer(server inventory.Server) {
	var d details
	d.add("state", serverState(server).Text)
	d.add("scope", string(server.Scope))
	d.addLaunch(server.Launch())
	if server.Timeout != 0 {
		d.add("timeout", fmt.Sprintf("%v s", server.Timeout))
	}
	d.add("approved", strings.Join(server.AutoApprove, ", "))
	if server.Proxy != nil {
		d.add("proxy", diag.Shell(server.Proxy.Flags()...))
		if team := server.Proxy.Team; team != nil {
			d.add("team's proxy", diag.Shell(team.Flags()...))
		}
	}
	switch {
	case server.Proxy != nil && server.Proxy.Login != "":
		d.add("login", "OAuth, kept by the proxy")
	case server.OAuth:
		d.add("login", "OAuth, kept by Cline")
	}
	if cost := server.Cost; cost != nil {
		d.add("cost", fmt.Sprintf("%s, about %s tokens", cost.DescribeTools(), commas(cost.Tokens)))
	}
	d.add("loads on", host.Where(func(h host.Host) bool { return server.Loads[string(h)] == diag.Yes }).String())
	d.add("project", a.env.Short(server.Project))
	var places []string
	for _, path := range server.Files {
		places = append(places, a.env.Short(path))
	}
	for _, difference := range server.Differences {
		places = append(places, difference.String())
	}
	d.add("files", places...)
	d.print(a.Out, server.Name)
}
