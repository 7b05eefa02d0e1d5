package cmd

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clinectl/config"
	"clinectl/internal/diag"
)

// launchFlags say how to start or dial a server. add, set and verify share them.
type launchFlags struct {
	transport    string
	env, headers []string
	cwd          string
	timeout      *float64 // nil when the flag is not given
}

func (f *launchFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.transport, "transport", "", "`KIND` of connection: stdio, sse or http (default: found out)")
	flags.StringArrayVarP(&f.env, "env", "e", nil, "set an environment variable, as `NAME=value`")
	flags.StringArrayVar(&f.headers, "header", nil, "send an HTTP header, as `'Name: value'`")
	flags.StringVar(&f.cwd, "cwd", "", "start the command in `DIR`")
	flags.Func("timeout", "`SECONDS` that Cline waits for the server (default 60)", func(text string) error {
		seconds, err := config.ParseTimeout(text)
		f.timeout = &seconds
		return err
	})
	completeFlag(c, "transport", func() []string { return []string{"stdio", "sse", "http"} })
}

// applyTo changes what the flags and target name. Target is a URL, a command with its arguments, or
// empty. A new URL without --transport gets a guess, which guessed reports.
func (f launchFlags) applyTo(server *config.Server, target []string) (guessed bool, err error) {
	transport, known := config.ParseTransport(strings.TrimSpace(f.transport))
	if f.transport != "" && !known {
		return false, diag.Usage("unknown transport %q: the transports are stdio, sse and http", f.transport)
	}
	headers := f.headers
	switch {
	case len(target) == 0:
	case config.IsHTTP(strings.TrimSpace(target[0])) || known && transport != config.Stdio:
		more, err := headersAfterURL(target[1:])
		if err != nil {
			return false, err
		}
		headers, guessed = append(headers, more...), !known
		server.SetURL(strings.TrimSpace(target[0]))
	default:
		server.SetCommand(target[0], target[1:])
	}
	if known && server.Type != "" && (transport == config.Stdio) != (server.Type == config.Stdio) {
		return false, diag.Usage("stdio goes with a command, and sse and http with a URL")
	}
	if known {
		server.Type = transport
	}
	if f.cwd != "" {
		server.Cwd = f.cwd
	}
	if f.timeout != nil {
		server.Timeout = *f.timeout
	}
	return guessed, setPairs(server, f.env, headers)
}

func setPairs(server *config.Server, env, headers []string) error {
	for _, pair := range env {
		name, value, err := config.ParseEnv(pair)
		if err != nil {
			return diag.Usage("--env: %w", err)
		}
		server.SetEnv(name, value)
	}
	for _, line := range headers {
		name, value, err := config.ParseHeader(line)
		if err != nil {
			return diag.Usage("--header: %w", err)
		}
		server.SetHeader(name, value)
	}
	return nil
}

// headersAfterURL reads the --header flags that `cline mcp install` also takes after "--".
func headersAfterURL(args []string) ([]string, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	headers := flags.StringArray("header", nil, "")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 {
		return nil, diag.Usage("a URL takes no arguments after it")
	}
	return *headers, nil
}
