//go:build unix

package proc

import (
	"io"
	"os/exec"
	"strconv"
	"syscall"
)

// guard kills a process group if clinectl is itself killed. Linux can signal a parent's death, but
// only to its own child, which is often a launcher such as npx and not the server.
// The guard is a shell that waits for the end of a pipe which only clinectl holds.
type guard struct {
	shell *exec.Cmd
	pipe  io.Closer
}

// startGuard returns nil if there is no shell to start. The server then still sees its stdin end.
func startGuard(group int) *guard {
	shell := exec.Command("/bin/sh", "-c", `read line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a kill of clinectl's own group
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return nil
	}
	return &guard{shell: shell, pipe: pipe}
}

// dismiss ends the guard without its acting: the group's number may soon be a stranger's.
func (g *guard) dismiss() {
	if g != nil {
		_ = g.shell.Process.Kill()
		_ = g.shell.Wait() // it closes the pipe
	}
}
