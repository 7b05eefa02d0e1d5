package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/servers"
)

// switchCommand returns mcp disable, or mcp enable.
func switchCommand(a *app, disable bool) *cobra.Command {
	name := "enable"
	short := "Let Cline start servers again"
	summary := "Enabled "
	if disable {
		name = "disable"
		short = "Stop Cline from starting servers, and keep their settings"
		summary = "Disabled "
	}
	var scope servers.Scope
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:               name + " NAME...",
		Short:             short,
		Example:           "  clinectl mcp " + name + " memory\n  clinectl mcp " + name + " docs --project",
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			result, err := a.manager().SwitchServers(c.Context(), scope, names, disable)
			if err != nil {
				return err
			}
			where := "."
			if scope == servers.Local {
				where = " in this project."
			}
			return a.reportSaved(result, summary+strings.Join(names, ", ")+where)
		},
	}))
	scopeFlags(c, &scope)
	return c
}
