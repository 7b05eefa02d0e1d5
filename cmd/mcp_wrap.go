package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/servers"
	"clinectl/internal/servers/wrap"
)

func wrapCommands(a *app) []*cobra.Command {
	var flags proxyFlags
	var opts servers.WrapOptions
	wrapCommand := a.usesSettings(a.writes(&cobra.Command{
		Use:   "wrap NAME",
		Short: "Make Cline start a server through the proxy",
		Long: `Rewrite an entry so that it runs through clinectl mcp proxy.

On an entry that is wrapped already, it changes the options that you give,
keeps the others, and points the entry at this clinectl. An empty or zero value
lifts an option.`,
		Example: `  clinectl mcp wrap notes
  clinectl mcp wrap github --deny-tool 'delete_*' --max-result 20kB
  clinectl mcp wrap github --deny-tool '' --max-result 0`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			opts.Name = args[0]
			return a.wrapServer(c.Context(), opts, &flags)
		},
	}))
	noVerifyFlag(wrapCommand, &opts.NoVerify)
	flags.register(wrapCommand)
	for _, flag := range []string{"allow-tool", "deny-tool"} {
		_ = wrapCommand.RegisterFlagCompletionFunc(flag, a.completeToolFlag) // the flag exists, and has no completion yet
	}
	return []*cobra.Command{wrapCommand, a.usesSettings(a.writes(&cobra.Command{
		Use:               "unwrap NAME",
		Short:             "Restore a wrapped entry",
		Long:              "Restore the entry as it was before it was wrapped, with what you have changed since.",
		Example:           "  clinectl mcp unwrap notes",
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.wrappedNames),
		RunE:              func(c *cobra.Command, args []string) error { return a.unwrapServer(c.Context(), args[0]) },
	}))}
}

// completeToolFlag offers the tools of the server that the command names, once it does.
func (a *app) completeToolFlag(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeServerThenTools(0)(c, args, typed)
}

func (a *app) wrappedNames() []string {
	var names []string
	files, _ := a.road().Files()
	for _, name := range files.Names() {
		if entry, _ := files.Find(name); wrap.IsWrapped(entry.Server()) {
			names = append(names, name)
		}
	}
	return names
}

func (a *app) wrapServer(ctx context.Context, opts servers.WrapOptions, flags *proxyFlags) (err error) {
	if opts.Change, err = flags.change(a.env); err != nil {
		return err
	}
	opts.Launch = flags.launch
	result, err := a.road().Wrap(ctx, opts)
	if err != nil {
		return err
	}
	return a.reportSaved(result, opts.Name+" runs through the proxy.")
}

func (a *app) unwrapServer(ctx context.Context, name string) error {
	result, err := a.road().Unwrap(ctx, name)
	if err != nil {
		return err
	}
	return a.reportSaved(result, name+" runs without the proxy.")
}
