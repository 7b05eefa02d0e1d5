package remembered

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"clinectl/platform"
)

// A server's stderr is kept in two files of about maxStderr each: when the newer is full, it
// replaces the older.
const (
	maxStderr     = 64 << 10
	maxStderrLine = 2000
)

// Line is a line of a server's stderr.
type Line struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// StderrWriter returns a writer that keeps the newest of the whole lines that it gets, already
// masked. It never fails.
func (s Server) StderrWriter() io.Writer { return &stderrWriter{Server: s} }

type stderrWriter struct {
	Server
	mu sync.Mutex
}

func (w *stderrWriter) Write(data []byte) (int, error) {
	var text []byte
	now := time.Now().UTC().Format(time.RFC3339Nano)
	for line := range strings.Lines(string(data[max(len(data)-maxStderr/4, 0):])) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			text = fmt.Appendf(text, "%s %.*s\n", now, maxStderrLine, line)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	path := w.path(".log")
	if info, err := os.Stat(path); err != nil {
		_ = os.MkdirAll(w.dir, 0o700)
		w.dropOldest()
	} else if info.Size() > maxStderr {
		_ = os.Rename(path, w.path(".old.log"))
	}
	// Opened for each write, so that the proxies of several windows can share and replace it.
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(text)
		_ = file.Close()
	}
	return len(data), nil
}

// Stderr returns the lines that are kept, oldest first.
func (s Server) Stderr() (lines []Line) {
	for _, extension := range []string{".old.log", ".log"} {
		data, _ := platform.ReadFile(s.path(extension))
		for line := range strings.Lines(string(data)) {
			stamp, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
				lines = append(lines, Line{Time: at, Text: text})
			}
		}
	}
	return lines
}
