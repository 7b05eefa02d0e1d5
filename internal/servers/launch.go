package servers

import (
	"io"
	"strings"

	"github.com/spf13/pflag"

	"clinectl/config"
	"clinectl/internal/diag"
)

// Launch is what a command line says of how to start or dial a server. What it leaves empty stays as it is.
type Launch struct {
	Target       []string // a URL, or a command with its arguments
	Transport    string
	Env, Headers []string // as NAME=value and as "Name: value"
	Cwd          string
	Timeout      *float64
}

// HasOptions reports whether anything but the target is given.
func (l Launch) HasOptions() bool {
	return l.Transport != "" || len(l.Env)+len(l.Headers) > 0 || l.Cwd != "" || l.Timeout != nil
}

// ApplyTo changes what l names. A new URL without a transport gets a guess, which guessed reports.
func (l Launch) ApplyTo(server *config.Server) (guessed bool, err error) {
	transport, known := config.ParseTransport(strings.TrimSpace(l.Transport))
	if l.Transport != "" && !known {
		return false, diag.Usage("unknown transport %q: the transports are stdio, sse and http", l.Transport)
	}
	headers := l.Headers
	switch {
	case len(l.Target) == 0:
	case config.IsHTTP(strings.TrimSpace(l.Target[0])) || known && transport != config.Stdio:
		more, err := headersAfterURL(l.Target[1:])
		if err != nil {
			return false, err
		}
		headers = append(headers, more...)
		guessed = !known
		server.SetURL(strings.TrimSpace(l.Target[0]))
	default:
		server.SetCommand(l.Target[0], l.Target[1:])
	}
	if known && server.Type != "" && (transport == config.Stdio) != (server.Type == config.Stdio) {
		return false, diag.Usage("stdio goes with a command, and sse and http with a URL")
	}
	if known {
		server.Type = transport
	}
	if l.Cwd != "" {
		server.Cwd = l.Cwd
	}
	if l.Timeout != nil {
		server.Timeout = *l.Timeout
	}
	return guessed, setPairs(server, l.Env, headers)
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

// CheckHeaders refuses headers for a server that is a command.
func CheckHeaders(server config.Server) error {
	if server.Type == config.Stdio && len(server.Headers) > 0 {
		return diag.Usage("headers go with a URL, not with a command")
	}
	return nil
}
