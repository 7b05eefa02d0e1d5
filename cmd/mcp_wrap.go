package cmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
)

func wrapCommands(a *app) []*cobra.Command {
	var flags proxyFlags
	var opts servers.WrapOptions
	c := a.selects(&cobra.Command{
		Use:   "wrap NAME... | --all",
		Short: "Start servers on demand, and cut or filter their tools",
		Long: `Rewrite entries so that they run through clinectl mcp proxy.

On an entry that is wrapped already, it changes the options that you give,
keeps the others, and points the entry at this clinectl. An empty, zero or false
value removes an option. With --project the options go into the team's file.`,
		Example: `  clinectl mcp wrap --all --on-demand --tools brief
  clinectl mcp wrap notion --tools index --keep-tool 'search*'
  clinectl mcp wrap github -i
  clinectl mcp wrap db --read-only
  clinectl mcp wrap github --deny-tool 'delete_*' --max-result 4kB
  clinectl mcp wrap github --deny-tool '' --max-result 0`,
	}, &opts.Selection, func(ctx context.Context) error { return a.wrap(ctx, opts, &flags) })
	flags.register(c)
	scopeFlags(c, &opts.Scope)
	noVerifyFlag(c, &opts.NoVerify)
	c.Flags().BoolVar(&flags.options.LockTools, "lock-tools", false, "withhold a new or changed tool until mcp update accepts it")
	c.Flags().BoolVarP(&opts.Pick, "interactive", "i", false, "pick the tools to keep, with their costs")
	for _, flag := range []string{"allow-tool", "deny-tool", "keep-tool"} {
		_ = c.RegisterFlagCompletionFunc(flag, a.completeToolFlag) // the flag exists, and has no completion yet
	}

	var withSecrets bool
	unwrap := a.selects(&cobra.Command{
		Use:   "unwrap NAME... | --all",
		Short: "Restore wrapped entries",
		Long: `Restore entries as they were before they were wrapped, with your changes since.
Only the proxy reads the secret store, so a server that uses it stays wrapped
unless you agree to have the values written into its entry.`,
		Example: "  clinectl mcp unwrap notes\n  clinectl mcp unwrap github --with-secrets",
	}, &opts.Selection, func(ctx context.Context) error {
		unwrapped, err := a.manager().Unwrap(ctx, servers.UnwrapOptions{
			Selection: opts.Selection, WithSecrets: withSecrets, NoVerify: opts.NoVerify,
		})
		if err != nil {
			return err
		}
		if len(unwrapped.Names) == 0 {
			return a.reportSaved(unwrapped.Result, "Removed your options.")
		}
		return a.reportSaved(unwrapped.Result, runs(unwrapped.Names)+" without the proxy.")
	})
	scopeFlags(unwrap, &opts.Scope)
	unwrap.Flags().BoolVar(&withSecrets, "with-secrets", false, "write the values of its secrets into the entry, in the clear")
	noVerifyFlag(unwrap, &opts.NoVerify)
	unwrap.ValidArgsFunction = a.completeNames(0, a.wrappedNames)
	return []*cobra.Command{c, unwrap}
}

func runs(names []string) string {
	if len(names) == 1 {
		return names[0] + " runs"
	}
	return diag.Count(len(names), "server") + " run"
}

// completeToolFlag offers the tools of the server that the command names, once it does.
func (a *app) completeToolFlag(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeServerThenTools(0)(c, args, typed)
}

func (a *app) wrappedNames() []string {
	files, _ := a.manager().Files()
	return slices.DeleteFunc(files.Names(), func(name string) bool {
		entry, _ := files.Find(name)
		return !wrap.IsWrapped(entry.Server())
	})
}

type wrapJSON struct {
	Costs []servers.CostChange `json:"costs"`
	outcome
}

func (a *app) wrap(ctx context.Context, opts servers.WrapOptions, flags *proxyFlags) (err error) {
	if opts.Change, err = flags.change(a.env); err != nil {
		return err
	}
	opts.ServerFlags = flags.launch
	wrapped, err := a.manager().Wrap(ctx, opts)
	if err != nil {
		return err
	}
	if done := outcomeOf(wrapped.Result); a.json {
		return cmp.Or(a.Out.JSON(wrapJSON{Costs: diag.List(wrapped.Costs), outcome: done}), done.result())
	}
	err = a.reportSaved(wrapped.Result, runs(wrapped.Names)+" through the proxy.")
	var costs details
	var total servers.CostChange
	for _, cost := range wrapped.Costs {
		total.Before = total.Before.Plus(cost.Before)
		total.After = total.After.Plus(cost.After)
		if cost.Before != cost.After {
			costs.add(cost.Name, cost.Describe())
		}
	}
	if len(costs) > 1 {
		costs.add("together", total.Describe())
	}
	if len(costs) > 0 {
		costs.print(a.Out, "In every request")
	}
	return err
}
