package cmd

import (
	"context"
	"maps"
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

Where two repositories use one name for different secrets, --scope local gives
this one a value of its own. From then on the name means that value here.`,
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
		scopeFlag(c, &scope, "`WHERE` the value counts: user (in every project) or local (in this repository)", servers.User, servers.Local)
	}
	return []*cobra.Command{group("secret", "Keep credentials out of the settings", `  clinectl secret set github
  clinectl secret list`, []*cobra.Command{set, list, remove})}
}

func refuseValueArgument(_ *cobra.Command, args []string) error {
	if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
		return diag.Usage("a secret's value is never taken from the command line, which other programs can see").
			WithHint("give the name alone, then type the value at the prompt or pipe it in: clinectl secret set NAME")
	}
	return nil
}

// secretJSON is one secret, without its value.
type secretJSON struct {
	secrets.Info
	Servers []string `json:"servers"` // the live servers that refer to it
}

func (a *app) secretNames() []string {
	names, _ := a.secrets().Names()
	return names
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
	next := "Refer to it as " + secrets.Reference(name) + " in a server's variables, headers or arguments."
	all := a.manager().SecretUsers()
	users := all[set.Name]
	if len(users) > 0 {
		next = "It takes effect at the next start of " + strings.Join(users, ", ") + "."
	} else if set.Name != name {
		next = "This project's servers get it with: clinectl mcp sync"
	} else if meant, ok := secrets.Meant(name, all); ok {
		next = "No server uses it. To change the secret of " + strings.Join(all[meant], ", ") + ", run: clinectl secret set " + meant
	}
	return a.reportSecret(set, users, secretWords{"Stored", "Would store", "in", next})
}

func (a *app) removeSecret(ctx context.Context, scope servers.Scope, name string) error {
	removed, err := a.manager().RemoveSecret(ctx, scope, name)
	if err != nil {
		return err
	}
	next, users := "", a.manager().SecretUsers()[removed.Name]
	if len(users) > 0 {
		next = "Without it " + strings.Join(users, ", ") + " cannot start. Set it again with: clinectl secret set " + name
	}
	if len(users) > 0 && removed.Name != name {
		next += "; or go back to the value for every project with: clinectl mcp sync"
	}
	return a.reportSecret(removed, users, secretWords{"Removed", "Would remove", "from", next})
}

type secretWords struct{ did, would, preposition, next string }

func (a *app) reportSecret(secret servers.SecretChange, users []string, words secretWords) error {
	done, place := outcomeOf(secret.Result), words.preposition+" "+a.secrets().Describe(secret.Backend)
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			secretJSON
		}{done, secretJSON{secret.Info, append([]string{}, users...)}})
	case done.DryRun:
		a.Out.Line("%s the secret %s %s.", words.would, secret.Name, place)
	default:
		a.Out.Line("%s %s the secret %s %s.", diag.Green.Of("✓"), words.did, secret.Name, place)
		if words.next != "" {
			a.Err.Line("%s", words.next)
		}
	}
	a.Err.Findings(done.Findings)
	return nil
}

func (a *app) listSecrets() error {
	stored, err := a.secrets().List()
	if err != nil {
		return err
	}
	users := a.manager().SecretUsers()
	missing, err := a.secrets().Missing(slices.Sorted(maps.Keys(users))...)
	if err != nil {
		return err
	}
	list, rows := make([]secretJSON, len(stored)), make([][]diag.Styled, len(stored))
	for i, info := range stored {
		list[i] = secretJSON{info, append([]string{}, users[info.Name]...)}
		rows[i] = []diag.Styled{diag.Bold.Of(info.Name), diag.Plain.Of(string(info.Backend)),
			diag.Plain.Of(strings.Join(users[info.Name], ", "))}
	}
	unset := []secretJSON{}
	for _, name := range missing {
		unset = append(unset, secretJSON{secrets.Info{Name: name}, users[name]})
		rows = append(rows, []diag.Styled{diag.Bold.Of(name), diag.Red.Of("not set"), diag.Plain.Of(strings.Join(users[name], ", "))})
	}
	switch {
	case a.json:
		return a.Out.JSON(map[string][]secretJSON{"secrets": list, "missing": unset})
	case len(rows) == 0:
		a.Out.Line("No secrets are stored. Store one with: clinectl secret set NAME")
	default:
		a.Out.Table([]string{"name", "kept in", "used by"}, rows)
	}
	return nil
}
