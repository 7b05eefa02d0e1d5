package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"clinectl/internal/diag"
)

// LineReader reads lines of any length up to the limit of a message, and keeps no memory from a
// long one.
type LineReader struct {
	in       *bufio.Reader
	limit    int
	skipping bool // the rest of a line that was over the limit
}

// NewLineReader returns a reader whose buffer has this size. Lines may be longer.
func NewLineReader(in io.Reader, bufferSize int) *LineReader {
	return &LineReader{in: bufio.NewReaderSize(in, bufferSize), limit: diag.MaxMessageSize}
}

// Read returns the bytes that follow the last line, such as a body that it announced.
func (r *LineReader) Read(buffer []byte) (int, error) { return r.in.Read(buffer) }

// Next returns a line without its end, valid until the next call. As soon as a line passes the
// limit, it returns the start of it with ErrTooLarge, and will skip the rest.
func (r *LineReader) Next() ([]byte, error) {
	var parts [][]byte
	size := 0
	for {
		part, err := r.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if r.skipping {
			r.skipping = more
			if err != nil && !more {
				return nil, err
			}
			continue
		}
		part = bytes.TrimSuffix(part, []byte("\n"))
		size += len(part)
		switch {
		case size > r.limit:
			r.skipping = more
			return append(parts, part)[0], ErrTooLarge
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
