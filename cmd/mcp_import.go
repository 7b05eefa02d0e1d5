package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/clients"
	"clinectl/internal/diag"
	"clinectl/internal/project"
	"clinectl/internal/redact"
)

func catalogCommands(a *app) []*cobra.Command {
	return []*cobra.Command{searchCommand(a), importCommand(a), exportCommand(a)}
}

type importFlags struct {
	installFlags
	client       string
	only, inputs []string
}

type importJSON struct {
	Client  string         `json:"client"`
	Sources []string       `json:"sources"`
	Servers []clients.Item `json:"servers"`
	outcome
}

func importCommand(a *app) *cobra.Command {
	var flags importFlags
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "import CLIENT|FILE|-",
		Short: "Bring servers over from another client, a file or pasted text",
		Long: `Translate the servers of another client, show what they run, check them, and add them as one undoable change.

A file, or stdin, may hold any client's format, a fragment of it, or Markdown around it.
What cannot be carried over is reported. A second run changes nothing.

Clients: ` + strings.Join(clients.Names(), ", ") + ".",
		Example: `  clinectl mcp import claude-desktop
  clinectl mcp import .vscode/mcp.json --only github --input token='${secret:github}'
  pbpaste | clinectl mcp import - --yes`,
		Args: wantArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			// Where no client matches, the shell offers files.
			return slices.DeleteFunc(clients.Names(), func(name string) bool { return len(args) > 0 || !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
		},
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.missingSource()
			}
			return a.importServers(c.Context(), flags, args[0])
		},
	}))
	flags.register(c)
	c.Flags().StringVar(&flags.client, "client", "", "read the file in this `CLIENT`'s format (default: recognised)")
	c.Flags().StringArrayVar(&flags.only, "only", nil, "import only the server of this `NAME`")
	c.Flags().StringArrayVar(&flags.inputs, "input", nil, "fill a placeholder or a VS Code input, as `ID=VALUE`")
	completeFlag(c, "client", func() []string { return append(clients.Names(), "cline") })
	return c
}

func (a *app) importServers(ctx context.Context, flags importFlags, source string) error {
	values := map[string]string{}
	for _, pair := range flags.inputs {
		id, value, err := config.ParseEnv(pair)
		if err != nil {
			return diag.Usage("--input is written ID=VALUE")
		}
		values[id] = value
	}
	found, err := a.readImport(ctx, source, flags.client)
	if err != nil {
		return err
	}
	var hidden redact.Known
	for _, d := range found.Servers {
		hidden = append(hidden, d.Secrets(values)...)
	}
	a.keepFromHistory(hidden)
	if found, err = found.Narrow(flags.only, values); err != nil {
		return err
	}
	items, err := a.placeImport(found, flags.installFlags)
	if err != nil {
		return err
	}
	var servers []config.Server
	findings := found.Findings
	for i, item := range items {
		if item.Writes() {
			answers, err := a.askInputs(ctx, item.Draft, true)
			if err != nil {
				return err
			}
			hidden, items[i] = append(hidden, item.Draft.Secrets(answers)...), item.Complete(answers)
		}
		if findings = append(findings, items[i].Draft.Findings...); items[i].Writes() {
			servers = append(servers, items[i].Draft.Server)
		}
	}
	if !slices.ContainsFunc(items, func(item clients.Item) bool { return item.Status != clients.Skipped }) {
		return findingsError{findings: findings, error: diag.Refuse("no server could be imported; nothing was changed")}
	}
	done, err := a.installImport(ctx, flags.installFlags, servers, hidden, findings)
	if err != nil {
		return err
	}
	if a.json {
		done.Findings = diag.List(append(findings, done.Findings...))
		return cmp.Or(a.Out.JSON(importJSON{found.Client.Name, diag.List(found.Files), items, done.outcome}), done.result())
	}
	a.printImported(items, done)
	return done.result()
}

// placeImport compares each server with what is already where it would go.
func (a *app) placeImport(found clients.Import, flags installFlags) ([]clients.Item, error) {
	files, err := a.liveFiles()
	if err != nil {
		return nil, err
	}
	if flags.project {
		p, err := project.Open(a.env)
		if err != nil {
			return nil, err
		}
		files = p.Files()
		for i, d := range found.Servers {
			if portable, err := p.Portable(d.Server); err == nil { // installing reports the error
				found.Servers[i].Server = portable
			}
		}
	}
	items := make([]clients.Item, len(found.Servers))
	for i, d := range found.Servers {
		items[i] = clients.Place(d, files, flags.force)
	}
	return items, nil
}

// installImport shows what will run and what was lost on the way, and installs it after a yes.
func (a *app) installImport(ctx context.Context, flags installFlags, servers []config.Server, hidden redact.Known, findings []diag.Finding) (installed, error) {
	for _, server := range servers {
		a.showLaunch(server, hidden)
	}
	a.Err.Findings(findings)
	if len(servers) == 0 {
		done, err := a.apply(ctx)
		return installed{outcome: done}, err
	}
	if err := a.consentToRun(ctx, "Import "+diag.Count(len(servers), "server")+"?"); err != nil {
		return installed{}, err
	}
	flags.noVerify, flags.keepExisting = flags.noVerify || a.dryRun, !flags.force
	done, err := a.install(ctx, flags, servers...)
	if refused, ok := errors.AsType[*diag.Error](err); ok && refused.Exit == diag.ExitRefused && len(servers) > 1 {
		refused.Hint += "; --only NAME imports the others"
	}
	return done, err
}

func (a *app) printImported(items []clients.Item, done installed) {
	var written, there []string
	for _, item := range items {
		if item.Writes() {
			written = append(written, item.Name)
		} else if item.Status == clients.Unchanged {
			there = append(there, item.Name)
		}
	}
	if len(there) > 0 {
		a.Out.Line("Already there: %s.", strings.Join(there, ", "))
	}
	a.printInstalled(done, "Imported "+strings.Join(written, ", ")+".")
}
