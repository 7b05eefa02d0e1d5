package cmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers"
)

// A shell hangs while it waits for completions.
const completionWait = 5 * time.Second

// serverNames is for completion, which has no way to show an error.
func (a *app) serverNames() []string {
	files, _ := a.manager().Files()
	return files.Names()
}

// completeServerThenTools offers a server's name, and then its tools for the arguments up to limit, or for all if limit is 0.
func (a *app) completeServerThenTools(limit int) cobra.CompletionFunc {
	return func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names := a.serverNames
		if len(args) > 0 {
			names = func() []string { return a.toolNames(c.Context(), args[0]) }
		}
		return a.completeNames(limit, names)(c, args, typed)
	}
}

// toolNames starts one of the person's own enabled servers, since only it knows its tools.
func (a *app) toolNames(ctx context.Context, server string) []string {
	files, _ := a.manager().Files()
	if files.CheckKnown(server) != nil || a.manager().MayStart() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionWait)
	defer cancel()
	saved := servers.Saved{Env: a.env, Files: files}
	return saved.Verify(ctx, []string{server}, probe.Options{Hosts: host.ReadsSharedFile})[0].Names
}
