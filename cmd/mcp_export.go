package cmd

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/live"
)

func exportCommand(a *app) *cobra.Command {
	return a.reveals(a.usesSettings(&cobra.Command{
		Use:   "export CLIENT [NAME...]",
		Short: "Print the servers in another client's format",
		Long: `Print all servers, or the named ones, as a settings file of another client.

Credentials become variables or placeholders unless --reveal.
What the format cannot hold is reported on stderr.

Clients: ` + strings.Join(importer.Names(), ", ") + ", and cline for a file to import on another machine.",
		Example: `  clinectl mcp export cursor
  clinectl mcp export vscode memory github > .vscode/mcp.json`,
		Args: wantArgs(-1, "CLIENT"),
		ValidArgsFunction: func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return importer.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return a.completeNames(0, a.serverNames)(c, args[1:], typed)
		},
		RunE: func(_ *cobra.Command, args []string) error { return a.exportServers(args[0], args[1:]) },
	}))
}

func (a *app) exportServers(clientName string, names []string) error {
	client, err := importer.LookupFormat(clientName)
	if err != nil {
		return err
	}
	selected, err := live.Select(a.env, a.file, a.target)
	if err != nil {
		return err
	}
	files, unreadable, err := live.LoadReadable(a.env, selected)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = files.Names()
	}
	var entries []config.Entry
	var servers []config.Server
	for _, name := range names {
		entry, err := files.Find(name)
		if err != nil {
			return err
		}
		entries = append(entries, entry)
		servers = append(servers, entry.Server())
	}
	exported, err := client.Export(servers, a.reveal)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		exported.ReportLoginClient(entry)
	}
	exported.Findings = append(exported.Findings, unreadable...)
	switch {
	case a.json:
		return a.Out.JSON(exported)
	case a.Out.Width > 0:
		a.Out.Block("", diag.Plain.Of(exported.Content))
	default: // a file gets the exact bytes
		_, err = io.WriteString(a.Out.W, exported.Content)
	}
	a.Err.Findings(exported.Findings)
	return err
}
