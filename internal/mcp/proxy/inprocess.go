package proxy

import (
	"cmp"
	"context"
	"io"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Client describes the Cline on whose behalf an InProcess proxy talks to its server.
type Client struct {
	Hello  string // the params of initialize
	Stderr io.Writer
	Notify func(method, params string) // gets the server's notifications; may be nil
}

// InProcess is a proxy that takes its requests from Go code, where Run reads them from stdin.
// It starts its server for the first request that needs it.
type InProcess struct {
	relay    *relay
	client   Client
	requests ownRequests
	life     context.Context
	endLife  context.CancelFunc
}

// ReplyError is a JSON-RPC error, as its sender wrote it.
type ReplyError string

func (e ReplyError) Error() string { return gjson.Get(string(e), "message").Str }

// Open returns a proxy for a server. The caller must close it.
func Open(env platform.Env, spec wrap.Spec, client Client) *InProcess {
	p := &InProcess{client: client, requests: ownRequests{first: 1}}
	p.life, p.endLife = context.WithCancel(context.Background())
	p.relay = newRelay(optionsFor(env, spec), p)
	p.relay.configure(env, spec)
	p.relay.clientName.Store(gjson.Get(client.Hello, "clientInfo.name").Str)

	server, err := p.relay.supervise(p.life, env, spec, Streams{Err: client.Stderr, Remember: true})
	server.session = sessionSetup{initialize: newMessage(methodInitialize, client.Hello), established: true}
	server.quit = func(error) {} // each request has the reason as its reply
	if err != nil {
		server.refuse(err, err)
	}
	return p
}

// Request returns the result of a request. If ctx ends first, the request is cancelled.
func (p *InProcess) Request(ctx context.Context, method, params string) (gjson.Result, error) {
	replies := make(chan message, 1)
	request := newMessage(method, cmp.Or(params, "{}"))
	request = p.requests.prepare(request, func(reply message) { replies <- reply })
	p.relay.fromClient(request)

	select {
	case reply := <-replies:
		if reply.failed() {
			return gjson.Result{}, ReplyError(reply.failure.Raw)
		}
		return reply.result, nil
	case <-ctx.Done():
		p.requests.forget(idKey(request.id))
		p.relay.fromClient(newCancellation(request.id.Raw))
		return gjson.Result{}, context.Cause(ctx)
	}
}

// write takes what the relay would send to Cline.
func (p *InProcess) write(m message) {
	switch {
	case m.isReply():
		p.requests.claim(m)
	case m.isRequest() && m.method == methodPing:
		go p.relay.fromClient(newResult(m.id, "{}"))
	case m.isRequest(): // Cline declares no capability that a server could use.
		go p.relay.fromClient(newError(m.id, codeNoMethod, "Cline does not support "+m.method))
	case p.client.Notify != nil:
		p.client.Notify(m.method, cmp.Or(m.params.Raw, "{}"))
	}
}

// Close returns when the server has ended. Requests that still wait fail.
func (p *InProcess) Close() {
	p.relay.finish(p.life)
	p.endLife()
	p.relay.log.close()
	p.relay.results.close()
}
