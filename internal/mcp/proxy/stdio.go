package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/proc"
	"clinectl/platform"
)

const (
	exitWait        = 500 * time.Millisecond // for a server to end by itself, once one of its pipes is closed
	lastStderrLines = 10
)

// stdioLink is a server that the proxy started.
type stdioLink struct {
	linkEvents
	process *proc.Process
	queue   chan message // an empty message marks the end
	written chan struct{}
	read    chan struct{}
	closing atomic.Bool
}

func startServer(env platform.Env, launch wrap.Resolved, events linkEvents) (serverLink, error) {
	server := launch.Server
	failed := func(format string, args ...any) *diag.Error {
		return diag.Fail("%s", events.masks.text(fmt.Sprintf(format, args...)))
	}
	if server.Cwd != "" && !isFolder(server.Cwd) {
		return nil, failed("the server's working folder %s does not exist", server.Cwd).
			WithHint("change it with: clinectl mcp set NAME --cwd DIR")
	}
	env.Vars = launch.Environ
	path, found := env.LookPath(server.Command, env.Get("PATH"), server.Cwd)
	if !found {
		return nil, failed("the command %q was not found, or cannot be run", server.Command).
			WithHint("install it, or give its full path")
	}
	stderr := &maskingWriter{out: events.stderr, masks: events.masks}
	program := proc.Spec{Path: path, Args: server.Args, Env: launch.Environ, Dir: server.Cwd, Stderr: stderr}
	process, err := proc.Start(context.Background(), program)
	if err != nil {
		return nil, failed("cannot start %s: %v", path, platform.Cause(err)).WithHint(verifyHint)
	}
	s := &stdioLink{
		linkEvents: events,
		process:    process,
		queue:      make(chan message, sendQueue),
		written:    make(chan struct{}),
		read:       make(chan struct{}),
	}
	go s.write()
	go s.readUntilExit(stderr)
	return s, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (s *stdioLink) readUntilExit(stderr *maskingWriter) {
	defer close(s.read)
	s.readStdout()
	s.process.Finish(context.Background(), exitWait)
	s.process.Stop() // it has ended, but its pipe is still open
	stderr.flush()
	s.ended(s.exit())
}

// send only queues, so that a server which does not read cannot hide that Cline has closed stdin.
func (s *stdioLink) send(m message) {
	select {
	case s.queue <- m:
	case <-s.process.Done():
	}
}

func (s *stdioLink) write() {
	defer close(s.written)
	out := bufio.NewWriterSize(s.process.Stdin, pipeBuffer)
	for {
		select {
		case <-s.process.Done():
			return
		case m := <-s.queue:
			if m.raw == "" {
				return
			}
			if writeLine(out, m) != nil { // it can never answer again
				s.process.Finish(context.Background(), exitWait)
				return
			}
		}
	}
}

func (s *stdioLink) readStdout() {
	lines := mcp.NewLineReader(s.process.Stdout, pipeBuffer)
	for {
		line, err := lines.Next()
		if errors.Is(err, mcp.ErrTooLarge) {
			fmt.Fprintf(s.stderr, "clinectl proxy: %v, and is dropped\n", err)
			s.tooLarge(gjson.GetBytes(line, "id"))
			continue
		}
		if err != nil {
			return
		}
		stray, messages := splitLine(line)
		if len(bytes.TrimSpace(stray)) > 0 {
			fmt.Fprintln(s.stderr, s.masks.text(string(stray)))
		}
		for _, m := range messages {
			s.deliver(m)
		}
	}
}

func (s *stdioLink) processCount() int { return s.process.Count() }

// serverExit is the end of a server's process. As an error it is what waiting requests are told.
type serverExit struct {
	status    proc.Exit
	wasAsked  bool   // the proxy had closed the connection
	lastWords string // the end of its stderr, masked
}

func (s *stdioLink) exit() serverExit {
	exit := serverExit{status: s.process.Exit(), wasAsked: s.closing.Load()}
	lines := strings.Split(strings.TrimSpace(s.masks.text(s.process.Stderr())), "\n")
	exit.lastWords = strings.Join(lines[max(len(lines)-lastStderrLines, 0):], "\n")
	return exit
}

func (e serverExit) Error() string {
	text := "the server ended with " + e.status.String()
	if e.wasAsked {
		text = "the connection was closed, and " + text
	}
	if e.lastWords != "" {
		text += "; its last lines on stderr:\n" + e.lastWords
	}
	return text
}

// asResult returns the error with which the proxy ends, or nil if the server ended well.
func (e serverExit) asResult() error {
	if e.wasAsked || e.status.Code == 0 {
		return nil
	}
	return diag.Fail("the server ended with %s", e.status).WithHint(verifyHint)
}

func (s *stdioLink) close(ctx context.Context) {
	s.closing.Store(true)
	select {
	case s.queue <- message{}:
	default:
	}
	select {
	case <-s.written:
	case <-ctx.Done():
	case <-time.After(exitWait):
	}
	s.process.Finish(ctx, exitWait)
	<-s.read
}
