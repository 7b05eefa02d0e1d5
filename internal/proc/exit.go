package proc

import (
	"fmt"
	"os"
	"syscall"
)

// Exit says how a server ended.
type Exit struct {
	Code   int    // as a shell gives it: 128 plus the number for a signal
	Signal string // such as "killed"; empty if it exited by itself
}

func exitOf(state *os.ProcessState) Exit {
	const signalBase = 128
	if state == nil {
		return Exit{Code: 1}
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: signalBase + int(status.Signal()), Signal: status.Signal().String()}
	}
	return Exit{Code: state.ExitCode()}
}

// String gives "exit status 1" or "signal: killed".
func (e Exit) String() string {
	if e.Signal != "" {
		return "signal: " + e.Signal
	}
	return fmt.Sprintf("exit status %d", e.Code)
}
