// Package proxy relays MCP between Cline, on stdio, and a server on any transport.
//
// A message passes through four layers. The relay applies the options and merges pages. The
// supervisor starts, restarts and stops the server. The bridge translates for a server that lacks
// the initialize handshake. Last comes the transport: a process's pipes, or HTTP.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

const (
	// answerWait is how long calls may still be answered after Cline has closed stdin. The
	// extensions send a signal after as long.
	answerWait = 2 * time.Second
	// firstRequestWait is how long a proxy without a server stays, to give Cline the reason as a
	// reply.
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

// Run relays until Cline closes stdin or ctx ends, or until the server fails before Cline has
// greeted it. Then nothing that it started is left.
func Run(ctx context.Context, env platform.Env, spec wrap.Spec, streams Streams) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &clientWriter{out: bufio.NewWriterSize(streams.Out, pipeBuffer), broken: stop}
	r := newRelay(optionsFor(env, spec), out)
	r.configure(env, spec)
	defer r.results.close()

	gaveUp := make(chan error, 1)
	server, err := r.supervise(ctx, env, spec, streams)
	defer r.log.close()
	server.quit = func(result error) { gaveUp <- result }
	switch {
	case err != nil:
		server.refuse(err, err)
	case !server.answersFromMemory:
		server.startNow()
	}

	err = r.serve(ctx, streams.In, gaveUp)
	r.finish(ctx)
	select {
	case death := <-gaveUp: // it came at the same moment as another reason to end
		return cmp.Or(death, err)
	default:
		return err
	}
}

func optionsFor(env platform.Env, spec wrap.Spec) wrap.Options {
	options := spec.Options.Effective()
	if env.Get(mcp.TrialVariable) == mcp.WholeTools {
		options.Tools = wrap.Full
	}
	return options
}

// supervise gives the relay its server, which is not started yet. The supervisor is usable even
// beside an error, so that Cline can be told of that.
func (r *relay) supervise(
	ctx context.Context, env platform.Env, spec wrap.Spec, streams Streams,
) (*supervisor, error) {
	isTrial := env.Get(mcp.TrialVariable) != ""
	home := cmp.Or(spec.Home, env.Get(mcp.TrialHomeVariable), env.StateDir())
	place := remembered.Of(home, spec.Identity())
	stderr := streams.Err
	if spec.Saved && !isTrial {
		stderr = io.MultiWriter(place.StderrWriter(), stderr)
	}
	r.planMemory(env, place, streams.Remember)

	s := newSupervisor(ctx, r)
	r.server = s
	// A failure must be told before Cline stops waiting.
	s.startLimit = host.Timeout(spec.Server.Timeout) * 9 / 10
	s.open = func(events linkEvents) (serverLink, error) {
		events.stderr = stderr
		server, err := r.open(ctx, env, spec, events)
		if err != nil && r.options.OnDemand { // otherwise the proxy ends, and says why
			fmt.Fprintln(stderr, ownPrefix+withHint(err))
		}
		return server, err
	}
	if !isTrial {
		s.restarts = true
		s.idle = newIdlePolicy(env, spec.Server, r.options)
		s.answersFromMemory = r.options.OnDemand && r.memory.recall(remembered.ConditionsNow(ctx, env, spec))
	}

	var err error
	r.log, err = openLog(r.options.Log, r.wholeTools, stderr)
	if r.limiter != nil {
		go r.runQueue(ctx)
	}
	return s, err
}

// planMemory decides what is kept on disk of the server's answers.
func (r *relay) planMemory(env platform.Env, place remembered.Server, always bool) {
	trial := env.Get(mcp.TrialVariable)
	remembers := always || r.options.OnDemand
	if trial != "" {
		remembers = env.Get(mcp.TrialHomeVariable) != ""
	}
	if !remembers {
		return
	}
	r.memory.place = &place
	if !r.options.OnDemand {
		return
	}
	for _, method := range mcp.ListMethods {
		// Every client asks for the tools, apart from clinectl when it makes a single call.
		if isOptionalList(method) || trial == mcp.AsOffered {
			r.memory.unasked = append(r.memory.unasked, method)
		}
	}
}

// serve takes Cline's messages until there is a reason to end.
func (r *relay) serve(ctx context.Context, in io.Reader, gaveUp <-chan error) error {
	clientDone := make(chan error, 1)
	go func() { clientDone <- r.readClient(in) }()

	select {
	case <-ctx.Done():
		return nil
	case err := <-clientDone:
		select {
		case <-r.idle():
		case <-ctx.Done():
		case <-time.After(answerWait):
		}
		return err
	case err := <-gaveUp:
		select {
		case <-r.asked:
		case <-clientDone:
		case <-ctx.Done():
		case <-time.After(firstRequestWait):
		}
		select {
		case <-r.idle():
		case <-time.After(firstRequestWait):
		}
		return err
	}
}

// finish ends the server, and fails the calls that are left.
func (r *relay) finish(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.server.close(ctx)
		r.refuseAll("the proxy was stopped before the server answered")
	}()
	select {
	case <-done:
	case <-time.After(stopWait):
	}
	r.masks.Load().keeper.Wait() // a refresh token that was spent must have its successor stored
}
