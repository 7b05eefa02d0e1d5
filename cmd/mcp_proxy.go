package cmd

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/route"
	"clinectl/platform"
)

func proxyCommands(a *app) []*cobra.Command {
	var flags proxyFlags
	c := &cobra.Command{
		Use:   "proxy [URL | -- COMMAND [ARG...]]",
		Short: "Stand between Cline and a server, and mend what Cline cannot take",
		Long: `Speak stdio to Cline, and stdio, SSE or streamable HTTP to a server.

The proxy resolves ${secret:NAME} and ${env:NAME}, moves stray stdout to stderr,
merges pages of tools, resources and prompts, and bridges a server that speaks
only the 2026-07-28 protocol. All else passes through untouched.

To have Cline start a server this way, use: clinectl mcp wrap NAME`,
		Example: `  clinectl mcp proxy -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp proxy --deny-tool 'delete_*' --rate 5/s -- node server.js
  clinectl mcp proxy --header 'X-Key: ${secret:docs}' https://example.com/mcp`,
		RunE: func(c *cobra.Command, args []string) error { return a.runProxy(c, args, &flags) },
	}
	flags.register(c)
	c.Flags().Lookup("transport").Usage = "`KIND` of connection to a URL: sse or http (default: sse if the URL ends in /sse)"
	return []*cobra.Command{c, routeCommand(a)}
}

// proxyFlags are shared by proxy and wrap.
type proxyFlags struct {
	launch  servers.Launch
	options wrap.Options
	given   *pflag.FlagSet
}

func (f *proxyFlags) register(c *cobra.Command) {
	flags := c.Flags()
	f.given = flags
	flags.StringVar(&f.launch.Transport, "transport", "", "`KIND` of connection to a URL: sse or http")
	flags.StringArrayVar(&f.launch.Headers, "header", nil, "send an HTTP header, as `'Name: value'`")
	flags.StringArrayVar(&f.options.AllowTools, "allow-tool", nil, "offer only the tools that match `GLOB`; may be repeated")
	flags.StringArrayVar(&f.options.DenyTools, "deny-tool", nil,
		"hide the tools that match `GLOB`, and refuse calls to them; may be repeated")
	flags.BoolVar(&f.options.OnDemand, "on-demand", false, "answer from the remembered tools, and start the server at its first call")
	const idleUsage = "stop a server that is unused for `DURATION`, such as 5m, or never (default with --on-demand: 10m)"
	flags.Func("idle", idleUsage, func(text string) (err error) {
		f.options.Idle, err = wrap.ParseIdle(text)
		return err
	})
	flags.StringVar((*string)(&f.options.Tools), "tools", "", "`FORM` in which the model gets the tools: full, trim, brief or index")
	flags.StringArrayVar(&f.options.KeepTools, "keep-tool", nil,
		"keep the tools that match `GLOB` whole among brief or indexed ones; may be repeated")
	flags.BoolVar(&f.options.ReadOnly, "read-only", false,
		"offer only the tools that the server marks as read-only, and refuse calls to others")
	completeFlag(c, "tools", wrap.Forms)
	flags.Func("rate", "start at most `N/s` tool calls (or N/m, N/h), and queue the rest", func(text string) (err error) {
		f.options.Rate, err = wrap.ParseRate(text)
		return err
	})
	flags.Func("max-concurrent", "run at most `N` tool calls at once, and queue the rest", func(text string) error {
		count, err := strconv.Atoi(text)
		if f.options.MaxConcurrent = count; err != nil || count < 0 {
			return errors.New("it is a whole number of calls, such as 4")
		}
		return nil
	})
	flags.Func("max-result", "cut a result that is over `SIZE`, such as 4kB, and keep the whole in a file", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size > math.MaxInt32 {
			return errors.New("it is a size under 2GiB, such as 20kB or 1MiB")
		}
		f.options.MaxResult = int(size)
		return nil
	})
	flags.StringVar(&f.options.Log, "log", "", "append a JSON line for each call to `FILE`, without arguments or results")
	completeFlag(c, "transport", func() []string { return []string{"sse", "http"} })
}

// change returns what sets the options that were given, and keeps the others. An empty or zero value lifts one.
func (f *proxyFlags) change(env platform.Env) (func(*wrap.Options), error) {
	given := f.options
	isEmpty := func(glob string) bool { return glob == "" }
	given.AllowTools, given.DenyTools = slices.DeleteFunc(given.AllowTools, isEmpty), slices.DeleteFunc(given.DenyTools, isEmpty)
	given.KeepTools, given.Tools = slices.DeleteFunc(given.KeepTools, isEmpty), wrap.Form(strings.ToLower(string(given.Tools)))
	if given.Log != "" {
		given.Log = env.Abs(given.Log)
	}
	if err := given.Validate(); err != nil {
		return nil, diag.Usage("%w", err)
	}
	return func(options *wrap.Options) {
		f.given.Visit(func(flag *pflag.Flag) {
			switch flag.Name {
			case "allow-tool":
				options.AllowTools = given.AllowTools
			case "deny-tool":
				options.DenyTools = given.DenyTools
			case "keep-tool":
				options.KeepTools = given.KeepTools
			case "tools":
				options.Tools = given.Tools
			case "read-only":
				options.ReadOnly = given.ReadOnly
			case "on-demand":
				options.OnDemand = given.OnDemand
			case "idle":
				options.Idle = given.Idle
			case "lock-tools":
				options.LockTools = given.LockTools
			case "rate":
				options.Rate = given.Rate
			case "max-concurrent":
				options.MaxConcurrent = given.MaxConcurrent
			case "max-result":
				options.MaxResult = given.MaxResult
			case "log":
				options.Log = given.Log
			}
		})
	}, nil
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
