package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
)

// output reads a server's pipe. A daemon that left the server's tree can hold the pipe open for
// ever, so once the server is gone the pipe counts as ended after a short silence, or after more
// than it can hold.
type output struct {
	file *os.File
	gone atomic.Bool
	late int // bytes read since the server went
}

const (
	silence  = 200 * time.Millisecond
	pipeSize = 1 << 20 // the most that Linux lets a pipe hold by default
)

func (o *output) writerGone() {
	o.gone.Store(true)
	// Windows pipes have no deadline, and need none: nothing leaves a job object.
	_ = o.file.SetReadDeadline(time.Now().Add(silence))
}

func (o *output) Read(buffer []byte) (int, error) {
	gone := o.gone.Load()
	if gone {
		if o.late > pipeSize {
			return 0, io.EOF
		}
		o.writerGone()
	}
	n, err := o.file.Read(buffer)
	if gone {
		// Each read counts for at least this much, so that a trickle ends too.
		const leastCost = 64 << 10
		o.late += max(n, min(len(buffer), leastCost))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

const tailSize = 8 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	if extra := len(t.data) - tailSize; extra > 0 {
		t.data = t.data[:copy(t.data, t.data[extra:])]
		t.cut = true
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Half a line may hold half a credential, which no mask would know.
	if !t.cut {
		return string(t.data)
	}
	if _, whole, _ := bytes.Cut(t.data, []byte{'\n'}); len(bytes.TrimSpace(whole)) > 0 {
		return string(whole)
	}
	// Of one endless line, so may the first word.
	return string(bytes.TrimLeftFunc(t.data, func(r rune) bool { return !unicode.IsSpace(r) }))
}
