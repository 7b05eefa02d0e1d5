package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/proc"
	"clinectl/platform"
)

var (
	errNoCommand = errors.New("command not found")
	errNoFolder  = errors.New("folder not found")
	errStray     = errors.New("text on stdout")
	errFlood     = errors.New("text without end on stdout")
	errGlued     = errors.New("text on stdout in front of an answer")
	errFramed    = errors.New("an answer with a Content-Length header")
	errClosed    = errors.New("the server closed its stdout")
)

type (
	startError struct{ error }
	exitError  struct{ proc.Exit }
)

func (e exitError) Error() string { return e.String() }

// linger is how long to wait for a better explanation of something that looks final.
const linger = time.Second

type stdioLink struct {
	process *proc.Process
	endLife context.CancelFunc
	seen    *observation
	lines   chan []byte // closed at the end of stdout, once readErr is set
	readErr error
	closed  chan struct{}
}

func startStdio(ctx context.Context, seen *observation) (link, error) {
	inside := seen.environment()
	if info, err := os.Stat(inside.Dir); err != nil || !info.IsDir() {
		return nil, errNoFolder
	}
	path, found := inside.LookPath(seen.Command, inside.Get("PATH"), "")
	if !found {
		return nil, errNoCommand
	}
	if wrap.IsWrapped(seen.Server) {
		trial := mcp.WholeTools
		if seen.lenient {
			trial = mcp.AsOffered
		}
		inside.Vars = append(inside.Vars, mcp.TrialVariable+"="+trial)
	}
	if ctx.Err() != nil {
		return nil, withCause(ctx, ctx.Err())
	}
	life, endLife := seen.afterRefresh(ctx)
	process, err := proc.Start(life, proc.Spec{Path: path, Args: seen.Args, Env: inside.Vars, Dir: inside.Dir})
	if err != nil {
		endLife()
		return nil, withCause(ctx, startError{platform.Cause(err)})
	}
	l := &stdioLink{
		process: process,
		endLife: endLife,
		seen:    seen,
		lines:   make(chan []byte),
		closed:  make(chan struct{}),
	}
	go l.read(seen.framed)
	return l, nil
}

func (l *stdioLink) stderr() string { return l.process.Stderr() }

func (l *stdioLink) close() {
	close(l.closed)
	l.endLife()
	l.process.Stop()
}

func (l *stdioLink) send(ctx context.Context, message []byte) error {
	if l.seen.framed {
		message = fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(message), message)
	} else {
		message = append(message, '\n')
	}
	// Closing the pipe frees a write to a server that does not read.
	defer context.AfterFunc(ctx, func() { _ = l.process.Stdin.Close() })()
	// If the write fails the server has gone or soon will, and receive says how.
	_, _ = l.process.Stdin.Write(message)
	return ctx.Err()
}

// strayText is what receive has met on stdout that is not JSON.
type strayText struct {
	lines int
	size  int
	// swallowed fires when an answer that was glued to such text has not come again by itself.
	swallowed <-chan time.Time
}

// receive returns the next line of JSON, and notes the first that is not.
func (l *stdioLink) receive(ctx context.Context) ([]byte, error) {
	var stray strayText
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-stray.swallowed:
			return nil, errGlued
		case line, open := <-l.lines:
			if !open {
				return nil, l.whyEnded(ctx)
			}
			// The CLI reads the id of whatever parses, and so fails on null alone.
			if json.Valid(line) && string(line) != "null" {
				return line, nil
			}
			if err := l.noteStray(ctx, &stray, line); err != nil {
				return nil, err
			}
		}
	}
}

// noteStray takes a line that is not JSON, and returns an error if it ends the run.
func (l *stdioLink) noteStray(ctx context.Context, stray *strayText, line []byte) error {
	const mostLines = 1 << 20
	const linesSearchedForPort = 100
	if _, isHeader := contentLength(line); isHeader {
		return errFramed
	}
	stray.lines++
	stray.size += len(line)
	if stray.lines > mostLines || stray.size > diag.MaxMessageSize {
		return errFlood
	}
	seen := l.seen
	text, glued := cutAnswer(line)
	if glued && stray.swallowed == nil {
		// It may be a log of the answer, which then follows.
		stray.swallowed = time.After(linger)
		seen.glued = text
	}
	seen.stray = cmp.Or(seen.stray, text)
	if stray.lines <= linesSearchedForPort && seen.announced == "" && announcedListener(text) != "" {
		seen.announced = text
	}
	// Whether a server that announces a port speaks on stdio too is worth the wait.
	if seen.cliAlone() && stray.swallowed == nil && seen.announced == "" {
		return l.whyStray(ctx)
	}
	return nil
}

// whyStray prefers an exit: text on stdout is then the server's usage or its last words.
func (l *stdioLink) whyStray(ctx context.Context) error {
	select {
	case <-l.process.Done():
		return exitError{l.process.Exit()}
	case <-time.After(linger / 4):
	case <-ctx.Done():
	}
	return errStray
}

func (l *stdioLink) whyEnded(ctx context.Context) error {
	if errors.Is(l.readErr, errTooLarge) {
		return errTooLarge
	}
	select {
	case <-l.process.Done():
		return exitError{l.process.Exit()}
	case <-time.After(linger):
	case <-ctx.Done():
	}
	return errClosed
}

// cutAnswer returns the start of a stray line, less an answer that follows it with no line end
// between.
func cutAnswer(line []byte) (text string, glued bool) {
	const kept = 4 << 10
	start := bytes.Index(line[1:], []byte(`{"`)) + 1
	if start > 0 && isAnswer(line[start:]) {
		line = line[:start]
		glued = true
	}
	return string(line[:min(len(line), kept)]), glued
}

func isAnswer(text []byte) bool {
	return json.Valid(text) &&
		gjson.GetBytes(text, "jsonrpc").Exists() &&
		!gjson.GetBytes(text, "method").Exists()
}

func (l *stdioLink) read(framed bool) {
	defer close(l.lines)
	reader := mcp.NewLineReader(l.process.Stdout, 64<<10)
	for l.readErr == nil {
		var line []byte
		line, l.readErr = readMessage(reader, framed)
		if len(line) == 0 {
			continue
		}
		select {
		case l.lines <- line:
		case <-l.closed:
			return
		}
	}
}

// readMessage returns a line without the space around it, or if framed the body that a header line
// announces.
func readMessage(reader *mcp.LineReader, framed bool) ([]byte, error) {
	line, err := readLine(reader)
	size, isHeader := contentLength(line)
	if !framed || !isHeader {
		return line, err
	}
	if size > diag.MaxMessageSize {
		return nil, errTooLarge
	}
	for len(line) > 0 && err == nil {
		line, err = readLine(reader)
	}
	return io.ReadAll(io.LimitReader(reader, size))
}

func readLine(reader *mcp.LineReader) ([]byte, error) {
	line, err := reader.Next()
	if err != nil {
		return nil, err
	}
	return bytes.Clone(bytes.TrimFunc(line, isSpace)), nil
}

func isSpace(r rune) bool { return host.Trim(string(r)) == "" }

func contentLength(line []byte) (size int64, isHeader bool) {
	const name = "content-length:"
	const longest = 40
	if len(line) > longest {
		return 0, false
	}
	value, found := strings.CutPrefix(strings.ToLower(string(line)), name)
	size, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
	return size, found && err == nil
}
