package cmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/install"
	"clinectl/internal/servers/inventory"
	"clinectl/internal/wizard"
)

type addFlags struct {
	entryFlags
	installFlags
	approve     []string
	from        string
	interactive bool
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
Any "cline mcp install" line works here too.

On a terminal, a wizard asks for whatever is missing. It can also start from a pasted
snippet, a catalogue search, or the servers of your other clients.`,
		Example: `  clinectl mcp add
  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp add docs https://example.com/mcp --header 'X-Team: blue'
  clinectl mcp add github --secret GITHUB_TOKEN -- github-mcp-server stdio
  clinectl mcp add notes --project -- node tools/notes.js`,
		RunE: func(c *cobra.Command, args []string) error {
			name, target := splitName(args, c.ArgsLenAtDash())
			if c.ArgsLenAtDash() < 0 && hasShortFlagInside(a.args, target) {
				return diag.Usage("an option stands inside the server's command, where clinectl would take it for its own").WithHint(dashHint)
			}
			return a.add(c.Context(), flags, name, target)
		},
	}))
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && c.Flags().NArg() > 1 {
			return diag.Usage("%s", redact.Text(err.Error())).WithHint("if it is the server's own, " + dashHint)
		}
		return err
	})
	flags.entryFlags.register(c)
	flags.installFlags.register(c)
	c.Flags().StringSliceVar(&flags.approve, "approve", nil, "let Cline run this `TOOL` without asking")
	c.Flags().StringVar(&flags.from, "from", "", "install the catalogue listing with this `ID`, as mcp search shows it")
	c.Flags().BoolVarP(&flags.interactive, "interactive", "i", false, "open the wizard, filled in with what is given")
	return c
}

// splitName parts the server's name, if there is one, from its URL or command.
func splitName(args []string, dash int) (name string, target []string) {
	if len(args) == 0 || dash == 0 || len(args) == 1 && config.IsHTTP(args[0]) {
		return "", args
	}
	return args[0], args[1:]
}

const dashHint = "put -- before the command: clinectl mcp add NAME -- COMMAND [ARG...]"

// hasShortFlagInside finds the -y of "npx -y pkg". Long flags may stand there, as they may for Cline.
func hasShortFlagInside(typed, command []string) bool {
	if len(command) < 2 {
		return false
	}
	left := len(command)
	for _, word := range slices.Backward(typed) {
		switch {
		case left == 0:
			return false
		case word == command[left-1]:
			left--
		case left < len(command) && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--"):
			return true
		}
	}
	return false
}

func (a *app) add(ctx context.Context, flags addFlags, name string, target []string) error {
	server := config.Server{Name: name, AutoApprove: flags.approve}
	guessed, err := flags.applyTo(&server, target)
	if err != nil {
		return err
	}
	lacking := flags.from == "" && (name == "" || len(target) == 0 || a.canAsk() && wizard.HasPlaceholders(server))
	switch {
	case flags.from != "" && len(target) > 0:
		return diag.Usage("--from gives the command or URL, so give no other")
	case slices.ContainsFunc(flags.secrets, func(key string) bool { return key == "" || strings.Contains(key, "=") }):
		return diag.Usage("--secret takes a name alone: the value comes from a prompt or stdin")
	case a.canAsk() && (flags.interactive || lacking):
		return a.addByWizard(ctx, flags, server, guessed)
	case flags.interactive:
		return diag.Usage("--interactive needs a terminal, and cannot go with --yes").WithHint("leave it out: every answer has a flag, as clinectl mcp add --help shows")
	case lacking && name == "":
		return diag.Usage("NAME is missing").WithHint("write: clinectl mcp add NAME -- COMMAND, or: clinectl mcp add NAME URL")
	case lacking:
		return diag.Usage("a URL or a command is missing").WithHint("write: clinectl mcp add %[1]s -- COMMAND, or: clinectl mcp add %[1]s URL", diag.Shell(name))
	}
	return a.addByFlags(ctx, flags, server, guessed)
}

func (a *app) addByFlags(ctx context.Context, flags addFlags, server config.Server, guessed bool) error {
	references, values, err := a.askSecrets(ctx, cmp.Or(server.Name, draft.PlainName(flags.from)), flags.secrets)
	if err != nil {
		return err
	}
	var hidden redact.Known
	if flags.from == "" {
		setSecretReferences(&server, references)
	} else {
		// A listing's blanks are filled by name, wherever they stand.
		for key, name := range references {
			server.SetEnv(key, secrets.Reference(name))
		}
		var moved movedSecrets
		if flags.project {
			moved = movedSecrets{}
		}
		if server, hidden, err = a.serverFromCatalog(ctx, flags.from, server, moved); err != nil {
			return err
		}
		maps.Copy(values, moved)
		// A dry run asks for no consent, so it must start nothing.
		server.AutoApprove, flags.noVerify = flags.approve, flags.noVerify || a.dryRun
	}
	var done installed
	err = a.withSecrets(ctx, values, func() error {
		if err := a.prepare(ctx, &server, flags, guessed); err != nil {
			return err
		}
		done, err = a.install(ctx, flags.installFlags, server)
		return err
	})
	if a.hideInOutcome(hidden, done, err); err != nil {
		return err
	}
	return a.reportAdded(server, hidden, done)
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

func (a *app) reportAdded(server config.Server, hidden redact.Known, done installed) error {
	if !a.json {
		a.printInstalled(done, "Added "+server.Name+".")
		return done.result()
	}
	if !a.reveal {
		server = server.MapText(masker(hidden)).Masked()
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
