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
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/platform"
)

// proxyFlags are shared by proxy and wrap.
type proxyFlags struct {
	launch  servers.ServerFlags
	options wrap.Options
	given   *pflag.FlagSet
}

func (f *proxyFlags) register(c *cobra.Command) {
	f.given = c.Flags()
	f.given.StringVar(&f.launch.Transport, "transport", "", "`KIND` of connection to a URL: sse or http")
	f.given.StringArrayVar(&f.launch.Headers, "header", nil, "send an HTTP header, as `'Name: value'`")
	f.registerLifeFlags()
	f.registerToolFlags()
	f.registerCallFlags()
	completeFlag(c, "tools", wrap.Forms)
	completeFlag(c, "transport", func() []string { return []string{"sse", "http"} })
}

// registerLifeFlags adds the flags that say when the server runs.
func (f *proxyFlags) registerLifeFlags() {
	f.given.BoolVar(&f.options.OnDemand, "on-demand", false,
		"answer from the remembered tools, and start the server at its first call")
	f.given.Func("idle",
		"stop a server that is unused for `DURATION`, such as 5m, or never (default with "+
			"--on-demand: 10m)",
		f.setIdle)
}

// registerToolFlags adds the flags that say which tools the model gets, and in what form.
func (f *proxyFlags) registerToolFlags() {
	f.given.StringArrayVar(&f.options.AllowTools, "allow-tool", nil,
		"offer only the tools that match `GLOB`; may be repeated")
	f.given.StringArrayVar(&f.options.DenyTools, "deny-tool", nil,
		"hide the tools that match `GLOB`, and refuse calls to them; may be repeated")
	f.given.StringVar((*string)(&f.options.Tools), "tools", "",
		"`FORM` in which the model gets the tools: full, trim, brief or index")
	f.given.StringArrayVar(&f.options.KeepTools, "keep-tool", nil,
		"keep the tools that match `GLOB` whole among brief or indexed ones; may be repeated")
	f.given.BoolVar(&f.options.ReadOnly, "read-only", false,
		"offer only the tools that the server marks as read-only, and refuse calls to others")
}

// registerCallFlags adds the flags that limit and log calls.
func (f *proxyFlags) registerCallFlags() {
	f.given.Func("rate",
		"start at most `N/s` tool calls (or N/m, N/h), and queue the rest", f.setRate)
	f.given.Func("max-concurrent",
		"run at most `N` tool calls at once, and queue the rest", f.setMaxConcurrent)
	f.given.Func("max-result",
		"cut a result that is over `SIZE`, such as 4kB, and keep the whole in a file", f.setMaxResult)
	f.given.StringVar(&f.options.Log, "log", "",
		"append a JSON line for each call to `FILE`, without arguments or results")
}

func (f *proxyFlags) setIdle(text string) (err error) {
	f.options.Idle, err = wrap.ParseIdle(text)
	return err
}

func (f *proxyFlags) setRate(text string) (err error) {
	f.options.Rate, err = wrap.ParseRate(text)
	return err
}

func (f *proxyFlags) setMaxConcurrent(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return errors.New("it is a whole number of calls, such as 4")
	}
	f.options.MaxConcurrent = count
	return nil
}

func (f *proxyFlags) setMaxResult(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size > math.MaxInt32 {
		return errors.New("it is a size under 2GiB, such as 20kB or 1MiB")
	}
	f.options.MaxResult = int(size)
	return nil
}

// change returns what sets the options that were given, and keeps the others. An empty or zero
// value removes one.
func (f *proxyFlags) change(env platform.Env) (func(*wrap.Options), error) {
	given := f.options
	isEmpty := func(glob string) bool { return glob == "" }
	given.AllowTools = slices.DeleteFunc(given.AllowTools, isEmpty)
	given.DenyTools = slices.DeleteFunc(given.DenyTools, isEmpty)
	given.KeepTools = slices.DeleteFunc(given.KeepTools, isEmpty)
	given.Tools = wrap.Form(strings.ToLower(string(given.Tools)))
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
