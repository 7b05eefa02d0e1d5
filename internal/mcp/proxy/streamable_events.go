package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"clinectl/internal/mcp"
)

// follow reads a request's events until pass has had the reply.
func (t *streamable) follow(
	ctx context.Context, s mcp.Session, body io.ReadCloser, pass func([]message) bool,
) error {
	take := func(data []byte) bool { return pass(decode(data, message.isProtocol)) }
	err := mcp.Follow(ctx, body, take, func(lastID string) io.ReadCloser {
		rest, _ := t.get(ctx, s, lastID)
		return rest
	})
	if errors.Is(err, io.EOF) {
		return errors.New("the connection broke before the server had answered; " +
			"the request is not sent again, since it may have taken effect")
	}
	return err
}

// get opens an event stream. Without one, it reports whether a later try could do better.
func (t *streamable) get(
	ctx context.Context, s mcp.Session, lastID string,
) (body io.ReadCloser, tryAgain bool) {
	header := s.Header(mcp.Events)
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	response, err := t.do(ctx, http.MethodGet, t.url, "", header)
	if err != nil {
		return nil, true
	}
	if isSuccess(response) && mcp.MediaType(response) == mcp.Events {
		return response.Body, true
	}
	_ = response.Body.Close()
	status := response.StatusCode
	isBusy := status == http.StatusConflict || status == http.StatusTooManyRequests
	return nil, isBusy || status > http.StatusNotImplemented
}

// startStream keeps open the stream on which the server speaks unasked, in place of the last
// session's.
func (t *streamable) startStream(s mcp.Session) {
	ctx, cancel := context.WithCancel(t.ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopStream != nil {
		t.stopStream()
	}
	t.stopStream = cancel
	go t.listen(ctx, s)
}

func (t *streamable) listen(ctx context.Context, s mcp.Session) {
	const shortest = 100 * time.Millisecond
	const longest = time.Minute
	events := mcp.EventStream{Retry: time.Second}
	for wait := events.Retry; ; {
		body, tryAgain := t.get(ctx, s, events.LastID)
		wait = min(2*wait, longest)
		if body != nil {
			// However it ends, it is opened again.
			_ = events.Read(body, func(name string, data []byte) bool {
				for _, m := range eventMessages(name, data) {
					t.deliver(m)
				}
				return true
			})
			_ = body.Close()
			wait = max(events.Retry, shortest)
		}
		if !tryAgain || !mcp.Pause(ctx, wait) {
			return
		}
	}
}
