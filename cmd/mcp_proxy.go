package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/route"
)

func proxyCommands(a *app) []*cobra.Command {
	var flags proxyFlags
	c := &cobra.Command{
		Use:   "proxy [URL | -- COMMAND [ARG...]]",
		Short: "Relay between Cline and a server, and fix what Cline refuses",
		Long: `Speak stdio to Cline, and stdio, SSE or streamable HTTP to a server.

The proxy resolves ${secret:NAME} and ${env:NAME}, moves stray stdout to stderr,
merges pages of tools, resources and prompts, and bridges a server that speaks
only the 2026-07-28 protocol. It starts a server again after a crash. All else
passes through untouched.

To have Cline start a server this way, use: clinectl mcp wrap NAME`,
		Example: `  clinectl mcp proxy -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp proxy --deny-tool 'delete_*' --rate 5/s -- node server.js
  clinectl mcp proxy --header 'X-Key: ${secret:docs}' https://example.com/mcp`,
		RunE: func(c *cobra.Command, args []string) error { return a.runProxy(c, args, &flags) },
	}
	flags.register(c)
	c.Flags().Lookup("transport").Usage += " (default: sse if the URL ends in /sse)"
	return []*cobra.Command{c, routeCommand(a)}
}

func (a *app) runProxy(c *cobra.Command, target []string, flags *proxyFlags) error {
	a.json = false // stdout carries MCP alone
	change, err := flags.change(a.env)
	if err != nil {
		return err
	}
	var spec wrap.Spec
	if len(target) == 0 {
		description, described := a.env.Lookup(wrap.Variable)
		if !described {
			return diag.Usage("a URL or a command is missing: %s", c.UseLine())
		}
		if spec, err = wrap.Decode(description); err != nil {
			return err
		}
		spec = live.OwnEntry(a.env, spec)
	}
	flags.launch.Target = target
	if _, err := flags.launch.ApplyTo(&spec.Server); err != nil {
		return err
	}
	if err := servers.CheckHeaders(spec.Server); err != nil {
		return err
	}
	change(&spec.Options)
	proxy.PrepareProcess()
	streams := proxy.Streams{In: a.In, Out: a.Out.W, Err: a.Err.W}
	if standIn, err := wrap.OwnStandIn(a.env.Lookup); err == nil && len(target) == 0 {
		return route.ServeGlobal(c.Context(), a.env, standIn, spec, streams)
	}
	return proxy.Run(c.Context(), a.env, spec, streams)
}
