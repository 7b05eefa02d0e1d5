package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp"
)

// The protocol says 404 for an unknown session, but many servers say 400 with words like these.
var unknownSession = lazy.Pattern(`(?i)(no valid|invalid|unknown|expired) session.?id|server not initialized`)

// streamable is the streamable HTTP transport. The SDK's would drop fields and round ids.
type streamable struct {
	httpServer
	stateless statelessHeaders

	renewing sync.Mutex // one handshake at a time

	mu         sync.Mutex
	initialize message // Cline's, to open the next session with
	session    mcp.Session
	expired    bool
	pings      int
	stopStream context.CancelFunc
}

func (t *streamable) post(ctx context.Context, m message) error {
	if m.method == methodInitialize {
		return t.open(ctx, m, t.deliver)
	}
	if m.method == methodCancelled && t.stateless.inUse() { // there, closing the request cancels it
		return nil
	}
	if m.method == methodCallTool {
		t.checkSession(ctx)
	}
	current, err := t.current(m.isRequest())
	if err != nil {
		return err
	}
	err = t.exchange(ctx, &current, m, t.deliver)
	if errors.Is(err, errExpired) {
		t.expire(current)
	} else if m.method == methodInitialized {
		t.startStream(current)
	}
	return err
}

// checkSession lets a ping find out that the session has expired, because a tool call gets no
// second try.
func (t *streamable) checkSession(ctx context.Context) {
	t.mu.Lock()
	current := t.session
	expired := t.expired
	t.pings++
	id := firstPingID + t.pings%idsPerLayer
	t.mu.Unlock()
	if current.ID == "" || expired {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	ping := newMessage(methodPing, "{}").with("id", strconv.Itoa(id))
	err := t.exchange(ctx, &current, ping, func(m message) {
		if !m.isReply() {
			t.deliver(m)
		}
	})
	if errors.Is(err, errExpired) { // any other fault is left for the call to meet
		t.expire(current)
	}
}

// expire has the next request replace a session, unless another has done so.
func (t *streamable) expire(s mcp.Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expired = t.expired || t.session == s
}

// open starts a session, and has it in place before take gets the reply.
func (t *streamable) open(ctx context.Context, initialize message, take func(message)) error {
	var opened mcp.Session
	return t.exchange(ctx, &opened, initialize, func(m message) {
		t.mu.Lock()
		if !m.failed() {
			// Also for a request that the server makes before it replies.
			opened.Version = cmp.Or(m.result.Get("protocolVersion").Str, opened.Version)
			t.initialize = initialize
			t.session = opened
		}
		t.mu.Unlock()
		take(m)
	})
}

// current returns the session. For a request, it first replaces one that has expired.
func (t *streamable) current(forRequest bool) (mcp.Session, error) {
	if forRequest {
		t.renewing.Lock()
		defer t.renewing.Unlock()
	}
	t.mu.Lock()
	current := t.session
	expired := t.expired
	initialize := t.initialize
	t.mu.Unlock()
	if !expired || !forRequest {
		return current, nil
	}
	ctx, cancel := context.WithTimeout(t.ctx, renewWait)
	defer cancel()
	var reply message
	err := t.open(ctx, renewal(initialize), func(m message) {
		reply = m
		if !m.isReply() {
			t.deliver(m)
		}
	})
	if err == nil && reply.failed() {
		err = errors.New(reply.failure.Get("message").Str)
	}
	if err != nil {
		return mcp.Session{}, fmt.Errorf("the session expired, and a new one could not be opened: %w", err)
	}
	t.mu.Lock()
	current = t.session
	t.expired = false
	t.mu.Unlock()
	// The request that follows meets the same fault.
	_ = t.exchange(ctx, &current, initializedNotice(), t.deliver)
	t.startStream(current)
	return current, nil
}

// exchange posts m and hands take what comes back. The reply to initialize fills in the session's id.
func (t *streamable) exchange(
	ctx context.Context, s *mcp.Session, m message, take func(message),
) error {
	header := s.Header(mcp.JSON + ", " + mcp.Events)
	t.stateless.add(header, m)
	response, err := t.do(ctx, http.MethodPost, t.url, m.raw, header)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if m.method == methodInitialize {
		s.ID = response.Header.Get(mcp.SessionHeader)
	}
	answered := false
	pass := func(messages []message) bool {
		for _, got := range messages {
			if got.answers(m) {
				answered = true
				got = t.stateless.learn(m, got)
			}
			take(got)
		}
		return !answered
	}
	switch {
	case !isSuccess(response):
		inSession := header.Get(mcp.SessionHeader) != "" && t.otherOrigin(response) == ""
		return t.refused(response, m, inSession, take)
	case !m.isRequest():
		return nil
	case mcp.MediaType(response) == mcp.Events:
		return t.follow(ctx, *s, response.Body, pass)
	}
	switch body, err := mcp.ReadJSON(response.Body); {
	case errors.Is(err, mcp.ErrTooLarge):
		return err
	case err != nil:
		return fmt.Errorf("the connection broke before the server had answered: %w", err)
	case pass(decode(body, message.isProtocol)):
		const problem = "the server answered HTTP %s with no MCP reply in it; check the URL and " +
			"the transport"
		return diag.Fail(problem, response.Status).WithHint(verifyHint)
	}
	return nil
}

// refused passes on the server's own error if the body has one for this request.
func (t *streamable) refused(
	response *http.Response, m message, inSession bool, take func(message),
) error {
	body := readRefusal(response)
	status := response.StatusCode
	replies := decode(body, func(got message) bool { return got.failed() && got.answers(m) })
	sessionIsUnknown := status == http.StatusNotFound ||
		status == http.StatusBadRequest && unknownSession().Match(body)
	switch {
	case inSession && sessionIsUnknown:
		return errExpired
	case replies != nil:
		take(replies[0])
		return nil
	}
	return t.refusal(response, body)
}

func (t *streamable) end(ctx context.Context) {
	current, _ := t.current(false)
	if current.ID == "" {
		return
	}
	if response, err := t.do(ctx, http.MethodDelete, t.url, "", current.Header(mcp.JSON)); err == nil {
		_ = response.Body.Close()
	}
}
