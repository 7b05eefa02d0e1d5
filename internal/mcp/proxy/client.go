package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

const lengthHeader = "Content-Length:"

// readClient takes Cline's messages until its stdin ends.
func (r *relay) readClient(in io.Reader) error {
	lines := mcp.NewLineReader(in, pipeBuffer)
	noID := gjson.Parse("null")
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, mcp.ErrTooLarge):
			id := gjson.GetBytes(line, "id")
			if id.Type != gjson.Number && id.Type != gjson.String {
				id = noID
			}
			r.out.write(newError(id, codeInvalidParams, err.Error()))
			continue
		case err != nil:
			return nil //nolint:nilerr // However stdin ends, Cline is gone.
		case strings.EqualFold(string(line[:min(len(line), len(lengthHeader))]), lengthHeader):
			// The CLI tries this framing after a failed start, and would wait out its timeout.
			return diag.Fail("the proxy speaks JSON lines, not Content-Length frames")
		}
		line = bom.Trim(line)
		messages := decode(line, func(message) bool { return true })
		if messages == nil && len(bytes.TrimSpace(line)) > 0 {
			r.out.write(newError(noID, codeParse, "a line on stdin is not a JSON-RPC message"))
		}
		for _, m := range messages {
			r.fromClient(m)
		}
	}
}

// clientEnd takes the messages that are meant for Cline.
type clientEnd interface{ write(message) }

// clientWriter writes whole lines to Cline.
type clientWriter struct {
	mu     sync.Mutex
	out    *bufio.Writer
	broken func()
}

func (w *clientWriter) write(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if writeLine(w.out, m) != nil {
		w.broken()
	}
}

func writeLine(out *bufio.Writer, m message) error {
	// The writer keeps its first error for Flush.
	_, _ = out.WriteString(m.raw)
	_ = out.WriteByte('\n')
	return out.Flush()
}
