package proxy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
)

var errTooLarge = fmt.Errorf("a message is over the limit of %d MiB", diag.MaxMessageSize>>20)

// lineReader reads lines of any length up to a limit, and keeps no memory from a long one.
type lineReader struct {
	in       *bufio.Reader
	limit    int
	skipping bool // the rest of a line that was over the limit
}

func newLineReader(in io.Reader, bufferSize int) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(in, bufferSize), limit: diag.MaxMessageSize}
}

// next returns a line without its end, valid until the next call. As soon as a line passes the
// limit, it returns the start of it with errTooLarge, and will skip the rest.
func (r *lineReader) next() ([]byte, error) {
	var parts [][]byte
	size := 0
	for {
		part, err := r.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if r.skipping {
			if r.skipping = more; err != nil && !more {
				return nil, err
			}
			continue
		}
		part = bytes.TrimSuffix(part, []byte("\n"))
		switch size += len(part); {
		case size > r.limit:
			r.skipping = more
			return append(parts, part)[0], errTooLarge
		case more:
			parts = append(parts, bytes.Clone(part))
			continue
		case err != nil && size == 0:
			return nil, err
		case parts != nil:
			part = bytes.Join(append(parts, part), nil)
		}
		return bytes.TrimSuffix(part, []byte("\r")), nil
	}
}

// decode returns the messages in one JSON text, which may be a batch, if keep accepts them all.
func decode(text []byte, keep func(message) bool) []message {
	text = bytes.TrimSpace(text)
	// Unlike gjson's, this check does not recurse, so no nesting can exhaust the stack.
	if !json.Valid(text) {
		return nil
	}
	if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
		var oneLine bytes.Buffer
		_ = json.Compact(&oneLine, text) // it is valid
		text = oneLine.Bytes()
	}
	var messages []message
	for _, item := range gjson.Parse(string(text)).Array() {
		m := parse(item.Raw)
		if !item.IsObject() || !keep(m) {
			return nil
		}
		messages = append(messages, m)
	}
	return messages
}

// sift splits a line of a server's stdout into its messages and the stray text before them,
// such as a banner that had no final newline.
func sift(line []byte) (stray []byte, messages []message) {
	if messages = decode(line, message.isProtocol); messages != nil {
		return nil, messages
	}
	for {
		start := lastObject(line)
		// Without "jsonrpc", the end of a log line is not taken for a message.
		found := decode(line[start:], func(m message) bool { return m.versioned && m.isProtocol() })
		if found == nil {
			slices.Reverse(messages)
			return line, messages
		}
		line, messages = line[:start], append(messages, found...)
	}
}

// lastObject returns where the JSON object that ends the line starts, or the line's length.
// It reads backwards, because what comes before may hold any brackets and quotes.
func lastObject(line []byte) int {
	text := bytes.TrimRight(line, " \t\r")
	if !bytes.HasSuffix(text, []byte("}")) {
		return len(line)
	}
	depth, inString := 0, false
	for i, c := range slices.Backward(text) {
		switch {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(text[:i], `\`)); !inString || backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(line)
}
