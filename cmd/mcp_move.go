package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
)

func moveCommand(a *app) *cobra.Command {
	var opts servers.MoveOptions
	c := a.writes(&cobra.Command{
		Use:   "move NAME... --scope SCOPE",
		Short: "Make servers global, local to this project, or the team's",
		Long: `Move servers to another scope, with their secrets, login, filters and approvals.

The team's file gets a server's command and filters, and never a credential or a
path of this machine. Your approvals and your login stay yours. A server that
leaves the project is taken out of that file.`,
		Example: `  clinectl mcp move db --scope local
  clinectl mcp move db notes --scope project`,
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			opts.Names = names
			if len(names) == 0 || opts.To == "" {
				return diag.Usage("give the names of servers, and the scope that they go to: %s", c.UseLine())
			}
			moved, err := a.manager().Move(c.Context(), opts)
			if err != nil {
				return err
			}
			return a.reportSaved(moved.Result, "Moved "+strings.Join(moved.Names, ", ")+" to the "+string(opts.To)+" scope.")
		},
	})
	scopeFlag(c, &opts.To, "`WHERE` they go: user (every project), local (this one) or project (the team's file)",
		servers.User, servers.Local, servers.Project)
	noVerifyFlag(c, &opts.NoVerify)
	return c
}
