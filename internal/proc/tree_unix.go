//go:build unix

package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// tree is a server's process group, and those of its descendants that have moved to another.
type tree struct {
	mu     sync.Mutex
	leader int // 0 once killed: the number may then go to a stranger
	moved  []*os.Process
	guard  *guard
}

func command(spec Spec) *exec.Cmd {
	// A session, not just a group: without a terminal the server can neither write to it nor stop
	// to read it.
	attributes := &syscall.SysProcAttr{Setsid: true}
	dieWithParent(attributes)
	return &exec.Cmd{Path: spec.Path, Args: append([]string{spec.Path}, spec.Args...), SysProcAttr: attributes}
}

func (t *tree) start(cmd *exec.Cmd) error {
	err := cmd.Start()
	if err == nil {
		t.leader = cmd.Process.Pid
		t.guard = startGuard(t.leader)
	}
	return err
}

// noteMoved notes the descendants that have left the group, while the server is there to say who
// they are.
func (t *tree) noteMoved() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.signal(0)
}

func (t *tree) terminate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.signal(syscall.SIGTERM)
}

func (t *tree) kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.signal(syscall.SIGKILL)
	for _, process := range t.moved {
		_ = process.Release()
	}
	t.guard.dismiss()
	t.leader = 0
	t.moved = nil
	t.guard = nil
}

// signal ignores errors: they mean that the process has already gone.
func (t *tree) signal(signal syscall.Signal) {
	if t.leader == 0 {
		return
	}
	for _, pid := range descendants(t.leader) {
		if group, err := syscall.Getpgid(pid); err == nil && group != t.leader {
			process, _ := os.FindProcess(pid) // never fails on Unix
			t.moved = append(t.moved, process)
		}
	}
	_ = syscall.Kill(-t.leader, signal)
	for _, process := range t.moved {
		_ = process.Signal(signal)
	}
}

func killDescendants(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // or it could start another meanwhile
	for _, child := range children(pid) {
		killDescendants(child)
		_ = syscall.Kill(child, syscall.SIGKILL)
	}
}
