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
	"clinectl/internal/servers"
	"clinectl/internal/servers/inventory"
	"clinectl/internal/wizard"
)

// addJSON carries the fields of `cline mcp install --json` too.
type addJSON struct {
	Name      string              `json:"name"`
	Status    string              `json:"status"`
	Transport inventory.Transport `json:"transport"`
	Warnings  []string            `json:"warnings"`
	Tools     []string            `json:"tools"`
	Hosts     diag.Verdicts       `json:"hosts"`
	Tokens    int                 `json:"tokens,omitempty"`
	outcome
}

func addCommand(a *app) *cobra.Command {
	var opts servers.AddOptions
	var interactive bool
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
			opts.Name, opts.Target = splitName(args, c.ArgsLenAtDash())
			if c.ArgsLenAtDash() < 0 && hasShortFlagInside(a.args, opts.Target) {
				return diag.Usage("an option stands inside the server's command, where clinectl would take it for its own").
					WithHint(dashHint)
			}
			return a.add(c.Context(), opts, interactive)
		},
	}))
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && c.Flags().NArg() > 1 {
			return diag.Usage("%s", redact.Text(err.Error())).WithHint("if it is the server's own, " + dashHint)
		}
		return err
	})
	launchFlags(c, &opts.ServerFlags)
	saveFlags(c, &opts.SaveOptions)
	forceFlag(c, &opts.Force)
	pinPathFlag(c, &opts.PinPath)
	c.Flags().StringSliceVar(&opts.Approve, "approve", nil, "let Cline run this `TOOL` without asking")
	c.Flags().StringVar(&opts.From, "from", "", "install the catalogue listing with this `ID`, as mcp search shows it")
	c.Flags().BoolVarP(&interactive, "interactive", "i", false, "open the wizard, filled in with what is given")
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

func (a *app) add(ctx context.Context, opts servers.AddOptions, interactive bool) error {
	if interactive && !a.canAsk() {
		return diag.Usage("--interactive needs a terminal, and cannot go with --yes").
			WithHint("leave it out: every answer has a flag, as clinectl mcp add --help shows")
	}
	if a.canAsk() && (interactive || wizard.IsNeeded(opts)) {
		return a.addByWizard(ctx, opts)
	}
	added, err := a.manager().Add(ctx, opts)
	if err != nil {
		return err
	}
	if err := a.reportAdded(added); err != nil {
		return err
	}
	return a.offerLogin(ctx, added.Result)
}

func (a *app) addByWizard(ctx context.Context, opts servers.AddOptions) error {
	saved, err := wizard.Run(ctx, a.Console, a.manager(), opts)
	if err != nil {
		return err
	}
	if a.json {
		return a.reportAdded(saved.All)
	}
	if err = a.reportAdded(saved.Unseen); err == nil && saved.Live {
		a.Err.Line("Start a new task in Cline to use it. To take it back: %s", diag.Cyan.Of("clinectl undo"))
	}
	a.Err.Line("%s", diag.Dim.Of("The same with flags: "+saved.Command))
	if err != nil {
		return err
	}
	return a.offerLogin(ctx, saved.All.Result)
}

func (a *app) reportAdded(added servers.Added) error {
	if !a.json {
		return a.reportSaved(added.Result, "Added "+added.Server.Name+".")
	}
	report := addJSON{
		Name: added.Server.Name, Status: "installed", Transport: inventory.TransportOf(added.Server),
		Warnings: []string{}, Tools: []string{}, Hosts: diag.UnknownVerdicts(host.All.Names()), outcome: outcomeOf(added.Result),
	}
	for _, finding := range added.Findings {
		report.Warnings = append(report.Warnings, finding.Message)
	}
	for _, started := range added.Verified {
		report.Tools = diag.List(started.Names)
		report.Tokens = started.Cost.Tokens
		maps.Copy(report.Hosts, started.Hosts)
	}
	return cmp.Or(a.Out.JSON(report), report.result())
}
