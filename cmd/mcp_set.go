package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/install"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
)

type setFlags struct {
	entryFlags
	unsetEnv, unsetHeaders []string
	noVerify, project      bool
}

func setCommand(a *app) *cobra.Command {
	var flags setFlags
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "set NAME [URL | -- COMMAND [ARG...]]",
		Short: "Change a server's settings, and check that it still works",
		Long: `Change what the flags name, in every live file that has the server.

Everything else stays: the entry's form, its OAuth login, and fields that clinectl does not know.`,
		Example: `  clinectl mcp set memory -e MEMORY_FILE_PATH=/srv/memory.jsonl --timeout 120
  clinectl mcp set docs --transport http --unset-header X-Team
  clinectl mcp set notes -- node dist/index.js`,
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE:              func(c *cobra.Command, args []string) error { return a.set(c.Context(), flags, args[0], args[1:]) },
	}))
	flags.register(c)
	c.Flags().StringArrayVar(&flags.unsetEnv, "unset-env", nil, "remove the environment variable `NAME`")
	c.Flags().StringArrayVar(&flags.unsetHeaders, "unset-header", nil, "remove the header `NAME`")
	noVerifyFlag(c, &flags.noVerify)
	projectFlag(c, &flags.project)
	return c
}

func (f setFlags) isEmpty() bool {
	return f.transport == "" && f.cwd == "" && f.timeout == nil && !f.pinPath &&
		len(slices.Concat(f.env, f.headers, f.secrets, f.unsetEnv, f.unsetHeaders)) == 0
}

// serverEdit is what one set command does to each copy of a server.
type serverEdit struct {
	setFlags
	name       string
	target     []string
	references map[string]string
}

func (a *app) set(ctx context.Context, flags setFlags, name string, target []string) error {
	if flags.isEmpty() && len(target) == 0 {
		return diag.Usage("nothing to set: give a flag, a URL or a command")
	}
	references, values, err := a.askSecrets(ctx, name, flags.secrets)
	if err != nil {
		return err
	}
	edit, save := &serverEdit{setFlags: flags, name: name, target: target, references: references}, a.setLive
	if flags.project {
		save = a.setInProject
	}
	var done installed
	if err := a.withSecrets(ctx, values, func() error { done, err = save(ctx, edit); return err }); err != nil {
		return err
	}
	if a.json {
		return a.report(done.outcome, "")
	}
	if len(done.Changes) == 0 && len(values) > 0 && !a.dryRun {
		a.Out.Line("%s Changed only the secret of %s.", diag.Green.Of("✓"), name)
		return nil
	}
	a.printInstalled(done, "Changed "+name+".")
	return done.result()
}

func (a *app) setLive(ctx context.Context, edit *serverEdit) (installed, error) {
	files, err := a.filesHolding(edit.name)
	if err == nil && !edit.noVerify {
		err = a.mayStart()
	}
	if err != nil {
		return installed{}, err
	}
	holders := files.Holding(edit.name)
	entry, _ := holders.Find(edit.name)
	if err := a.settleTransport(ctx, edit, wrap.Inner(entry.Server())); err != nil {
		return installed{}, err
	}
	changes := holders.Edit(func(_ live.File, data []byte) ([]byte, error) {
		data, err := wrap.Update(a.env, data, edit.name, func(server *config.Server) error { return a.applyEdit(edit, server) })
		if err != nil || edit.transport == "" {
			return data, err
		}
		return config.SpellType(data, edit.name)
	})
	preview, err := a.store().Preview(changes...)
	if err != nil {
		return installed{}, err
	}
	after := holders.After(preview)
	edited, _ := after.Find(edit.name)
	// What is started speaks only for the hosts whose copy is the same.
	alike := slices.DeleteFunc(after, func(file live.File) bool {
		other, _ := file.Doc.Lookup(edit.name)
		return !other.Server().SameLaunch(edited.Server())
	})
	checked, err := a.checkAll(ctx, alike, []config.Server{edited.Server()}, edit.noVerify)
	if err != nil {
		return installed{}, err
	}
	written, _, err := a.applyLive(ctx, files, changes...)
	written.Findings = append(written.Findings, install.LoginMoved(entry, edited)...)
	if records, readErr := project.ReadRecords(a.env); readErr == nil {
		written.Findings = append(written.Findings, records.Detached(holders[0].Path, entry, edited)...)
	}
	return newInstalled(written, checked), err
}

func (a *app) setInProject(ctx context.Context, edit *serverEdit) (installed, error) {
	opts := syncOptions{only: []string{edit.name}, mustExist: true, noVerify: edit.noVerify}
	return a.editProject(ctx, opts, func(p *project.Project, data []byte) ([]byte, error) {
		// The entry's own headers may name secrets, and there is no consent yet to send those anywhere.
		if err := a.settleTransport(ctx, edit, config.Server{Name: edit.name}); err != nil {
			return nil, err
		}
		data, err := config.Update(data, edit.name, func(server *config.Server) (err error) {
			declared := server.Cwd
			server.Cwd = p.Folder(*server)
			if err = a.applyEdit(edit, server); err == nil {
				*server, err = p.Portable(*server)
			}
			if edit.cwd == "" && server.Type == config.Stdio {
				server.Cwd = declared
			}
			return err
		})
		if err != nil || edit.transport == "" {
			return data, err
		}
		return config.SpellType(data, edit.name)
	})
}

// settleTransport asks a new URL which transport it speaks, once for all files.
func (a *app) settleTransport(ctx context.Context, edit *serverEdit, server config.Server) error {
	guessed, err := edit.applyTo(&server, edit.target)
	if err != nil || !guessed || edit.noVerify {
		return err
	}
	err = a.detectTransport(ctx, &server)
	edit.transport = string(server.Type)
	return err
}

func (a *app) applyEdit(edit *serverEdit, server *config.Server) error {
	for _, name := range edit.unsetEnv {
		delete(server.Env, name)
	}
	for _, name := range edit.unsetHeaders {
		server.UnsetHeader(name)
	}
	if _, err := edit.applyTo(server, edit.target); err != nil {
		return err
	}
	setSecretReferences(server, edit.references)
	// A timeout that the entry came with is not this command's to refuse.
	valid := *server
	valid.Timeout = 0
	if err := valid.Validate(); err != nil {
		return diag.Usage("%w", err)
	}
	if len(edit.target) > 0 || edit.cwd != "" {
		if err := install.Anchor(a.env, server); err != nil {
			return err
		}
	}
	if edit.pinPath {
		install.PinPath(a.env, server)
	}
	return nil
}
