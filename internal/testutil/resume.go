package testutil

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/tidwall/gjson"
)

// resume continues an earlier task, and leaves Cline when the model has finished.
// Cline resumes a task only in its interactive mode, so the prompt is typed at a terminal.
func (a *Agent) resume(
	ctx context.Context, task Task, prompt string, finished <-chan struct{},
) (string, error) {
	id, err := a.sessionID(ctx, task)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, clineTimeout)
	defer cancel()
	env := slices.Concat(task.Env, []string{"TERM=xterm-256color"})
	command := a.command(ctx, task.Dir, env, slices.Concat(task.Flags, []string{"--id", id})...)
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 40})
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	var drawn screen
	go func() { _, _ = io.Copy(&drawn, terminal) }()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = command.Wait() // The model notices an early end, and Ctrl-C may give any status.
	}()

	// await checks a condition until it holds or Cline has gone.
	await := func(condition func() bool) {
		for !isClosed(exited) && !condition() {
			time.Sleep(200 * time.Millisecond)
		}
	}
	await(func() bool { return drawn.shows(lastWords) })
	fmt.Fprint(terminal, ansi.BracketedPasteStart+prompt+ansi.BracketedPasteEnd)
	await(func() bool { return drawn.shows(prompt) })
	fmt.Fprint(terminal, "\r")
	await(func() bool { return isClosed(finished) })
	await(func() bool {
		fmt.Fprint(terminal, "\x03") // Ctrl-C first stops what is running, and then leaves.
		return false
	})
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, ctx.Err(), drawn.text())
	}
	return drawn.text(), nil
}

// sessionID asks Cline for the id of the task that is to be resumed.
func (a *Agent) sessionID(ctx context.Context, task Task) (string, error) {
	history, err := a.cline(ctx, task.Dir, task.Env, "history", "--json")
	if err != nil {
		return "", err
	}
	for _, session := range gjson.Parse(history[max(strings.Index(history, "[{"), 0):]).Array() {
		if strings.Contains(session.Get("prompt").Str, task.Resumes.label) {
			return session.Get("sessionId").Str, nil
		}
	}
	return "", fmt.Errorf("cline's history lacks %s:\n%s", task.Resumes.label, history)
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// screen collects all that a program has drawn.
type screen struct {
	mu  sync.Mutex
	raw strings.Builder
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raw.Write(data)
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return ansi.Strip(s.raw.String())
}

// shows ignores white space, for which a program may move the cursor instead.
func (s *screen) shows(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Contains(squeeze(s.text()), squeeze(text))
}
