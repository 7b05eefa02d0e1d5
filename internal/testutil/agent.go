package testutil

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// clineTimeout ends a Cline that hangs. It is far above what a task takes on a busy machine.
const clineTimeout = 5 * time.Minute

// Agent is the real Cline CLI, signed in to a scripted model on loopback.
// It may run several tasks at once.
type Agent struct {
	program     string
	env         []string
	models      *modelServer
	server      *httptest.Server
	stopOffline func()
	hasHub      bool
}

// NewAgent returns an Agent for a person whose home folder is home, and closes it when the test ends.
func NewAgent(t testing.TB, home string, env ...string) *Agent {
	t.Helper()
	agent, err := StartAgent(t.Context(), Bin(t, "cline"), append(HomeEnv(home), env...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := agent.Close(); err != nil {
			t.Error(err)
		}
	})
	return agent
}

// StartAgent is NewAgent for callers that are not tests. The environment must name a throwaway home
// folder.
func StartAgent(ctx context.Context, cline string, env []string) (*Agent, error) {
	offline, stopOffline := Offline()
	a := &Agent{
		program:     cline,
		env:         slices.Concat(env, offline),
		models:      &modelServer{},
		stopOffline: stopOffline,
	}
	a.server = httptest.NewServer(a.models)
	if err := a.signIn(ctx); err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Agent) signIn(ctx context.Context) error {
	// Cline looks for a hub on a fixed port, where the person's own may be.
	port, err := FreePort()
	if err != nil {
		return err
	}
	a.env = append(a.env, "CLINE_HUB_PORT="+strconv.Itoa(port), "CLINE_SESSION_BACKEND_MODE=local")
	_, err = a.cline(ctx, os.TempDir(), nil,
		"auth", "-p", "openai-compatible", "-k", "none", "-m", "scripted", "-b", a.server.URL+"/v1")
	return err
}

// FreePort returns a port on loopback that nothing listens on just now.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// StartHub starts a private hub in dir, and returns its process id. It runs every later task, or
// the task fails.
func (a *Agent) StartHub(ctx context.Context, dir string, env ...string) (int, error) {
	a.env = append(a.env, "CLINE_SESSION_BACKEND_MODE=hub")
	a.hasHub = true // a start that fails halfway needs stopping too
	if err := a.launchHub(ctx, dir, env); err != nil {
		return 0, err
	}
	status, err := a.cline(ctx, dir, env, "hub", "status")
	if err != nil {
		return 0, err
	}
	if !gjson.Get(status, "running").Bool() {
		return 0, fmt.Errorf("the hub did not start: %s", status)
	}
	return int(gjson.Get(status, "pid").Int()), nil
}

// launchHub tries again when Cline stops waiting, as it does after 15 s on a busy machine or a port
// that was taken meanwhile.
func (a *Agent) launchHub(ctx context.Context, dir string, env []string) error {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		port, err := FreePort()
		if err != nil {
			return err
		}
		a.env = append(a.env, "CLINE_HUB_PORT="+strconv.Itoa(port))
		output, err := a.cline(ctx, dir, env, "hub", "start")
		if err == nil || attempt == attempts || !strings.Contains(output, "Timed out") {
			return err
		}
		_, _ = a.cline(ctx, dir, env, "hub", "stop") // it may have come up late
	}
}

// Close stops the hub, if there is one, and the model.
func (a *Agent) Close() error {
	defer a.stopOffline()
	defer a.server.Close()
	if !a.hasHub {
		return nil
	}
	_, err := a.cline(context.Background(), os.TempDir(), nil, "hub", "stop")
	return err
}

// cline returns all that a command printed. That passes through a file, which a hub or a server
// left running cannot hold open.
func (a *Agent) cline(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	spool, err := os.CreateTemp("", "cline")
	if err != nil {
		return "", err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	ctx, cancel := context.WithTimeout(ctx, clineTimeout)
	defer cancel()
	command := a.command(ctx, dir, env, args...)
	command.Stdout = spool
	command.Stderr = spool
	runErr := command.Run()
	output, err := os.ReadFile(spool.Name())
	if runErr != nil {
		err = fmt.Errorf("%s: %w\n%s", command, runErr, output)
	}
	return string(output), err
}

func (a *Agent) command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, a.program, args...)
	command.Dir = dir
	command.Env = slices.Concat(a.env, env, []string{"PWD=" + dir})
	return command
}
