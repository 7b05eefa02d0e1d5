//go:build unix

package proxy

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinectl/config"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil"
)

func TestWaitingCallsLearnHowTheServerDied(t *testing.T) {
	t.Parallel()
	script := `read a; read b; echo "no database for $TOKEN" >&2; printf 'goodbye' >&2; exit 7`
	server := config.Server{Type: config.Stdio, Command: "sh", Args: []string{"-c", script}, Env: map[string]string{"TOKEN": "hunter2"}}
	cline := start(t, testEnv(t), wrap.Spec{Server: server})
	cline.callTool(1, "a")
	cline.callTool(2, "b")
	for id := range 2 {
		cline.expectError(id+1, "exit status 7", "no database for ********\ngoodbye")
	}
	if err := cline.wait(); err == nil || !strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("got %v", err)
	}
	if got := cline.stderr.String(); got != "no database for ********\ngoodbye\n" {
		t.Errorf("stderr is %q", got)
	}
}

func TestAServerThatFailedItsLateStartEndsWithTheProxy(t *testing.T) {
	t.Parallel()
	env := testEnv(t)
	record := filepath.Join(t.TempDir(), "pid")
	server := helper(t, "fake", "-refuse", "initialize", "-stubborn", "-record", record)
	spec := wrap.Spec{Server: server, Options: wrap.Options{OnDemand: true}}
	answers := remembered.Answers{Greeting: []byte(`{"protocolVersion":"2025-11-25"}`)}
	remembered.Of(env.StateDir(), spec.Identity()).Record(remembered.ConditionsNow(t.Context(), env, spec), answers)
	cline := start(t, env, spec)
	cline.initialize("{}")
	cline.callTool(1, "echo")
	cline.expect("result.isError", "true")
	_ = cline.out.Close()
	_ = cline.wait()
	data, err := os.ReadFile(record)
	must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
	must(t, err)
	if syscall.Kill(pid, 0) == nil {
		t.Error("the server outlived the proxy")
	}
}

func TestTheWholeTreeEnds(t *testing.T) {
	clinectl := testutil.Clinectl(t)
	for name, end := range map[string]func(proxy *os.Process, stdin, stdout io.Closer) error{
		"stdin closed":  func(_ *os.Process, stdin, _ io.Closer) error { return stdin.Close() },
		"stdout closed": func(_ *os.Process, _, stdout io.Closer) error { return stdout.Close() },
		"SIGTERM":       func(proxy *os.Process, _, _ io.Closer) error { return proxy.Signal(syscall.SIGTERM) },
		"SIGINT":        func(proxy *os.Process, _, _ io.Closer) error { return proxy.Signal(syscall.SIGINT) },
		"SIGKILL":       func(proxy *os.Process, _, _ io.Closer) error { return proxy.Kill() },
		"SIGHUP":        func(proxy *os.Process, _, _ io.Closer) error { return proxy.Signal(syscall.SIGHUP) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Every process of the tree holds this pipe open, so it ends when the last of them has.
			fifo := filepath.Join(t.TempDir(), "alive")
			must(t, syscall.Mkfifo(fifo, 0o600))
			const script = `exec 3>"$0"; trap '' TERM; sleep 600 & echo up >&3; while :; do echo '{"jsonrpc":"2.0","method":"tick"}'; ` +
				`sleep 0.1; done`
			proxy := exec.Command(clinectl, "mcp", "proxy", "--", "sh", "-c", script, fifo)
			proxy.Env = testutil.HomeEnv(t.TempDir())
			stdin, err := proxy.StdinPipe()
			must(t, err)
			stdout, err := proxy.StdoutPipe()
			must(t, err)
			must(t, proxy.Start())
			defer time.AfterFunc(patience, func() { _ = proxy.Process.Kill() }).Stop()
			alive, err := os.Open(fifo)
			must(t, err)
			defer alive.Close()
			_, err = bufio.NewReader(alive).ReadString('\n')
			must(t, err)
			// A call that hangs, and is too large for a server that does not read.
			_, err = io.WriteString(stdin, `{"jsonrpc":"2.0","id":1,"method":"x","params":"`+strings.Repeat("x", 1<<20)+`"}`+"\n")
			must(t, err)

			must(t, end(proxy.Process, stdin, stdout))
			err = proxy.Wait()
			if name != "SIGKILL" {
				must(t, err)
			}
			_ = alive.SetReadDeadline(time.Now().Add(patience)) // not every system has one for such a pipe
			if _, err := io.ReadAll(alive); err != nil {
				t.Errorf("a process outlived the proxy: %v", err)
			}
		})
	}
}
