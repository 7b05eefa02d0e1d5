package proxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/redact"
	"clinectl/platform"
)

const (
	// notifyWait bounds a notification, which holds up the messages behind it.
	notifyWait = 10 * time.Second
	// renewWait bounds the handshake of a new session.
	renewWait = 30 * time.Second
	// checkWait bounds the ping that goes before a tool call.
	checkWait = 5 * time.Second
	// goodbyeWait bounds what is left to send at the end.
	goodbyeWait = time.Second
)

// errExpired means that the server says it does not know the session.
var errExpired = errors.New("the server no longer knows the session")

// transport is one of the two ways to speak MCP over HTTP.
type transport interface {
	// post sends a message in the current session, or a new one. For a request it returns when that
	// is answered.
	post(ctx context.Context, m message) error
	end(ctx context.Context)
}

// remoteLink is a server at a URL. Requests run at once; all else keeps its order.
type remoteLink struct {
	transport
	httpServer
	stop  context.CancelFunc
	queue chan message // an empty message marks the end
	sent  chan struct{}

	mu      sync.Mutex
	running map[string]*context.CancelFunc
}

func dialServer(
	env platform.Env, server config.Server, tokens mcp.Login, events linkEvents,
) (serverLink, error) {
	masks := events.masks
	server.Name = "server"
	// Its message would show a part of a secret that breaks the URL's form.
	if config.ValidateURL(server.URL) != nil {
		return nil, diag.Refuse("%q is not a valid http or https URL", redact.URL(masks.stored(server.URL))).
			WithHint("check the URL, and the secrets and variables in it")
	}
	if err := server.Validate(); err != nil {
		return nil, diag.Refuse("%s", masks.text(err.Error())).WithHint(verifyHint)
	}
	ctx, stop := context.WithCancel(context.Background())
	client := mcp.Remote{URL: server.URL, Headers: server.Headers, Login: tokens}.Client(env)
	l := &remoteLink{
		httpServer: httpServer{
			ctx:     ctx,
			url:     server.URL,
			client:  client,
			deliver: events.deliver,
			masks:   masks,
		},
		stop:    stop,
		queue:   make(chan message, sendQueue),
		sent:    make(chan struct{}),
		running: map[string]*context.CancelFunc{},
	}
	if server.Type == config.SSE {
		l.transport = &sseTransport{httpServer: l.httpServer}
	} else {
		l.transport = &streamable{httpServer: l.httpServer, stateless: statelessHeaders{stderr: events.stderr}}
	}
	go l.dispatch()
	return l, nil
}

func (l *remoteLink) send(m message) {
	if m.isReply() { // the server may hold back its reply to initialize until it has this
		go l.notify(m)
		return
	}
	select {
	case l.queue <- m:
	case <-l.ctx.Done():
	}
}

func (l *remoteLink) dispatch() {
	defer close(l.sent)
	for {
		var m message
		select {
		case m = <-l.queue:
		case <-l.ctx.Done():
		}
		switch {
		case m.raw == "":
			return
		case m.method == methodInitialize && m.isRequest():
			l.track(m)()
		case m.isRequest():
			go l.track(m)()
		case m.method == methodCancelled:
			// First, or a call that is still unsent could follow its cancellation.
			l.abort(idKey(m.param("requestId")))
			l.notify(m)
		default:
			l.notify(m)
		}
	}
}

// track returns what runs a request. From now on a cancellation can end it.
func (l *remoteLink) track(request message) (run func()) {
	ctx, cancel := context.WithCancel(l.ctx)
	key := idKey(request.id)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running[key] = &cancel
	return func() {
		l.request(ctx, request)
		cancel()
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.running[key] == &cancel { // once it is answered, its id may be used again
			delete(l.running, key)
		}
	}
}

func (l *remoteLink) abort(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel := l.running[key]; cancel != nil {
		(*cancel)()
	}
}

func (l *remoteLink) request(ctx context.Context, m message) {
	err := l.post(ctx, m)
	switch {
	case !errors.Is(err, errExpired):
	case m.method == methodCallTool: // a gateway or a redirect can answer 404 after the tool has run
		err = errors.New("the session expired during this call, which is not sent again; " +
			"the next call opens a new session")
	default:
		err = l.post(ctx, m)
	}
	if err != nil && ctx.Err() == nil {
		l.deliver(newFailure(m.id, l.masked(err)))
	}
}

// masked returns an error of the same kind, with no credential in its text.
func (l *remoteLink) masked(err error) error {
	masked := diag.Fail("%s", l.masks.text(err.Error())).WithHint("%s", l.masks.text(diag.HintOf(err)))
	if coded, ok := errors.AsType[codedError](err); ok {
		return codedError{masked, coded.code}
	}
	return masked
}

func (*remoteLink) processCount() int { return 0 }

func (l *remoteLink) notify(m message) {
	ctx, cancel := context.WithTimeout(l.ctx, notifyWait)
	defer cancel()
	_ = l.post(ctx, m) // no one waits for it, and the next request meets the same fault
}

func (l *remoteLink) close(ctx context.Context) {
	goodbye, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeWait)
	defer cancel()
	select {
	case l.queue <- message{}:
	default:
	}
	select {
	case <-l.sent:
	case <-ctx.Done():
	case <-time.After(goodbyeWait / 2):
	}
	l.stop()
	l.end(goodbye)
	l.client.CloseIdleConnections()
}

// renewal returns initialize under an id that cannot be mistaken for one of Cline's.
func renewal(initialize message) message {
	return initialize.with("id", fmt.Sprint(firstSessionID))
}

func initializedNotice() message { return newMessage(methodInitialized, "{}") }
