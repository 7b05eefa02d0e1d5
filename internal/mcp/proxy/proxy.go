// Package proxy relays MCP between Cline, on stdio, and a server on any transport.
//
// A message passes through layers. The relay applies the options and merges pages, a late link holds the start back
// until it is needed, the bridge translates for a server that lacks the initialize handshake, and a link is the transport.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

const (
	// answerWait is how long calls may still be answered after Cline closed stdin. The extensions send a signal after as long.
	answerWait = 2 * time.Second
	// firstRequestWait is how long a proxy without a server stays, to give Cline the reason as a reply.
	firstRequestWait = 500 * time.Millisecond
	// stopWait bounds the end, should Cline have stopped reading.
	stopWait = 2 * time.Second

	pipeBuffer = 64 << 10
	sendQueue  = 1024 // messages on their way to a server that is slow to read
)

// Streams are the proxy's end of Cline's pipes.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Remember keeps the server's lists up to date on disk, even if it does not start on demand.
	Remember bool
}

// link is the way to a server. A request that it cannot get answered comes back as an error reply.
type link interface {
	send(message)
	// close ends the server or the session. Unless ctx has ended, a server may first finish by itself.
	close(ctx context.Context)
}

// linkEvents is where a link takes what comes from its server.
type linkEvents struct {
	stderr   io.Writer
	masks    masks
	deliver  func(message)
	tooLarge func(id gjson.Result)
	// ended gets what to tell waiting calls, and an error unless a started server ended well or was asked to.
	ended func(reason string, err error)
}

// Run relays until Cline closes stdin, ctx ends or the server dies. Then nothing that it started is left.
func Run(ctx context.Context, env platform.Env, spec wrap.Spec, streams Streams) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	options, trial := spec.Options.Effective(), env.Get(mcp.TrialVariable)
	if trial == mcp.WholeTools {
		options.Tools = wrap.Full
	}
	r := newRelay(options, streams.Out, stop)
	r.approved, r.wholeTools = spec.Server.AutoApprove, trial == mcp.WholeTools
	if place := remembered.Of(spec.StateDir(env), spec.Identity()); trial == "" {
		if spec.Saved {
			streams.Err = io.MultiWriter(place.StderrWriter(), streams.Err)
		}
		if options.OnDemand || streams.Remember {
			r.memory.place = &place
			r.memory.answers, _ = place.Load()
		}
	}
	ended := make(chan error, 1)
	if err := r.connect(ctx, env, spec, streams.Err, ended); err != nil {
		r.refuseAll(withHint(err))
		ended <- err
	}
	defer r.log.close()
	clientDone := make(chan error, 1)
	go func() { clientDone <- r.readClient(streams.In) }()

	var err error
	select {
	case <-ctx.Done():
	case err = <-clientDone:
		select {
		case <-r.idle():
		case <-ctx.Done():
		case <-time.After(answerWait):
		}
	case err = <-ended:
		select {
		case <-r.asked:
		case <-clientDone:
		case <-ctx.Done():
		case <-time.After(firstRequestWait):
		}
	}
	r.finish(ctx)
	select {
	case death := <-ended: // it came at the same moment as another reason to end
		return cmp.Or(death, err)
	default:
		return err
	}
}

// connect starts or dials the server, now or on demand. When a started one ends, ended gets why.
func (r *relay) connect(ctx context.Context, env platform.Env, spec wrap.Spec, stderr io.Writer, ended chan<- error) (err error) {
	if r.log, err = openLog(r.options.Log, r.wholeTools, stderr); err != nil {
		return err
	}
	open := func(ended func(string, error)) (link, error) {
		server, err := r.open(ctx, env, spec, linkEvents{stderr: stderr, deliver: r.fromServer, tooLarge: r.failUnreadable, ended: ended})
		if err != nil && r.options.OnDemand { // otherwise the proxy ends, and says why
			fmt.Fprintln(stderr, "clinectl proxy:", withHint(err))
		}
		return server, err
	}
	end := func(reason string, err error) {
		r.refuseAll(reason)
		ended <- err
	}
	if answers := r.memory.snapshot(); r.options.OnDemand && answers.Greeting != nil {
		// A failure must be told before Cline stops waiting.
		late := &lateLink{relay: r, open: open, ended: end, answers: answers, patience: host.Timeout(spec.Server.Timeout) * 9 / 10}
		late.life, late.stop = context.WithCancel(ctx)
		r.server = late
	} else if r.server, err = open(end); err != nil {
		return err
	}
	if r.limiter != nil {
		go r.runQueue(ctx)
	}
	return nil
}

func (r *relay) open(ctx context.Context, env platform.Env, spec wrap.Spec, events linkEvents) (link, error) {
	launch, err := wrap.Resolve(ctx, env, spec)
	if err != nil {
		return nil, err
	}
	events.masks = newMasks(launch)
	tokens := loginOf(env, spec, launch.Server.URL)
	switch tokens := tokens.(type) {
	case *login.Keeper:
		events.masks.keeper = tokens
	case mcp.FixedToken:
		events.masks.secrets = append(events.masks.secrets, string(tokens))
	}
	r.masks.Store(&events.masks)
	for _, name := range launch.Unset {
		fmt.Fprintf(events.stderr, "clinectl proxy: the variable %s is not set, so its reference stays as written\n", diag.SafeLine(name))
	}
	bridge := newBridge(events.deliver)
	if events.deliver = bridge.receive; launch.Server.Type == config.Stdio {
		bridge.link, err = startServer(env, launch, events)
	} else {
		bridge.link, err = dialServer(env, launch.Server, tokens, events)
	}
	if err != nil {
		return nil, err
	}
	return bridge, nil
}

// loginOf returns what supplies the tokens for the server at address, or nil if it has no login.
func loginOf(env platform.Env, spec wrap.Spec, address string) mcp.Login {
	switch pending, lent := wrap.Lent(env, spec.Options.Login); {
	case lent: // not stored yet, so it must not be refreshed
		grant, _ := login.Decode(pending)
		return mcp.FixedToken(grant.State.Tokens.Access)
	case spec.Options.Login != "":
		return login.NewKeeper(wrap.SecretStore(env, spec.Home), spec.Options.Login, address)
	case spec.Token != "":
		return mcp.FixedToken(spec.Token)
	}
	return nil
}

func withHint(err error) string {
	if known, ok := errors.AsType[*diag.Error](err); ok && known.Hint != "" {
		return err.Error() + "; " + known.Hint
	}
	return err.Error()
}

// finish ends the server, and fails the calls that are left.
func (r *relay) finish(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if r.server != nil {
			r.server.close(ctx)
		}
		r.refuseAll("the proxy was stopped before the server answered")
	}()
	select {
	case <-done:
	case <-time.After(stopWait):
	}
	r.masks.Load().keeper.Wait() // a refresh token that was spent must have its successor stored
}
