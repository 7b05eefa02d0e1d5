package cmd

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
)

func secretCommands(a *app) []*cobra.Command {
	var scope servers.Scope
	set := a.writes(&cobra.Command{
		Use:   "set NAME",
		Short: "Store a secret, read from a prompt or stdin",
		Long: `Store a secret in the system keychain, or in an owner-only file where there is none.

A server refers to it as ${secret:NAME} in a variable, a header or an argument.
The value is never taken from the command line, which other programs can see.

In a project whose servers refer to NAME, the value is that project's alone.
Otherwise it is for your global servers. --scope chooses.`,
		Example: `  clinectl secret set github
  gh auth token | clinectl secret set github
  clinectl mcp add github -e 'TOKEN=${secret:github}' -- github-mcp-server`,
		Args:              cobra.MatchAll(refuseValueArgument, wantArgs(1, "NAME")),
		ValidArgsFunction: a.completeNames(1, a.settableSecrets),
		RunE:              func(c *cobra.Command, args []string) error { return a.setSecret(c.Context(), scope, args[0]) },
	})
	list := &cobra.Command{
		Use: "list", Aliases: []string{"ls"},
		Short: "List the secrets, where they are kept and which servers use them",
		Example: `  clinectl secret list
  clinectl secret list --json`,
		Args: wantArgs(0),
		RunE: func(*cobra.Command, []string) error { return a.listSecrets() },
	}
	remove := a.writes(&cobra.Command{
		Use: "remove NAME", Aliases: []string{"rm"},
		Short:             "Delete a secret",
		Long:              "Delete a secret. The history holds no copy, so undo cannot bring it back.",
		Example:           "  clinectl secret remove github",
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.secretNames),
		RunE:              func(c *cobra.Command, args []string) error { return a.removeSecret(c.Context(), scope, args[0]) },
	})
	for _, c := range []*cobra.Command{set, remove} {
		_ = c.Flags().MarkHidden("reveal") // it exists, and these commands never show a value
		const usage = "`WHERE` the value counts: user (for your global servers) or local (for this project)"
		scopeFlag(c, &scope, usage, servers.User, servers.Local)
	}
	return []*cobra.Command{group("secret", "Keep credentials out of the settings", `  clinectl secret set github
  clinectl secret list`, []*cobra.Command{set, list, shareSecretCommand(a), remove})}
}

func refuseValueArgument(_ *cobra.Command, args []string) error {
	if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
		return diag.Usage("a secret's value is never taken from the command line, which other programs can see").
			WithHint("give the name alone, then type the value at the prompt or pipe it in: clinectl secret set NAME")
	}
	return nil
}

func shareSecretCommand(a *app) *cobra.Command {
	var opts servers.ShareOptions
	c := a.writes(&cobra.Command{
		Use:   "share NAME",
		Short: "Let another project or server use a stored secret",
		Long: `Let this project have a secret that you stored for another project or for a
global server. With --with, a global server gets it.

Another project's value is copied. One of your global servers stays a single
value, so a new one reaches all who share it. "secret remove" ends the sharing.`,
		Example: `  clinectl secret share db.URL --from ../shop
  clinectl secret share github.TOKEN --with github-issues`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.secretNames),
		RunE: func(c *cobra.Command, args []string) error {
			opts.Name = args[0]
			shared, err := a.manager().ShareSecret(c.Context(), opts)
			if err != nil {
				return err
			}
			return a.reportSecret(shared, secretWords{"Shared", "Would share", "in", takesEffect(shared)})
		},
	})
	c.Flags().StringVar(&opts.From, "from", "", "take the value of the project in `DIR`, or with \"user\" that of your global servers")
	c.Flags().StringVar(&opts.With, "with", "", "give it to the global `SERVER`, and not to this project")
	_ = c.Flags().MarkHidden("reveal") // it exists, and this command never shows a value
	return c
}

func (a *app) secretNames() []string {
	stored, _ := a.secrets().List()
	var names []string
	for _, info := range stored {
		names = append(names, info.Name)
	}
	return slices.Compact(names)
}

// settableSecrets are those that are stored or referred to.
func (a *app) settableSecrets() []string {
	names := a.secretNames()
	for name := range a.manager().SecretUsers() {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *app) setSecret(ctx context.Context, scope servers.Scope, name string) error {
	set, err := a.manager().SetSecret(ctx, scope, name)
	if err != nil {
		return err
	}
	next := takesEffect(set)
	users := a.manager().SecretUsers()
	if meant, found := secrets.Meant(name, users); len(users[name]) == 0 && len(set.Servers) == 0 && found {
		next = "No server uses it. To change the secret of " + strings.Join(users[meant], ", ") +
			", run: clinectl secret set " + meant
	} else if len(users[name]) == 0 && len(set.Servers) == 0 {
		next = "Refer to it as " + secrets.Reference(name) + " in a server's variables, headers or arguments."
	}
	if set.Apart {
		next += " The value outside this project stays as it is; --scope user sets that one."
	}
	return a.reportSecret(set, secretWords{"Stored", "Would store", "in", next})
}

func takesEffect(secret servers.SecretChange) string {
	switch {
	case len(secret.Servers) > 0:
		return "It takes effect at the next start of " + strings.Join(secret.Servers, ", ") + "."
	case secret.Scope == servers.Local:
		return "This project's servers get it with: clinectl mcp sync"
	}
	return ""
}

func (a *app) removeSecret(ctx context.Context, scope servers.Scope, name string) error {
	removed, err := a.manager().RemoveSecret(ctx, scope, name)
	if err != nil {
		return err
	}
	next := ""
	if len(removed.Servers) > 0 {
		next = "Without it " + strings.Join(removed.Servers, ", ") + " cannot start. " +
			"Set it again with: clinectl secret set " + name
	}
	return a.reportSecret(removed, secretWords{"Removed", "Would remove", "from", next})
}

type secretWords struct{ did, would, preposition, next string }

func (a *app) reportSecret(secret servers.SecretChange, words secretWords) error {
	done := outcomeOf(secret.Result)
	what := "the secret " + secret.Name
	if secret.Scope == servers.Local {
		what += " of the project " + filepath.Base(secret.Project)
	}
	place := words.preposition + " " + a.secrets().Describe(secret.Backend)
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			servers.ListedSecret
		}{done, secret.ListedSecret})
	case done.DryRun:
		a.Out.Line("%s %s %s.", words.would, what, place)
	default:
		a.Out.Line("%s %s %s %s.", diag.Green.Of("✓"), words.did, what, place)
		if words.next != "" {
			a.Err.Line("%s", words.next)
		}
	}
	a.Err.Findings(done.Findings)
	return nil
}

func (a *app) listSecrets() error {
	stored, missing, err := a.manager().ListSecrets()
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(map[string][]servers.ListedSecret{"secrets": stored, "missing": missing})
	case len(stored)+len(missing) == 0:
		a.Out.Line("No secrets are stored. Store one with: clinectl secret set NAME")
		return nil
	}
	var rows [][]diag.Styled
	for _, secret := range slices.Concat(stored, missing) {
		place := diag.Plain.Of(string(secret.Backend))
		if secret.Backend == "" {
			place = diag.Red.Of("not set")
		}
		users := diag.Plain.Of(strings.Join(secret.Servers, ", "))
		rows = append(rows, []diag.Styled{diag.Bold.Of(secret.Name), place, users, diag.Plain.Of(secret.Project)})
	}
	a.Out.Table([]string{"name", "kept in", "used by", "project"}, rows)
	return nil
}
