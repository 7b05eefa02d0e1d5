package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
)

type approveJSON struct {
	Name        string               `json:"name"`
	AutoApprove []string             `json:"autoApprove"`
	Effects     map[host.Host]string `json:"effects"`
	outcome
}

func approveCommand(a *app) *cobra.Command {
	var opts servers.ApproveOptions
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "approve NAME [TOOL...]",
		Short: "Let Cline run some of a server's tools without asking",
		Long: `Add tools to a server's autoApprove list, after checking that the server has them.

With no tool and no flag it shows the list. Either way it says what the list does on each host.`,
		Example: `  clinectl mcp approve memory read_graph search_nodes
  clinectl mcp approve memory --read-only
  clinectl mcp approve memory --revoke`,
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeServerThenTools(0),
		RunE: func(c *cobra.Command, args []string) error {
			opts.Name = args[0]
			opts.Tools = args[1:]
			approved, err := a.manager().Approve(c.Context(), opts)
			if err != nil {
				return err
			}
			return a.reportApproval(approved)
		},
	}))
	c.Flags().BoolVar(&opts.ReadOnly, "read-only", false, "take the tools that the server marks as read-only")
	c.Flags().BoolVar(&opts.Revoke, "revoke", false, "take the tools off the list; with none named, all of them")
	noVerifyFlag(c, &opts.NoVerify)
	c.MarkFlagsMutuallyExclusive("read-only", "no-verify")
	return c
}

func (a *app) reportApproval(approved servers.Approved) error {
	server := approved.Server
	done := outcomeOf(approved.Result)
	approval := approveJSON{Name: server.Name, AutoApprove: diag.List(server.AutoApprove), Effects: map[host.Host]string{}, outcome: done}
	var d details
	for _, h := range host.All {
		approval.Effects[h] = a.env.Cline.ApprovalEffect(h, server.Name)
		d.add(string(h), approval.Effects[h])
	}
	if a.json {
		return cmp.Or(a.Out.JSON(approval), done.result())
	}
	if len(done.Changes) > 0 {
		a.printOutcome(done, "Changed the approvals of "+server.Name+".")
	}
	a.Out.Line("Approved for %s: %s", server.Name, cmp.Or(strings.Join(server.AutoApprove, ", "), "no tool"))
	d.print(a.Out, "What each host does with the list")
	return done.result()
}
