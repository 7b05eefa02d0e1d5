package servers

import (
	"io"
	"strings"

	"github.com/spf13/pflag"

	"clinectl/config"
	"clinectl/internal/diag"
)

// ServerFlags say how to start or dial a server. What they leave empty stays as it is.
type ServerFlags struct {
	Target       []string // a URL, or a command with its arguments
	Transport    string
	Env, Headers []string // as NAME=value and as "Name: value"
	Cwd          string
	Timeout      *float64
}

// HasOptions reports whether anything but the target is given.
func (f ServerFlags) HasOptions() bool {
	return f.Transport != "" || len(f.Env)+len(f.Headers) > 0 || f.Cwd != "" || f.Timeout != nil
}

// ApplyTo changes what the flags name. A new URL without a transport gets a guess, which guessed reports.
func (f ServerFlags) ApplyTo(server *config.Server) (guessed bool, err error) {
	transport, known := config.ParseTransport(strings.TrimSpace(f.Transport))
	if f.Transport != "" && !known {
		return false, diag.Usage("unknown transport %q: the transports are stdio, sse and http", f.Transport)
	}
	headers := f.Headers
	switch {
	case len(f.Target) == 0:
	case config.IsHTTP(strings.TrimSpace(f.Target[0])) || known && transport != config.Stdio:
		more, err := headersAfterURL(f.Target[1:])
		if err != nil {
			return false, err
		}
		headers = append(headers, more...)
		guessed = !known
		server.SetURL(strings.TrimSpace(f.Target[0]))
	default:
		server.SetCommand(f.Target[0], f.Target[1:])
	}
	if known && server.Type != "" && (transport == config.Stdio) != (server.Type == config.Stdio) {
		return false, diag.Usage("stdio goes with a command, and sse and http with a URL")
	}
	if known {
		server.Type = transport
	}
	if f.Cwd != "" {
		server.Cwd = f.Cwd
	}
	if f.Timeout != nil {
		server.Timeout = *f.Timeout
	}
	return guessed, setPairs(server, f.Env, headers)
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
