//go:build unix

package proc

import (
	"bufio"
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
	process, err := Start(ctx, Spec{Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	return process
}

// announced reads the process id that a script prints.
func announced(t *testing.T, process *Process) string {
	line, err := bufio.NewReader(process.Stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%v: %s", err, process.Stderr())
	}
	return strings.TrimSpace(line)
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

func TestStreamsAndExit(t *testing.T) {
	t.Setenv("OURS", "leaked")
	process := shell(t.Context(), t, `read line; echo "$line$OURS"; echo oops >&2; exit 3`)
	_, _ = io.WriteString(process.Stdin, "hello\n")
	output, err := io.ReadAll(process.Stdout)
	if exit := process.Exit(); string(output) != "hello\n" || err != nil || exit.String() != "exit status 3" || process.Stderr() != "oops\n" {
		t.Errorf("got %q, %v, %v, %q", output, err, exit, process.Stderr())
	}
	if exit := shell(t.Context(), t, "kill -9 $$").Exit(); exit != (Exit{Code: 137, Signal: "killed"}) {
		t.Errorf("got %+v", exit)
	}
}

func TestOutputOutlastsTheServer(t *testing.T) {
	process := shell(t.Context(), t, "echo last words")
	<-process.Done()
	time.Sleep(2 * silence)
	if output, _ := io.ReadAll(process.Stdout); string(output) != "last words\n" {
		t.Errorf("got %q", output)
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

func TestChildEndsWithTheServer(t *testing.T) {
	expectGone(t, announced(t, shell(t.Context(), t, "sleep 60 & echo $!")))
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
