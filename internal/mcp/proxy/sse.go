package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"clinectl/internal/mcp"
)

// sseTransport is the older HTTP transport: all that the server says comes on one stream, which is
// the session.
type sseTransport struct {
	httpServer

	connecting sync.Mutex // one handshake at a time

	mu         sync.Mutex
	initialize message // Cline's, to open the next session with
	session    *sseSession
}

type sseSession struct {
	endpoint string // where to post
	close    context.CancelFunc
	ended    chan struct{}
	cause    error // why it ended

	mu      sync.Mutex
	waiting map[string]func(reply message)
}

func (t *sseTransport) post(ctx context.Context, m message) error {
	t.mu.Lock()
	session := t.session
	t.mu.Unlock()
	if m.isRequest() {
		var err error
		if session, err = t.current(m); err != nil {
			return err
		}
	}
	if session == nil {
		return errExpired
	}
	return t.exchange(ctx, session, m, t.deliver)
}

// current returns the session for a request, and opens one if the last has ended.
func (t *sseTransport) current(request message) (*sseSession, error) {
	t.connecting.Lock()
	defer t.connecting.Unlock()
	t.mu.Lock()
	session := t.session
	initialize := t.initialize
	if request.method == methodInitialize {
		t.initialize = request
		initialize = message{}
	}
	t.mu.Unlock()
	if session != nil && !session.hasEnded() {
		return session, nil
	}
	session, err := t.connect()
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.session = session
	t.mu.Unlock()
	if initialize.raw == "" {
		return session, nil
	}
	ctx, cancel := context.WithTimeout(t.ctx, renewWait)
	defer cancel()
	if err = t.exchange(ctx, session, renewal(initialize), func(message) {}); err == nil {
		err = t.exchange(ctx, session, initializedNotice(), nil)
	}
	if err != nil {
		session.end()
		return nil, fmt.Errorf("the session ended, and a new one could not be opened: %w", err)
	}
	return session, nil
}

func (s *sseSession) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func (s *sseSession) end() {
	s.close()
	<-s.ended
}

// connect opens the stream, and waits for the server to say where to post.
func (t *sseTransport) connect() (*sseSession, error) {
	ctx, cancel := context.WithCancel(t.ctx)
	defer time.AfterFunc(renewWait, cancel).Stop()
	session := &sseSession{close: cancel, ended: make(chan struct{}), waiting: map[string]func(message){}}
	endpoints := make(chan string, 1)
	go func() {
		defer close(session.ended)
		defer cancel()
		session.cause = t.stream(ctx, session, endpoints)
	}()
	select {
	case session.endpoint = <-endpoints:
		return session, nil
	case <-session.ended:
		return nil, session.cause
	}
}

// stream reads a session's events, and returns why they ended.
func (t *sseTransport) stream(ctx context.Context, session *sseSession, endpoints chan<- string) error {
	response, err := t.do(ctx, http.MethodGet, t.url, "", http.Header{"Accept": {"text/event-stream"}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !isSuccess(response) {
		return t.refusal(response, readRefusal(response))
	}
	cause := errors.New("the server did not open an SSE session; " +
		"if it speaks streamable HTTP, use --transport http")
	err = new(mcp.EventStream).Read(response.Body, func(name string, data []byte) bool {
		if name != "endpoint" || endpoints == nil {
			for _, m := range eventMessages(name, data) {
				session.route(m, t.deliver)
			}
			return true
		}
		endpoint, ok := sameOrigin(response.Request.URL, string(data))
		if !ok {
			cause = errors.New("the server wants messages posted to another origin, which Cline refuses too")
			return false
		}
		cause = errors.New("the server's stream ended before it had answered; " +
			"the request is not sent again, since it may have taken effect")
		endpoints <- endpoint
		endpoints = nil
		return true
	})
	if errors.Is(err, mcp.ErrTooLarge) {
		return err
	}
	return cause
}

func sameOrigin(base *url.URL, reference string) (string, bool) {
	target, err := base.Parse(strings.TrimSpace(reference))
	if err != nil || mcp.Origin(target) != mcp.Origin(base) {
		return "", false
	}
	return target.String(), true
}

// route hands a reply to the exchange that waits for it, and anything else to deliver.
func (s *sseSession) route(m message, deliver func(message)) {
	if m.isReply() {
		if take := s.expect(idKey(m.id), nil); take != nil {
			deliver = take
		}
	}
	deliver(m)
}

// expect sets what takes the reply with this key, or with nil removes it. It returns what was set
// before.
func (s *sseSession) expect(key string, take func(message)) func(message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.waiting[key]
	delete(s.waiting, key)
	if take != nil {
		s.waiting[key] = take
	}
	return before
}

// exchange posts m and, for a request, waits until take has had the reply.
func (t *sseTransport) exchange(
	ctx context.Context, session *sseSession, m message, take func(message),
) error {
	if !m.isRequest() {
		return t.submit(ctx, session, m)
	}
	key := idKey(m.id)
	answered := make(chan struct{})
	session.expect(key, func(reply message) {
		close(answered)
		take(reply)
	})
	err := t.submit(ctx, session, m)
	if err == nil {
		select {
		case <-answered:
		case <-ctx.Done():
			err = ctx.Err()
		case <-session.ended:
			err = session.cause
		}
	}
	select {
	case <-answered:
		return nil
	default:
		session.expect(key, nil)
		return err
	}
}

func (t *sseTransport) submit(ctx context.Context, session *sseSession, m message) error {
	response, err := t.do(ctx, http.MethodPost, session.endpoint, m.raw, http.Header{})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		session.end()
		return errExpired
	case !isSuccess(response):
		return t.refusal(response, readRefusal(response))
	}
	mcp.Drain(response.Body)
	return nil
}

// end has nothing to do: the session went with its stream.
func (*sseTransport) end(context.Context) {}
