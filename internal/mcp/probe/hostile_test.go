//go:build unix

package probe

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// expectGone waits a little, since a process that is not our own child dies a moment after its signal.
func expectGone(t *testing.T, pids []string) {
	t.Helper()
	for _, pid := range pids {
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
			if text := strings.TrimSpace(string(state)); text == "" || text[0] == 'Z' {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("process %s is still running", pid)
			}
		}
	}
}

func TestHostileServers(t *testing.T) {
	for name, c := range map[string]struct {
		flags             string
		timeout           float64
		want, rules, says string
	}{
		"hangs":                 {"-hang", 3, "nn?", "slow-start", "within 3 s"},
		"never lists":           {"-slow-list 1h", 6, "nnn", "slow-list", "tools/list"},
		"floods stdout":         {"-flood lines", 60, "nnn", "stdout-noise", "floods"},
		"floods without a line": {"-flood bytes", 60, "nnn", "bad-answer", "64 MiB"},
		"floods stderr":         {"-flood stderr", 60, "yyy", "left-running", "have the proxy end it"},
		"pages without end":     {"-pages -1", 60, "yyy", "paged-tools left-running", "more pages"},
		"works":                 {"", 60, "yyy", "left-running", "have the proxy end it"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pids := filepath.Join(t.TempDir(), "pids")
			server := fake(t, append(strings.Fields(c.flags), "-stubborn", "-record", pids, "-child", pids)...)
			server.Timeout = c.timeout
			expect(t, Verify(t.Context(), machine(t), server, Options{}), c.want, c.rules, c.says)
			if len(recorded(pids)) < 2 {
				t.Fatal("the server or its child never started")
			}
			expectGone(t, recorded(pids))
		})
	}
}

func TestExitIsSeenThoughAChildHoldsThePipes(t *testing.T) {
	pids := filepath.Join(t.TempDir(), "pids")
	expect(t, Verify(t.Context(), machine(t), fake(t, "-child", pids, "-exit", "4"), Options{}), "nnn", "exited", "exit status 4")
	expectGone(t, recorded(pids))
}

func TestCancellingEndsTheTree(t *testing.T) {
	pids := filepath.Join(t.TempDir(), "pids")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for len(recorded(pids)) < 2 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	Verify(ctx, machine(t), fake(t, "-hang", "-stubborn", "-record", pids, "-child", pids), Options{})
	if got := recorded(pids); len(got) != 2 {
		t.Fatalf("processes %v, want the server and its child", got)
	}
	expectGone(t, recorded(pids))
}

// The allocations that this reports are the memory that a flood can cost.
func BenchmarkFlood(b *testing.B) {
	env := machine(b)
	server := fake(b, "-flood", "bytes")
	b.ReportAllocs()
	for b.Loop() {
		if Verify(b.Context(), env, server, Options{}).OK {
			b.Fatal("the flood passed")
		}
	}
}
