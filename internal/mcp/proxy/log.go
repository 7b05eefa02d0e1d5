package proxy

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// outcome is how a call ended, as the log names it.
type outcome string

const (
	outcomeOK        outcome = "ok"
	outcomeToolError outcome = "tool-error" // a result with isError
	outcomeError     outcome = "error"
	outcomeDenied    outcome = "denied"
	outcomeBusy      outcome = "busy"
	outcomeCancelled outcome = "cancelled"
)

type ending struct {
	outcome outcome
	size    int // of the reply, before any cut
	cut     bool
}

const logVersion = 1

// logLine is a stored format.
type logLine struct {
	Version     int       `json:"version"`
	Time        time.Time `json:"time"`
	Method      string    `json:"method"`
	Tool        string    `json:"tool,omitempty"`
	DurationMS  float64   `json:"durationMs"`
	RequestSize int       `json:"requestSize"`
	Size        int       `json:"size"`
	Outcome     outcome   `json:"outcome"`
	Cut         bool      `json:"cut,omitempty"`
}

// callLog appends a line for each call. A nil one does nothing.
type callLog struct {
	file   *os.File
	stderr io.Writer
	warned sync.Once
}

// openLog opens the log at path, if there is one.
// With onlyCheck it fails as it would otherwise, but writes nothing.
func openLog(path string, onlyCheck bool, stderr io.Writer) (log *callLog, err error) {
	switch {
	case path == "":
	case onlyCheck:
		err = store.CheckAppend(path)
	default:
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // opening the file says what is wrong
		log = &callLog{stderr: stderr}
		log.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, diag.Fail("cannot open the log %s: %w", path, platform.Cause(err)).
			WithHint("give --log a file that you can write")
	}
	return log, nil
}

func (l *callLog) add(c *call, masks masks, end ending) {
	if l == nil {
		return
	}
	// One write for each line, so that the proxies of several windows can share a file.
	err := json.NewEncoder(l.file).Encode(logLine{
		Version:     logVersion,
		Time:        c.started.UTC().Truncate(time.Millisecond),
		Method:      c.request.method,
		Tool:        masks.stored(c.tool),
		DurationMS:  float64(time.Since(c.started).Microseconds()) / 1000,
		RequestSize: len(c.request.raw),
		Size:        end.size,
		Outcome:     end.outcome,
		Cut:         end.cut,
	})
	if err != nil {
		l.warned.Do(func() {
			fmt.Fprintf(l.stderr, "clinectl proxy: calls go on, but the log misses them: %v\n", err)
		})
	}
}

func (l *callLog) close() {
	if l != nil {
		_ = l.file.Close()
	}
}
