package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
)

// normalise turns a server as it was typed, listed or imported into one that works wherever Cline starts it.
func (m Manager) normalise(server config.Server) (config.Server, error) {
	// The CLI never starts this bridge, but dials its URL; writing that makes every host agree.
	if url, bridged := host.RemoteProxyURL(server.Command, server.Args, server.Env); bridged {
		server.SetURL(url)
		server.Type = config.StreamableHTTP
	}
	rebound, err := wrap.Rebind(m.Env, server)
	if err != nil {
		return server, err
	}
	err = RecordFolder(m.Env, &rebound)
	return rebound, err
}

// PrepareOptions say what Prepare may do beyond normalising.
type PrepareOptions struct {
	PinPath bool // record the command's path without asking
	Guessed bool // the transport comes from the URL alone
}

// Prepare makes a server that the person describes now fit to be put in the request.
func (m Manager) Prepare(ctx context.Context, request Request, server config.Server, opts PrepareOptions) (config.Server, error) {
	server, err := m.offerFix(ctx, server)
	if err == nil {
		server, err = m.normalise(server)
	}
	if err == nil && !opts.PinPath && request.Scope != Project {
		opts.PinPath, err = m.offerPinPath(ctx, server)
	}
	if err != nil {
		return server, err
	}
	if opts.PinPath {
		probe.PinPath(m.Env, &server)
	}
	if opts.Guessed && !request.NoVerify && server.Type != config.Stdio && server.Validate() == nil {
		server.Type, err = m.detectTransport(ctx, request, server)
	}
	return server, err
}

// offerFix offers the repairs that lint would make, such as npx -y before a package, or -i for a container.
func (m Manager) offerFix(ctx context.Context, server config.Server) (config.Server, error) {
	options := config.LintOptions{Proxied: wrap.Needed(m.Env, server)}
	if !m.Yes && !m.Prompter.CanAsk() || server.Type != config.Stdio {
		return server, nil
	}
	fixed := config.Fixed(server, options)
	if fixed.Target() == server.Target() {
		return server, nil
	}
	staysUnfixed := func(f diag.Finding) bool { return f.EntryFix != diag.FixFields }
	m.Prompter.Report(slices.DeleteFunc(config.Warnings(server, options), staysUnfixed))
	if m.Yes {
		m.say("It is saved as: %s", fixed.Masked().Target())
		return fixed, nil
	}
	agreed, err := m.Prompter.Confirm(ctx, "Start it with "+fixed.Masked().Target()+"?", true)
	if !agreed {
		return server, err
	}
	return fixed, err
}

// offerPinPath asks whether to record a command that only a version manager provides.
func (m Manager) offerPinPath(ctx context.Context, server config.Server) (bool, error) {
	if !m.Prompter.CanAsk() {
		return false, nil
	}
	program, managed := probe.Managed(m.Env, server)
	if !managed {
		return false, nil
	}
	m.say("%s comes from %s, so an editor started from the desktop may not find it.", server.Command, program.Manager)
	return m.Prompter.Confirm(ctx, fmt.Sprintf("Record %s and the PATH that it needs?", m.Env.Short(program.Path)), true)
}

func (m Manager) detectTransport(ctx context.Context, request Request, server config.Server) (config.Transport, error) {
	defer m.Prompter.Progress("Contacting " + server.MapText(request.Hidden.Text).Masked().URL)()
	server = m.withUnsavedOwner(ctx, request, server)
	env, server := wrap.WithUnsavedSecrets(m.Env, server, request.Secrets.Values)
	return probe.DetectTransport(ctx, env, server)
}
