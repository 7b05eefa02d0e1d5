package cmd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/servers"
	"clinectl/internal/ui"
	"clinectl/internal/wizard"
)

const defaultLoginTimeout = 5 * time.Minute

func loginCommands(a *app) []*cobra.Command {
	return []*cobra.Command{loginCommand(a), logoutCommand(a)}
}

// loginRun is one login at this terminal.
type loginRun struct {
	*app
	name      string
	clientID  string
	hasSecret bool
	noBrowser bool
	timeout   time.Duration

	lines chan string // those of a pipe, which may hold the client's secret and then an address
}

func loginCommand(a *app) *cobra.Command {
	run := loginRun{app: a}
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "login NAME",
		Short: "Log in to a server that uses OAuth",
		Long: `Log in to a server in the browser. Cline keeps and refreshes the login of a plain
entry; clinectl's proxy does so for a wrapped, local or project's one.

Some providers want you to register an app. Give its id with --client-id. If it has
a secret too, --client-secret asks for it, or reads it from the first line of stdin.`,
		Example: `  clinectl mcp login linear
  clinectl mcp login linear --no-browser
  clinectl mcp login slack --client-id 1234.5678 --client-secret`,
		Args: func(c *cobra.Command, args []string) error {
			if run.hasSecret && len(args) > 1 { // the usual message would repeat the secret
				return secretWasTyped()
			}
			return wantArgs(1, "NAME")(c, args)
		},
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			run.name = args[0]
			return run.logIn(c.Context())
		},
	}))
	flags := c.Flags()
	flags.StringVar(&run.clientID, "client-id", "",
		"the `ID` of an app that you have registered, for a server that registers none")
	flags.BoolVar(&run.hasSecret, "client-secret", false,
		"ask for that app's secret, and keep it in the secret store")
	flags.BoolVar(&run.noBrowser, "no-browser", false,
		"print the address, and read the one at which the login ends, as over SSH")
	flags.DurationVar(&run.timeout, "timeout", defaultLoginTimeout, "give up after this `DURATION`")
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if strings.Contains(err.Error(), `"--client-secret"`) { // the error repeats the value
			return secretWasTyped()
		}
		return c.Parent().FlagErrorFunc()(c, err)
	})
	return c
}

func secretWasTyped() error {
	return diag.Usage("--client-secret takes no value: the secret comes from a prompt or stdin")
}

func logoutCommand(a *app) *cobra.Command {
	return a.usesSettings(a.writes(&cobra.Command{
		Use:               "logout NAME",
		Short:             "Forget a server's login",
		Example:           "  clinectl mcp logout linear",
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			result, err := a.manager().Logout(c.Context(), args[0])
			if err != nil {
				return err
			}
			return a.reportSaved(result, "Logged out of "+args[0]+".")
		},
	}))
}

// offerLogin follows the saving of a server that waits for one.
func (a *app) offerLogin(ctx context.Context, saved servers.Result) error {
	if a.json {
		return nil
	}
	name, err := wizard.OfferLogin(ctx, a.manager(), saved)
	if name == "" {
		return err
	}
	run := loginRun{app: a, name: name, timeout: defaultLoginTimeout}
	return run.logIn(ctx)
}

func (r *loginRun) logIn(ctx context.Context) error {
	tooLate := fmt.Errorf("%w within %v", servers.ErrLoginTimeout, r.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, tooLate)
	defer cancel()

	opts := servers.LoginOptions{Name: r.name, ClientID: r.clientID, Visit: r.visit}
	if r.hasSecret {
		opts.AskClientSecret = r.askClientSecret
	}
	result, err := r.manager().Login(ctx, opts)
	if err != nil {
		return err
	}
	onlyStoredLoginIsNew := len(result.Changes) == 0 && len(result.Stored) > 0
	if onlyStoredLoginIsNew && !r.json {
		r.Out.Line("%s Logged in to %s.", diag.Green.Of("✓"), r.name)
		r.Err.Findings(result.Findings)
		return outcomeOf(result).result()
	}
	return r.reportSaved(result, "Logged in to "+r.name+".")
}

func (r *loginRun) askClientSecret(ctx context.Context) (string, error) {
	var secret string
	var err error
	if r.canAsk() {
		secret, err = r.AskHidden(ctx, "The app's client secret")
	} else if !r.InIsTerminal() {
		secret, err = r.readLine(ctx)
	}
	secret = strings.TrimSpace(secret)
	if err == nil && secret == "" {
		return "", diag.Usage("no client secret was given; nothing was changed").
			WithHint("type it at the prompt, or pipe it in as the first line of stdin")
	}
	return secret, err
}

func (r *loginRun) visit(ctx context.Context, page string) (pasted string, err error) {
	r.Err.Line("To log in to %s, open:\n\n  %s\n", r.name, page)
	if r.noBrowser {
		return r.readRedirect(ctx)
	}
	if err := ui.OpenBrowser(ctx, r.env, page); err != nil {
		r.Err.Line("No browser could be opened: %s.", err)
		return r.readRedirect(ctx)
	}
	r.Err.Line("Waiting for the browser. Ctrl-C gives up.")
	return "", nil
}

// readRedirect returns "" at the end of a pipe, since the browser may yet come back by itself.
func (r *loginRun) readRedirect(ctx context.Context) (string, error) {
	const question = "The last page may fail to load. Paste its address"
	if r.Interactive {
		return r.Input(ctx, ui.Question{Title: question, Hidden: true, Check: login.CheckRedirect})
	}
	r.Err.Line("%s, and press Enter.", question)
	line, err := r.readLine(ctx)
	if line == "" {
		return "", err
	}
	return line, login.CheckRedirect(line)
}

// readLine returns the next line of stdin that is not blank, or "" at its end.
func (r *loginRun) readLine(ctx context.Context) (string, error) {
	if r.lines == nil {
		r.lines = make(chan string)
		go sendLines(r.In, r.lines)
	}
	select {
	case line := <-r.lines:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func sendLines(from io.Reader, to chan<- string) {
	defer close(to)
	// PowerShell may pipe text with a BOM, or as UTF-16.
	scanner := bufio.NewScanner(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	for scanner.Scan() {
		if line := strings.TrimSpace(scanner.Text()); line != "" {
			to <- line
		}
	}
}
