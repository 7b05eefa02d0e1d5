package cmd

import (
	"cmp"
	"context"
	"maps"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/host"
	"clinectl/internal/install"
	"clinectl/internal/inventory"
)

type addFlags struct {
	entryFlags
	installFlags
	approve []string
}

// addJSON carries the fields of `cline mcp install --json` too.
type addJSON struct {
	Name      string              `json:"name"`
	Status    string              `json:"status"`
	Transport inventory.Transport `json:"transport"`
	Warnings  []string            `json:"warnings"`
	Tools     []string            `json:"tools"`
	Hosts     diag.Verdicts       `json:"hosts"`
	outcome
}

func addCommand(a *app) *cobra.Command {
	var flags addFlags
	c := a.usesSettings(a.writes(&cobra.Command{
		Use: "add [NAME] [URL | -- COMMAND [ARG...]]", Aliases: []string{"install"},
		Short: "Start a server, check it, and add it to Cline",
		Long: `Start or dial a server, list its tools, and add it to every live settings file.

A server that works on no Cline host is refused, and nothing is written.
Any "cline mcp install" line works here too.`,
		Example: `  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp add docs https://example.com/mcp --header 'X-Team: blue'
  clinectl mcp add github --secret GITHUB_TOKEN -- github-mcp-server stdio
  clinectl mcp add notes --project -- node tools/notes.js`,
		RunE: func(c *cobra.Command, args []string) error {
			name, target := splitName(args, c.ArgsLenAtDash())
			return a.add(c.Context(), flags, name, target)
		},
	}))
	flags.entryFlags.register(c)
	flags.installFlags.register(c)
	c.Flags().StringSliceVar(&flags.approve, "approve", nil, "let Cline run this `TOOL` without asking")
	return c
}

// splitName parts the server's name, if there is one, from its URL or command.
func splitName(args []string, dash int) (name string, target []string) {
	if len(args) == 0 || dash == 0 || len(args) == 1 && config.IsHTTP(args[0]) {
		return "", args
	}
	return args[0], args[1:]
}

func (a *app) add(ctx context.Context, flags addFlags, name string, target []string) error {
	switch {
	case name == "":
		return diag.Usage("NAME is missing").WithHint("write: clinectl mcp add NAME -- COMMAND, or: clinectl mcp add NAME URL")
	case len(target) == 0:
		return diag.Usage("a URL or a command is missing").WithHint("write: clinectl mcp add %[1]s -- COMMAND, or: clinectl mcp add %[1]s URL", diag.Shell(name))
	}
	server := config.Server{Name: name, AutoApprove: flags.approve}
	guessed, err := flags.applyTo(&server, target)
	if err != nil {
		return err
	}
	references, values, err := a.askSecrets(ctx, name, flags.secrets)
	if err != nil {
		return err
	}
	setSecretReferences(&server, references)
	var done installed
	err = a.withSecrets(ctx, values, func() error {
		if err := a.prepare(ctx, &server, flags, guessed); err != nil {
			return err
		}
		done, err = a.install(ctx, flags.installFlags, server)
		return err
	})
	if err != nil {
		return err
	}
	return a.reportAdded(server, done)
}

// prepare turns a server as it was typed into one that works wherever Cline starts it.
func (a *app) prepare(ctx context.Context, server *config.Server, flags addFlags, guessed bool) (err error) {
	// The CLI never starts this bridge, but dials its URL; writing that makes every host agree.
	if url, bridged := host.RemoteProxyURL(server.Command, server.Args, server.Env); bridged {
		server.SetURL(url)
		server.Type = config.StreamableHTTP
	}
	if err := server.Validate(); err != nil {
		return diag.Usage("%w", err)
	}
	if err := install.Anchor(a.env, server); err != nil {
		return err
	}
	pin := flags.pinPath
	if !pin && !flags.project {
		if pin, err = a.offerPinPath(ctx, *server); err != nil {
			return err
		}
	}
	if pin {
		install.PinPath(a.env, server)
	}
	if guessed && !flags.noVerify {
		return a.detectTransport(ctx, server)
	}
	return nil
}

func (a *app) reportAdded(server config.Server, done installed) error {
	if !a.json {
		a.printInstalled(done, "Added "+server.Name+".")
		return done.result()
	}
	if !a.reveal {
		server = server.Masked()
	}
	added := addJSON{
		Name: server.Name, Status: "installed", Transport: inventory.TransportOf(server),
		Warnings: []string{}, Tools: []string{}, Hosts: diag.UnknownVerdicts(host.All.Names()), outcome: done.outcome,
	}
	for _, finding := range done.Findings {
		added.Warnings = append(added.Warnings, finding.Message)
	}
	for _, result := range done.verified {
		added.Tools = diag.List(result.Names)
		maps.Copy(added.Hosts, result.Hosts)
	}
	return cmp.Or(a.Out.JSON(added), done.result())
}
