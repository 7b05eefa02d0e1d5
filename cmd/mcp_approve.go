package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
)

type approveFlags struct{ readOnly, revoke, noVerify bool }

type approveJSON struct {
	Name        string               `json:"name"`
	AutoApprove []string             `json:"autoApprove"`
	Effects     map[host.Host]string `json:"effects"`
	outcome
}

func approveCommand(a *app) *cobra.Command {
	var flags approveFlags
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
		RunE:              func(c *cobra.Command, args []string) error { return a.approve(c.Context(), flags, args[0], args[1:]) },
	}))
	c.Flags().BoolVar(&flags.readOnly, "read-only", false, "take the tools that the server marks as read-only")
	c.Flags().BoolVar(&flags.revoke, "revoke", false, "take the tools off the list; with none named, all of them")
	noVerifyFlag(c, &flags.noVerify)
	c.MarkFlagsMutuallyExclusive("read-only", "no-verify")
	return c
}

func (a *app) approve(ctx context.Context, flags approveFlags, name string, tools []string) error {
	files, err := a.filesHolding(name)
	if err != nil {
		return err
	}
	revokeAll := flags.revoke && !flags.readOnly && len(tools) == 0
	if tools, err = a.chooseTools(ctx, flags, files, name, tools); err != nil {
		return err
	}
	done, after, err := a.applyLive(ctx, files, files.Edit(func(_ live.File, data []byte) ([]byte, error) {
		return config.Update(data, name, func(server *config.Server) error {
			if flags.revoke {
				server.AutoApprove = slices.DeleteFunc(server.AutoApprove, func(tool string) bool { return revokeAll || slices.Contains(tools, tool) })
			} else {
				server.Approve(tools...)
			}
			return nil
		})
	})...)
	if err != nil {
		return err
	}
	entry, err := after.Find(name)
	if err != nil {
		return err
	}
	return a.reportApproval(entry.Server(), done)
}

// chooseTools checks the named tools, and adds those that --read-only stands for.
func (a *app) chooseTools(ctx context.Context, flags approveFlags, files live.Files, name string, tools []string) ([]string, error) {
	var known []string
	if flags.revoke {
		for _, file := range files.Holding(name) {
			entry, _ := file.Doc.Lookup(name)
			known = append(known, entry.Server().AutoApprove...)
		}
	} else if flags.noVerify {
		known = tools
	}
	var readOnly []string
	if flags.readOnly || len(tools) > 0 && !flags.revoke && !flags.noVerify {
		offered, err := a.offeredTools(ctx, files, name)
		if err != nil {
			return nil, err
		}
		for _, tool := range offered {
			if known = append(known, tool.Name); tool.ReadOnly && flags.readOnly {
				readOnly = append(readOnly, tool.Name)
			}
		}
	}
	for _, tool := range tools {
		if tool == "*" && !flags.revoke {
			return nil, diag.Refuse(`Cline matches tool names exactly, so "*" approves nothing`).WithHint("name the tools, or use --read-only")
		}
		if !slices.Contains(known, tool) {
			return nil, diag.UnknownName("tool", tool, known, "clinectl mcp tools "+diag.Shell(name))
		}
	}
	if flags.readOnly && len(readOnly) == 0 {
		a.Err.Line("%s marks none of its tools as read-only.", name)
	}
	return append(tools, readOnly...), nil
}

func (a *app) offeredTools(ctx context.Context, files live.Files, name string) ([]probe.Tool, error) {
	if err := a.mayStart(); err != nil {
		return nil, err
	}
	entry, _ := files.Find(name)
	server := entry.Server()
	server.Disabled = false // the person asks about it now
	stop := a.Progress("Starting " + name)
	result := probe.Verify(ctx, a.env, server, probe.Options{})
	stop()
	if len(result.Where(diag.Yes)) == 0 {
		return nil, findingsError{findings: result.Findings, error: diag.Refuse("cannot list the tools of %s; nothing was changed", name).
			WithHint("mend the cause, or approve tools unchecked with --no-verify")}
	}
	return result.Tools, nil
}

func (a *app) reportApproval(server config.Server, done outcome) error {
	approval := approveJSON{Name: server.Name, AutoApprove: diag.List(server.AutoApprove), Effects: map[host.Host]string{}, outcome: done}
	var d details
	for _, h := range host.All {
		approval.Effects[h] = host.ApprovalEffect(h)
		if h == host.Extension && host.HashesEveryTool(server.Name) {
			approval.Effects[h] = "runs every tool unasked whatever the list says, because this server's name makes it hash the tool names"
		}
		d.add(string(h), approval.Effects[h])
	}
	if a.json {
		return a.Out.JSON(approval)
	}
	if len(done.Changes) > 0 {
		a.printOutcome(done, "Changed the approvals of "+server.Name+".")
	}
	a.Out.Line("Approved for %s: %s", server.Name, cmp.Or(strings.Join(server.AutoApprove, ", "), "no tool"))
	d.print(a.Out, "What each host does with the list")
	return nil
}
