package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/importer"
)

func catalogCommands(a *app) []*cobra.Command {
	return []*cobra.Command{searchCommand(a), importCommand(a), exportCommand(a)}
}

type importJSON struct {
	Client  string          `json:"client"`
	Sources []string        `json:"sources"`
	Servers []importer.Item `json:"servers"`
	outcome
}

func importCommand(a *app) *cobra.Command {
	var opts servers.ImportOptions
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "import CLIENT|FILE|-",
		Short: "Bring servers over from another client, a file or pasted text",
		Long: `Translate the servers of another client, show what they run, check them, and add them as one undoable change.

A file, or stdin, may hold any client's format, a fragment of it, or Markdown around it.
What cannot be carried over is reported. A second run changes nothing.

Clients: ` + strings.Join(importer.Names(), ", ") + ".",
		Example: `  clinectl mcp import claude-desktop
  clinectl mcp import .vscode/mcp.json --input token='${secret:github}'
  pbpaste | clinectl mcp import - --yes`,
		Args: wantArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			// Where no client matches, the shell offers files.
			unfit := func(name string) bool { return len(args) > 0 || !strings.HasPrefix(name, typed) }
			return slices.DeleteFunc(importer.Names(), unfit), cobra.ShellCompDirectiveDefault
		},
		RunE: func(c *cobra.Command, args []string) error {
			opts.Source = strings.Join(args, "")
			return a.importServers(c.Context(), opts)
		},
	}))
	saveFlags(c, &opts.SaveOptions)
	forceFlag(c, &opts.Force)
	c.Flags().StringVar(&opts.Client, "client", "", "read the file in this `CLIENT`'s format (default: recognised)")
	c.Flags().StringArrayVar(&opts.Only, "only", nil, "import only the server of this `NAME`")
	c.Flags().StringArrayVar(&opts.Inputs, "input", nil, "fill a placeholder or a VS Code input, as `ID=VALUE`")
	completeFlag(c, "client", func() []string { return append(importer.Names(), "cline") })
	return c
}

func (a *app) importServers(ctx context.Context, opts servers.ImportOptions) error {
	imported, err := a.manager().Import(ctx, opts)
	if err != nil {
		return err
	}
	return a.reportImported(imported)
}

func (a *app) reportImported(imported servers.Imported) error {
	if a.json {
		done := outcomeOf(imported.Result)
		done.Findings = diag.List(slices.Concat(imported.Lost, done.Findings))
		return cmp.Or(a.Out.JSON(importJSON{imported.Client, diag.List(imported.Sources), imported.Items, done}), done.result())
	}
	var written, there []string
	for _, item := range imported.Items {
		if item.Writes() {
			written = append(written, item.Name)
		} else if item.Status == importer.Unchanged {
			there = append(there, item.Name)
		}
	}
	if len(there) > 0 {
		a.Out.Line("Already there: %s.", strings.Join(there, ", "))
	}
	return a.reportSaved(imported.Result, "Imported "+strings.Join(written, ", ")+".")
}
