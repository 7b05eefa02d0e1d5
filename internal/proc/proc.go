// Package proc runs a server so that it, and all that it starts, can be ended: in a session of its
// own on Unix, and in a job object on Windows.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// grace is how long a server that was asked to end may take before it is killed.
const grace = 500 * time.Millisecond

// Spec says what to start.
type Spec struct {
	Path   string   // the program as platform.Env.LookPath found it; on Windows it may be a .cmd file
	Args   []string // without the program
	Env    []string // the whole environment, as NAME=value; the last of a name wins
	Dir    string
	Stderr io.Writer // gets a copy of the server's stderr; may be nil
}

// Process is a started server. Call Stop when done with it, even if it has ended by itself.
type Process struct {
	Stdin io.WriteCloser
	// Stdout ends soon after the server does, even if something that it started still holds the pipe.
	Stdout io.Reader

	stdout, stderr *output
	tail           tail
	tree           tree
	exit           Exit
	exited, done   chan struct{}
	stop           sync.Once
}

// Start starts a server. It is stopped when ctx ends.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stdinR, stdinW, errIn := os.Pipe()
	stdoutR, stdoutW, errOut := os.Pipe()
	stderrR, stderrW, errErr := os.Pipe()
	defer closeAll(stdinR, stdoutW, stderrW)
	p := &Process{
		Stdin:  stdinW,
		stdout: &output{file: stdoutR},
		stderr: &output{file: stderrR},
		exited: make(chan struct{}),
		done:   make(chan struct{}),
	}
	p.Stdout = p.stdout
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		cmd := command(spec)
		cmd.Env = append([]string{}, spec.Env...)
		cmd.Dir = spec.Dir // a nil Env would inherit ours
		cmd.Stdin = stdinR
		cmd.Stdout = stdoutW
		cmd.Stderr = stderrW
		started := make(chan error)
		go p.run(cmd, started)
		err = <-started
	}
	if err != nil {
		closeAll(stdinW, stdoutR, stderrR)
		return nil, err
	}
	forget := context.AfterFunc(ctx, p.end)
	go func() {
		p.copyStderr(spec.Stderr)
		<-p.exited
		forget()
		close(p.done)
	}()
	return p, nil
}

func (p *Process) run(cmd *exec.Cmd, started chan<- error) {
	// Linux kills the server when the thread that started it ends, so that thread must outlive it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.tree.start(cmd)
	started <- err
	if err != nil {
		return
	}
	_ = cmd.Wait() // ProcessState says how it ended
	p.exit = exitOf(cmd.ProcessState)
	p.tree.kill()
	p.stdout.writerGone()
	p.stderr.writerGone()
	close(p.exited)
}

func (p *Process) copyStderr(to io.Writer) {
	defer closeAll(p.stderr.file)
	if to != nil {
		_, _ = io.Copy(io.MultiWriter(&p.tail, to), p.stderr)
	}
	// If the copy failed, the server must still not block on a full pipe.
	_, _ = io.Copy(&p.tail, p.stderr)
}

// Done is closed when the server has ended, the rest of its tree has been killed, and its stderr is
// read.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit waits for Done, and says how the server ended.
func (p *Process) Exit() Exit {
	<-p.done
	return p.exit
}

// Stderr returns the end of what the server wrote to stderr so far, a few kilobytes at most.
func (p *Process) Stderr() string { return p.tail.String() }

// Count returns how many processes the server consists of now.
func (p *Process) Count() int {
	select {
	case <-p.exited:
		return 0
	default:
		return p.tree.count()
	}
}

// LeavesOrphans ends the server as Cline does, by closing its stdin and signalling the one process
// that was started. It reports whether others still run after wait. Stop ends those too.
func (p *Process) LeavesOrphans(wait time.Duration) bool {
	closeStdin := func() { _ = p.Stdin.Close() }
	return p.tree.survivesItsLeader(closeStdin, wait)
}

// Stop closes the server's stdin and asks its tree to end, kills what is left after a moment, and
// closes Stdout. It returns as soon as the server is gone, and may be called more than once.
func (p *Process) Stop() {
	p.end()
	<-p.done
	closeAll(p.stdout.file)
}

// Finish closes the server's stdin, gives it until wait has passed or ctx ends to go by itself, and
// then ends what is left of its tree. Unlike Stop it leaves Stdout to be read to its end.
func (p *Process) Finish(ctx context.Context, wait time.Duration) {
	p.tree.noteMoved()
	_ = p.Stdin.Close()
	select {
	case <-p.exited:
	case <-ctx.Done():
	case <-time.After(wait):
	}
	p.end()
	<-p.done
}

func (p *Process) end() {
	p.stop.Do(func() {
		// First, while the server is there to say who its children are.
		p.tree.terminate()
		_ = p.Stdin.Close()
		select {
		case <-p.exited:
		case <-time.After(grace):
			p.tree.kill()
		}
	})
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
