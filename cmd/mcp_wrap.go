package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
)

func wrapCommands(a *app) []*cobra.Command {
	var flags proxyFlags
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
		RunE:              func(c *cobra.Command, args []string) error { return a.wrapServer(c.Context(), args[0], &flags) },
	}))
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
	files, _ := a.liveFiles()
	for _, name := range files.Names() {
		if entry, _ := files.Find(name); wrap.IsWrapped(entry.Server()) {
			names = append(names, name)
		}
	}
	return names
}

func checkHeaders(server *config.Server) error {
	if server.Type == config.Stdio && len(server.Headers) > 0 {
		return diag.Usage("headers go with a URL, not with a command")
	}
	return nil
}

// holders returns the live files that have this server, and the server as the first has it.
func (a *app) holders(name string) (live.Files, config.Server, error) {
	files, err := a.liveFiles()
	if err != nil {
		return nil, config.Server{}, err
	}
	entry, err := files.Find(name)
	return files.Holding(name), wrap.Inner(entry.Server()), err
}

func (a *app) wrapServer(ctx context.Context, name string, flags *proxyFlags) error {
	change, err := flags.change(a.env)
	if err != nil {
		return err
	}
	redial := func(server *config.Server) error {
		if _, err := flags.launch.applyTo(server, nil); err != nil {
			return err
		}
		return checkHeaders(server)
	}
	files, server, err := a.holders(name)
	if err == nil {
		err = redial(&server)
	}
	if err != nil {
		return err
	}
	missing, err := a.secrets().Missing(wrap.SecretNames(server)...)
	if err != nil {
		return err
	}
	done, err := a.apply(ctx, files.Edit(func(_ live.File, data []byte) ([]byte, error) {
		data, err := wrap.Update(a.env, data, name, redial)
		if err != nil {
			return nil, err
		}
		return wrap.Wrap(a.env, data, name, change)
	})...)
	if err != nil {
		return err
	}
	err = a.report(done, fmt.Sprintf("%s runs through the proxy.", name))
	if len(missing) > 0 {
		notSet := secrets.NotSet(missing...)
		a.warn(fmt.Sprintf("%s cannot start yet: %v", name, notSet), notSet.Hint)
	}
	if server.Type != config.Stdio && len(server.Headers) == 0 && files.Hosts().Has(host.Legacy) && len(done.Changes) > 0 {
		a.warn("the legacy extension keeps OAuth logins outside its settings; if this server has one, the proxy cannot use it",
			"check with: clinectl mcp verify "+diag.Shell(name))
	}
	return err
}

func (a *app) unwrapServer(ctx context.Context, name string) error {
	files, server, err := a.holders(name)
	if err != nil {
		return err
	}
	done, err := a.apply(ctx, files.Edit(func(_ live.File, data []byte) ([]byte, error) { return wrap.Unwrap(data, name) })...)
	if err != nil {
		return err
	}
	err = a.report(done, fmt.Sprintf("%s runs without the proxy.", name))
	if names := wrap.SecretNames(server); len(names) > 0 {
		a.warn(fmt.Sprintf("only the proxy resolves secrets, so %s now gets the reference to %s as plain text", name, strings.Join(names, ", ")),
			"wrap it again with: clinectl mcp wrap "+diag.Shell(name))
	}
	return err
}

func (a *app) warn(message, hint string) {
	a.Err.Line("%s %s", diag.Yellow.Of("warning:"), message)
	a.Err.Line("  %s %s", diag.Cyan.Of("hint:"), hint)
}
