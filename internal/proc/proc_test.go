package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// roleVar makes the test binary play a server.
const roleVar = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	switch role := os.Getenv(roleVar); role {
	case "":
		m.Run()
	case "echo":
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Print(os.Getenv("OURS"), line)
		fmt.Fprintln(os.Stderr, "oops")
		os.Exit(3)
	case "arguments":
		fmt.Printf("%q", os.Args[1:])
	case "sleep":
		time.Sleep(time.Minute)
	case "leave a child", "wait for a child":
		child := exec.Command(os.Args[0])
		child.Env = roleEnv("sleep")
		if err := child.Start(); err != nil {
			panic(err)
		}
		fmt.Println(child.Process.Pid)
		if role == "wait for a child" {
			_ = child.Wait()
		}
	}
}

func roleEnv(role string) []string {
	return []string{roleVar + "=" + role, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
}

func start(ctx context.Context, t *testing.T, spec Spec) *Process {
	process, err := Start(ctx, spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	return process
}

func play(ctx context.Context, t *testing.T, role string, args ...string) *Process {
	return start(ctx, t, Spec{Path: os.Args[0], Args: args, Env: roleEnv(role)})
}

// announced reads the process id that a server prints.
func announced(t *testing.T, process *Process) string {
	line, err := bufio.NewReader(process.Stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%v: %s", err, process.Stderr())
	}
	return strings.TrimSpace(line)
}

func TestStreamsAndExit(t *testing.T) {
	t.Setenv("OURS", "leaked")
	process := play(t.Context(), t, "echo")
	_, _ = io.WriteString(process.Stdin, "hello\n")
	output, err := io.ReadAll(process.Stdout)
	if exit := process.Exit(); string(output) != "hello\n" || err != nil || exit.String() != "exit status 3" ||
		process.Stderr() != "oops\n" {
		t.Errorf("got %q, %v, %v, %q", output, err, exit, process.Stderr())
	}
}

func TestOutputOutlastsTheServer(t *testing.T) {
	process := play(t.Context(), t, "arguments", "last words")
	<-process.Done()
	time.Sleep(2 * silence)
	if output, _ := io.ReadAll(process.Stdout); string(output) != `["last words"]` {
		t.Errorf("got %q", output)
	}
}

func TestChildEndsWithTheServer(t *testing.T) {
	expectGone(t, announced(t, play(t.Context(), t, "leave a child")))
}

func TestChildEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	child := announced(t, play(ctx, t, "wait for a child"))
	cancel()
	expectGone(t, child)
}
