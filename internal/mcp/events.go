package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"clinectl/internal/bom"
)

// EventStream reads server-sent events. It outlives a connection, so that the next can resume.
type EventStream struct {
	LastID string
	Retry  time.Duration // the pause that the server asks for before a reconnection
}

// Read hands each event to take, until that returns false or the stream ends. An event without a
// name is a "message".
func (s *EventStream) Read(body io.Reader, take func(name string, data []byte) bool) error {
	const buffer = 4 << 10 // small, since each running call has one
	lines := NewLineReader(body, buffer)
	var (
		name string
		data []byte
	)
	for id := s.LastID; ; {
		line, err := lines.Next()
		if err != nil {
			return err
		}
		if len(line) == 0 {
			s.LastID = id
			if len(data) > 1 && !take(cmp.Or(name, "message"), data[:len(data)-1]) {
				return nil
			}
			name = ""
			data = nil
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(bom.Trim(field)) {
		case "event":
			name = string(value)
		case "data":
			data = append(append(data, value...), '\n')
			if len(data) > lines.limit {
				return ErrTooLarge
			}
		case "id":
			id = string(value)
		case "retry":
			if milliseconds, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.Retry = time.Duration(milliseconds) * time.Millisecond
			}
		}
	}
}

// Follow hands take the messages that answer a request, until it returns false. If the stream ends
// first and the server numbered its events, resume opens the rest of it, or returns nil. The
// request itself is never repeated: the error is then io.EOF.
func Follow(
	ctx context.Context, body io.ReadCloser,
	take func(message []byte) bool, resume func(lastID string) io.ReadCloser,
) error {
	const maxFruitless = 3
	events := EventStream{Retry: time.Second}
	for fruitless := 0; body != nil; body = resume(events.LastID) {
		before := events.LastID
		err := events.Read(body, func(name string, data []byte) bool {
			return name != "message" || take(data)
		})
		if err == nil {
			Drain(body)
		}
		_ = body.Close()
		if err == nil || errors.Is(err, ErrTooLarge) {
			return err
		}
		fruitless++
		if events.LastID != before {
			fruitless = 0
		}
		if events.LastID == "" || fruitless >= maxFruitless || !Pause(ctx, events.Retry) {
			break
		}
	}
	return io.EOF
}

// Drain reads to the end of a stream that should be at its end, which lets its connection be used
// again.
func Drain(body io.ReadCloser) {
	defer time.AfterFunc(time.Second, func() { _ = body.Close() }).Stop()
	_, _ = io.Copy(io.Discard, body)
}
