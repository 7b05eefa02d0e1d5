package proxy

import (
	"bytes"
	"io"
	"strconv"
	"time"
)

// eventStream reads server-sent events. It outlives a connection, so that the next can resume.
type eventStream struct {
	lastID string
	retry  time.Duration // the pause that the server asks for before a reconnection
}

// read hands each event to take, until that returns false or the stream ends.
func (s *eventStream) read(body io.Reader, take func(name string, data []byte) bool) error {
	const buffer = 4 << 10 // small, since each running call has one
	lines := newLineReader(body, buffer)
	var (
		name string
		data []byte
	)
	for id := s.lastID; ; {
		line, err := lines.next()
		if err != nil {
			return err
		}
		if len(line) == 0 {
			if s.lastID = id; len(data) > 1 && !take(name, data[:len(data)-1]) {
				return nil
			}
			name, data = "", nil
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(bytes.TrimPrefix(field, []byte("\ufeff"))) {
		case "event":
			name = string(value)
		case "data":
			if data = append(append(data, value...), '\n'); len(data) > lines.limit {
				return errTooLarge
			}
		case "id":
			id = string(value)
		case "retry":
			if milliseconds, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.retry = time.Duration(milliseconds) * time.Millisecond
			}
		}
	}
}

// eventMessages returns the messages in an event.
func eventMessages(name string, data []byte) []message {
	if name != "" && name != "message" {
		return nil
	}
	return decode(data, message.isProtocol)
}
