package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/wrap"
)

// normalise turns a server as it was typed, listed or imported into one that works wherever Cline starts it.
func (r Road) normalise(server config.Server) (config.Server, error) {
	// The CLI never starts this bridge, but dials its URL; writing that makes every host agree.
	if url, bridged := host.RemoteProxyURL(server.Command, server.Args, server.Env); bridged {
		server.SetURL(url)
		server.Type = config.StreamableHTTP
	}
	rebound, err := wrap.Rebind(r.Env, server)
	if err != nil {
		return server, err
	}
	err = RecordFolder(r.Env, &rebound)
	return rebound, err
}

// PrepareOptions say what Prepare may do beyond normalising.
type PrepareOptions struct {
	PinPath bool // record the command's path without asking
	Guessed bool // the transport comes from the URL alone
}

// Prepare makes a server that the person describes now fit to be put in the request.
func (r Road) Prepare(ctx context.Context, request Request, server config.Server, opts PrepareOptions) (config.Server, error) {
	server, err := r.offerMend(ctx, server)
	if err == nil {
		server, err = r.normalise(server)
	}
	if err == nil && !opts.PinPath && request.Scope != Project {
		opts.PinPath, err = r.offerPinPath(ctx, server)
	}
	if err != nil {
		return server, err
	}
	if opts.PinPath {
		probe.PinPath(r.Env, &server)
	}
	if opts.Guessed && !request.NoVerify && server.Type != config.Stdio && server.Validate() == nil {
		server.Type, err = r.detectTransport(ctx, request, server)
	}
	return server, err
}

// offerMend offers the repairs that lint would make, such as npx -y before a package, or -i for a container.
func (r Road) offerMend(ctx context.Context, server config.Server) (config.Server, error) {
	options := config.LintOptions{Proxied: wrap.Needed(r.Env, server)}
	if !r.Yes && !r.Person.CanAsk() || server.Type != config.Stdio {
		return server, nil
	}
	mended := config.Mend(server, options)
	if mended.Target() == server.Target() {
		return server, nil
	}
	r.Person.Report(slices.DeleteFunc(config.Warnings(server, options), func(f diag.Finding) bool { return f.Cure != diag.CureMend }))
	if r.Yes {
		r.say("It is saved as: %s", mended.Masked().Target())
		return mended, nil
	}
	agreed, err := r.Person.Confirm(ctx, "Start it with "+mended.Masked().Target()+"?", true)
	if !agreed {
		return server, err
	}
	return mended, err
}

// offerPinPath asks whether to record a command that only a version manager provides.
func (r Road) offerPinPath(ctx context.Context, server config.Server) (bool, error) {
	if !r.Person.CanAsk() {
		return false, nil
	}
	program, managed := probe.Managed(r.Env, server)
	if !managed {
		return false, nil
	}
	r.say("%s comes from %s, so an editor started from the desktop may not find it.", server.Command, program.Manager)
	return r.Person.Confirm(ctx, fmt.Sprintf("Record %s and the PATH that it needs?", r.Env.Short(program.Path)), true)
}

func (r Road) detectTransport(ctx context.Context, request Request, server config.Server) (config.Transport, error) {
	defer r.Person.Progress("Contacting " + server.MapText(request.Hidden.Text).Masked().URL)()
	env, server := wrap.Lend(r.Env, server, request.Secrets.Values)
	return probe.DetectTransport(ctx, env, server)
}
