package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/servers"
)

// removeJSON carries the fields of `cline mcp uninstall --json` too.
type removeJSON struct {
	Name   string   `json:"name"` // the first of Names
	Names  []string `json:"names"`
	Status string   `json:"status"`
	outcome
}

func removeCommand(a *app) *cobra.Command {
	var scope servers.Scope
	c := a.usesSettings(a.writes(&cobra.Command{
		Use: "remove NAME...", Aliases: []string{"rm", "uninstall"},
		Short: "Remove servers, also ones that Cline cannot read",
		Example: `  clinectl mcp remove memory
  clinectl mcp remove docs --project`,
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			result, err := a.manager().Save(c.Context(), servers.Request{Scope: scope, Edits: servers.Each(names, servers.Remove)})
			if err != nil {
				return err
			}
			if a.json {
				done := outcomeOf(result)
				return cmp.Or(a.Out.JSON(removeJSON{Name: names[0], Names: names, Status: "uninstalled", outcome: done}), done.result())
			}
			return a.reportSaved(result, "Removed "+strings.Join(names, ", ")+".")
		},
	}))
	scopeFlags(c, &scope)
	return c
}
