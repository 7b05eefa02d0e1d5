package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/project"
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
	Client  string          `json:"client"`
	Sources []string        `json:"sources"`
	Servers []importer.Item `json:"servers"`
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

Clients: ` + strings.Join(importer.Names(), ", ") + ".",
		Example: `  clinectl mcp import claude-desktop
  clinectl mcp import .vscode/mcp.json --only github --input token='${secret:github}'
  pbpaste | clinectl mcp import - --yes`,
		Args: wantArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			// Where no client matches, the shell offers files.
			return slices.DeleteFunc(importer.Names(), func(name string) bool { return len(args) > 0 || !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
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
	completeFlag(c, "client", func() []string { return append(importer.Names(), "cline") })
	return c
}

// importRun is one import on its way from the source to the settings.
type importRun struct {
	*app
	flags  installFlags
	hidden redact.Known // the values of secret inputs
	moved  movedSecrets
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
	run := importRun{app: a, flags: flags.installFlags, moved: movedSecrets{}}
	for _, d := range found.Servers {
		if err := run.protect(ctx, d, values); err != nil {
			return err
		}
	}
	a.keepFromHistory(run.hidden)
	if found, err = found.Narrow(flags.only, values); err != nil {
		return err
	}
	items, err := run.place(ctx, found.Servers)
	if err != nil {
		return err
	}
	findings := found.Findings
	for i := range items {
		if items[i], err = run.complete(ctx, items[i]); err != nil {
			return err
		}
		findings = append(findings, items[i].Draft.Findings...)
	}
	if !slices.ContainsFunc(items, func(item importer.Item) bool { return item.Status != importer.Skipped }) {
		return findingsError{findings: findings, error: diag.Refuse("no server could be imported; nothing was changed").
			WithHint("each finding says what to do about its server")}
	}
	done, err := run.save(ctx, items, findings)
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

// protect keeps the values of a draft's secret inputs off the screen, and out of a project's file.
func (r *importRun) protect(ctx context.Context, d draft.Draft, values map[string]string) error {
	if r.hidden = append(r.hidden, d.Secrets(values)...); !r.flags.project {
		return nil
	}
	return r.moved.takeInputs(ctx, r.secrets(), d, values)
}

// place compares each server with what is already where it would go.
func (r *importRun) place(ctx context.Context, drafts []draft.Draft) ([]importer.Item, error) {
	files, err := r.liveFiles()
	if err != nil {
		return nil, err
	}
	if r.flags.project {
		p, err := project.Open(r.env)
		if err != nil {
			return nil, err
		}
		files = p.Files()
		for i, d := range drafts {
			if drafts[i].Server, err = r.moved.take(ctx, r.secrets(), d.Server); err != nil {
				return nil, err
			}
			if portable, err := p.Portable(drafts[i].Server); err == nil { // installing reports the error
				drafts[i].Server = portable
			}
		}
	}
	items := make([]importer.Item, len(drafts))
	for i, d := range drafts {
		items[i] = importer.Place(d, files, r.flags.force)
	}
	return items, nil
}

// complete asks for the blanks of a server that is to be saved.
func (r *importRun) complete(ctx context.Context, item importer.Item) (importer.Item, error) {
	if !item.Writes() {
		return item, nil
	}
	answers, err := r.askInputs(ctx, item.Draft, true)
	if err == nil {
		err = r.protect(ctx, item.Draft, answers)
	}
	if err != nil {
		return item, err
	}
	if item = item.Complete(answers); r.flags.project {
		item.Draft.Server, err = r.moved.take(ctx, r.secrets(), item.Draft.Server)
	}
	return item, err
}

// save shows what will run and what was lost on the way, and installs it after a yes.
func (r *importRun) save(ctx context.Context, items []importer.Item, findings []diag.Finding) (done installed, err error) {
	var servers []config.Server
	for _, item := range items {
		if item.Writes() {
			servers = append(servers, item.Draft.Server)
			r.showLaunch(item.Draft.Server, r.hidden)
		}
	}
	r.Err.Findings(findings)
	if len(servers) == 0 {
		done.outcome, err = r.apply(ctx)
		return done, err
	}
	if err := r.consentToRun(ctx, "Import "+diag.Count(len(servers), "server")+"?"); err != nil {
		return done, err
	}
	flags, credentials := r.flags, r.moved.usedBy(servers)
	flags.noVerify, flags.keepExisting = flags.noVerify || r.dryRun, !flags.force
	err = r.withSecrets(ctx, credentials, func() (err error) {
		done, err = r.install(ctx, flags, servers...)
		return err
	})
	done.Findings = slices.DeleteFunc(done.Findings, func(f diag.Finding) bool {
		return slices.ContainsFunc(items, func(item importer.Item) bool { return item.HasReported(f) })
	})
	r.hideInOutcome(r.hidden, done, err)
	if refused, ok := errors.AsType[*diag.Error](err); ok && refused.Exit == diag.ExitRefused && len(servers) > 1 {
		refused.Hint += "; --only NAME imports the others"
	}
	return done, err
}

func (a *app) printImported(items []importer.Item, done installed) {
	var written, there []string
	for _, item := range items {
		if item.Writes() {
			written = append(written, item.Name)
		} else if item.Status == importer.Unchanged {
			there = append(there, item.Name)
		}
	}
	if len(there) > 0 {
		a.Out.Line("Already there: %s.", strings.Join(there, ", "))
	}
	a.printInstalled(done, "Imported "+strings.Join(written, ", ")+".")
}
