//go:build unix

package proc

import (
	"io"
	"testing"
)

func TestGuardKillsTheGroupWhenItsPipeEnds(t *testing.T) {
	process := shell(t.Context(), t, `trap '' TERM; sleep 600 & echo $!; wait`)
	child := announced(t, process)
	guard := startGuard(process.tree.leader)
	defer guard.dismiss()
	_ = guard.pipe.Close() // as the system does for a process that was killed
	if exit := process.Exit(); exit.Signal != "killed" {
		t.Errorf("the server ended with %v", exit)
	}
	expectGone(t, child)
}

func TestDismissedGuardKillsNothing(t *testing.T) {
	process := shell(t.Context(), t, "read line")
	startGuard(process.tree.leader).dismiss()
	_, _ = io.WriteString(process.Stdin, "go on\n")
	if exit := process.Exit(); exit != (Exit{}) {
		t.Errorf("the server ended with %v", exit)
	}
}
