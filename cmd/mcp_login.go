package cmd

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/servers"
	"clinectl/internal/ui"
	"clinectl/internal/wizard"
)

const loginPatience = 5 * time.Minute

func loginCommands(a *app) []*cobra.Command {
	var opts servers.LoginOptions
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "login NAME",
		Short: "Log in to a server that uses OAuth",
		Long: `Log in to a server in the browser. Cline keeps and refreshes the login of a plain
entry; the proxy does so for a wrapped, local or project's one.`,
		Example: `  clinectl mcp login linear
  clinectl mcp login linear --no-browser`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
	}))
	c.Flags().StringVar(&opts.ClientID, "client-id", "", "the `ID` of an app that you have registered, for a server that registers none")
	noBrowser := c.Flags().Bool("no-browser", false, "print the address, and read the one at which the login ends, as over SSH")
	patience := c.Flags().Duration("timeout", loginPatience, "give up after this `DURATION`")
	c.RunE = func(c *cobra.Command, args []string) error {
		opts.Name = args[0]
		return a.logIn(c.Context(), opts, !*noBrowser, *patience)
	}
	return []*cobra.Command{c, a.usesSettings(a.writes(&cobra.Command{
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
	}))}
}

func (a *app) logIn(ctx context.Context, opts servers.LoginOptions, inBrowser bool, patience time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the login was not finished within %v", patience))
	defer cancel()
	opts.Visit = func(ctx context.Context, address string) (string, error) {
		a.Err.Line("To log in to %s, open:\n\n  %s\n", opts.Name, address)
		if inBrowser {
			err := ui.OpenBrowser(ctx, a.env, address)
			if err == nil {
				a.Err.Line("Waiting for the browser. Ctrl-C gives up.")
				return "", nil
			}
			a.Err.Line("No browser could be opened: %s.", err)
		}
		return a.readRedirect(ctx)
	}
	result, err := a.manager().Login(ctx, opts)
	if err != nil {
		return err
	}
	if len(result.Changes) == 0 && len(result.Stored) > 0 && !a.json { // only the stored login is new
		a.Out.Line("%s Logged in to %s.", diag.Green.Of("✓"), opts.Name)
		a.Err.Findings(result.Findings)
		return outcomeOf(result).result()
	}
	return a.reportSaved(result, "Logged in to "+opts.Name+".")
}

// readRedirect returns "" at the end of a pipe, since the browser may yet come back by itself.
func (a *app) readRedirect(ctx context.Context) (string, error) {
	const question = "The last page may fail to load. Paste its address"
	if a.Interactive {
		return a.Input(ctx, ui.Question{Title: question, Hidden: true, Check: login.CheckRedirect})
	}
	a.Err.Line("%s, and press Enter.", question)
	lines := make(chan string, 1)
	go func() {
		scanner := bufio.NewScanner(a.In)
		for scanner.Scan() && strings.TrimSpace(scanner.Text()) == "" { //nolint:revive // It passes over blank lines.
		}
		lines <- strings.TrimSpace(scanner.Text())
	}()
	select {
	case line := <-lines:
		if line == "" {
			return "", nil
		}
		return line, login.CheckRedirect(line)
	case <-ctx.Done():
		return "", ctx.Err()
	}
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
	return a.logIn(ctx, servers.LoginOptions{Name: name}, true, loginPatience)
}
