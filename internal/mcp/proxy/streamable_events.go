package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// follow reads a request's events until pass has had the reply. A stream that ends early is resumed
// if the server numbered its events; the request itself is not repeated.
func (t *streamable) follow(ctx context.Context, s session, body io.ReadCloser, pass func([]message) bool) error {
	const maxFruitless = 3
	events := eventStream{retry: time.Second}
	for fruitless := 0; ; {
		before := events.lastID
		err := events.read(body, func(name string, data []byte) bool { return pass(eventMessages(name, data)) })
		if err == nil {
			drain(body)
		}
		_ = body.Close()
		if fruitless++; events.lastID != before {
			fruitless = 0
		}
		if err == nil || errors.Is(err, errTooLarge) {
			return err
		}
		if events.lastID != "" && fruitless < maxFruitless && pause(ctx, events.retry) {
			if body, _ = t.get(ctx, s, events.lastID); body != nil {
				continue
			}
		}
		return errors.New("the connection broke before the server had answered; the request is not sent again, since it may have taken effect")
	}
}

// drain reads to the end of a stream that should be at its end, which lets its connection be used again.
func drain(body io.ReadCloser) {
	timer := time.AfterFunc(time.Second, func() { _ = body.Close() })
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, body)
}

// get opens an event stream. Without one, it reports whether a later try could do better.
func (t *streamable) get(ctx context.Context, s session, lastID string) (body io.ReadCloser, tryAgain bool) {
	header := s.header("text/event-stream")
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	response, err := t.do(ctx, http.MethodGet, t.url, "", header)
	if err != nil {
		return nil, true
	}
	if isSuccess(response) && isEventStream(response) {
		return response.Body, true
	}
	_ = response.Body.Close()
	status := response.StatusCode
	return nil, status > http.StatusNotImplemented || status == http.StatusConflict || status == http.StatusTooManyRequests
}

// startStream keeps open the stream on which the server speaks unasked, in place of the last session's.
func (t *streamable) startStream(s session) {
	ctx, cancel := context.WithCancel(t.ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopStream != nil {
		t.stopStream()
	}
	t.stopStream = cancel
	go t.listen(ctx, s)
}

func (t *streamable) listen(ctx context.Context, s session) {
	const shortest, longest = 100 * time.Millisecond, time.Minute
	events := eventStream{retry: time.Second}
	for wait := events.retry; ; {
		body, tryAgain := t.get(ctx, s, events.lastID)
		wait = min(2*wait, longest)
		if body != nil {
			_ = events.read(body, func(name string, data []byte) bool { // however it ends, it is opened again
				for _, m := range eventMessages(name, data) {
					t.deliver(m)
				}
				return true
			})
			_ = body.Close()
			wait = max(events.retry, shortest)
		}
		if !tryAgain || !pause(ctx, wait) {
			return
		}
	}
}
