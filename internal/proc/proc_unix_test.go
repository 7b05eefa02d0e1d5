//go:build unix

package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

func shell(ctx context.Context, t *testing.T, script string) *Process {
	return start(ctx, t, Spec{Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}})
}

func expectGone(t *testing.T, pid string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		if text := strings.TrimSpace(string(state)); text == "" || text[0] == 'Z' {
			return
		}
	}
	t.Errorf("process %s is still running", pid)
}

func TestExitBySignal(t *testing.T) {
	if exit := shell(t.Context(), t, "kill -9 $$").Exit(); exit != (Exit{Code: 137, Signal: "killed"}) {
		t.Errorf("got %+v", exit)
	}
}

func TestTreeEnds(t *testing.T) {
	for name, script := range map[string]string{
		"ignores signals":    `trap '' TERM; echo $$; sleep 60`,
		"stubborn child":     `sh -c 'trap "" TERM; echo $$; sleep 60' & wait`,
		"child in own group": `perl -e '$SIG{TERM} = "IGNORE"; setpgrp; $| = 1; print "$$\n"; sleep 60' & wait`,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			process := shell(ctx, t, script)
			pid := announced(t, process)
			cancel()
			<-process.Done()
			expectGone(t, pid)
		})
	}
}

func TestDaemonCannotHoldThePipesOpen(t *testing.T) {
	process := shell(t.Context(), t, `perl -e 'setpgrp; $| = 1; print "$$\n"; sleep 600' & read line`)
	pid, _ := strconv.Atoi(announced(t, process))
	daemon, _ := os.FindProcess(pid)
	defer func() { _ = daemon.Kill() }()
	_ = process.Stdin.Close()
	if rest, err := io.ReadAll(process.Stdout); len(rest) > 0 || err != nil || process.Exit().Code != 1 {
		t.Errorf("got %q, %v, %v", rest, err, process.Exit())
	}
}
