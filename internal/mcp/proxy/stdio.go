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

func startServer(env platform.Env, launch wrap.Launch, events linkEvents) (link, error) {
	server := launch.Server
	failed := func(format string, args ...any) *diag.Error {
		return diag.Fail("%s", events.masks.text(fmt.Sprintf(format, args...)))
	}
	if info, err := os.Stat(server.Cwd); server.Cwd != "" && (err != nil || !info.IsDir()) {
		return nil, failed("the server's working folder %s does not exist", server.Cwd).
			WithHint("change it with: clinectl mcp set NAME --cwd DIR")
	}
	env.Vars = launch.Environ
	path, found := env.LookPath(server.Command, env.Get("PATH"), server.Cwd)
	if !found {
		return nil, failed("the command %q was not found, or cannot be run", server.Command).
			WithHint("install it, or give its full path; to check, run: clinectl mcp verify")
	}
	stderr := &maskingWriter{out: events.stderr, masks: events.masks}
	program := proc.Spec{Path: path, Args: server.Args, Env: launch.Environ, Dir: server.Cwd, Stderr: stderr}
	process, err := proc.Start(context.Background(), program)
	if err != nil {
		return nil, failed("cannot start %s: %v", path, platform.Cause(err)).WithHint("see why with: clinectl mcp verify")
	}
	s := &stdioLink{
		linkEvents: events, process: process,
		queue: make(chan message, sendQueue), written: make(chan struct{}), read: make(chan struct{}),
	}
	go s.write()
	go func() {
		defer close(s.read)
		s.readStdout()
		process.Finish(context.Background(), exitWait)
		process.Stop() // it has ended, but its pipe is still open
		stderr.flush()
		s.reportExit()
	}()
	return s, nil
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

func (s *stdioLink) reportExit() {
	exit := s.process.Exit()
	reason := "the server ended with " + exit.String()
	var err error
	if s.closing.Load() {
		reason = "the connection was closed, and " + reason
	} else if exit.Code != 0 {
		err = diag.Fail("%s", reason).WithHint("see why with: clinectl mcp verify")
	}
	if stderr := strings.TrimSpace(s.masks.text(s.process.Stderr())); stderr != "" {
		lines := strings.Split(stderr, "\n")
		reason += "; its last lines on stderr:\n" + strings.Join(lines[max(len(lines)-lastStderrLines, 0):], "\n")
	}
	s.ended(reason, err)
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
