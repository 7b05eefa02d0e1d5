package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/servers"
)

func renameCommand(a *app) *cobra.Command {
	var scope servers.Scope
	c := a.usesSettings(a.writes(&cobra.Command{
		Use: "rename OLD NEW", Aliases: []string{"mv"},
		Short: "Give a server another name",
		Long: `Rename a server. It keeps its place, approvals, secrets, login and scope, so a
project's server is renamed in .cline/mcp.json too.

This is the repair for a name that Cline hashes, or that holds "__".`,
		Example:           "  clinectl mcp rename 'My Notes' notes",
		Args:              wantArgs(2, "OLD", "NEW"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			result, err := a.manager().Rename(c.Context(), scope, args[0], args[1])
			if err != nil {
				return err
			}
			return a.reportSaved(result, "Renamed "+args[0]+" to "+args[1]+".")
		},
	}))
	scopeFlags(c, &scope)
	c.Flag("scope").Usage = "`WHOSE` server to rename (default: the scope that it has)"
	return c
}
