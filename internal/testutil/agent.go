package testutil

import (
	"cmp"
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

// Agent is the real Cline CLI, signed in to a scripted model on loopback. It may run several tasks at once.
type Agent struct {
	program     string
	env         []string
	model       *scriptedModel
	server      *httptest.Server
	stopOffline func()
	hasHub      bool
}

// Task is one run of cline.
type Task struct {
	Dir    string   // the folder that cline is started in
	Calls  []Call   // what the model calls, one in each turn, before it ends the task
	Prompt string   // may be empty
	Flags  []string // in place of --act --auto-approve true
	Env    []string // added to the agent's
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

// StartAgent is NewAgent for callers that are not tests. The environment must name a throwaway home folder.
func StartAgent(ctx context.Context, cline string, env []string) (*Agent, error) {
	offline, stopOffline := Offline()
	a := &Agent{program: cline, env: slices.Concat(env, offline), model: &scriptedModel{}, stopOffline: stopOffline}
	a.server = httptest.NewServer(a.model)
	// Cline looks for a hub on a fixed port, where the person's own may be.
	port, err := FreePort()
	if err == nil {
		a.env = append(a.env, "CLINE_HUB_PORT="+strconv.Itoa(port), "CLINE_SESSION_BACKEND_MODE=local")
		_, err = a.cline(ctx, os.TempDir(), nil, "auth", "-p", "openai-compatible", "-k", "none", "-m",
			"scripted", "-b", a.server.URL+"/v1")
	}
	if err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

// FreePort returns a port on loopback that nothing listens on just now.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// StartHub starts a private hub in dir, and returns its process id. It runs every later task, or the task fails.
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

// launchHub tries again when Cline stops waiting, as it does after 15 s on a busy machine or a port that was taken meanwhile.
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

// Run runs a task to its end. It is an error if Cline fails, or stops before the model has had the result of every call.
func (a *Agent) Run(ctx context.Context, task Task) (Transcript, error) {
	flags := task.Flags
	if flags == nil {
		flags = []string{"--act", "--auto-approve", "true"}
	}
	c, label := a.model.begin(task.Calls)
	prompt := cmp.Or(task.Prompt, "Do it.") + " " + label
	output, err := a.cline(ctx, task.Dir, task.Env, append(slices.Clone(flags), prompt)...)

	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.transcript
	t.Output = output
	if err == nil && (len(t.Requests) == 0 || len(t.Results) < len(task.Calls)) {
		err = fmt.Errorf("cline ended after %d requests and %d of %d tool calls:\n%s", len(t.Requests), len(t.Results), len(task.Calls),
			output)
	}
	return t, err
}

// MustRun is Run for a test that expects the task to succeed.
func (a *Agent) MustRun(t testing.TB, task Task) Transcript {
	t.Helper()
	transcript, err := a.Run(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	return transcript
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

// cline returns all that a command printed. That passes through a file, which a hub or a server left running cannot hold open.
func (a *Agent) cline(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	spool, err := os.CreateTemp("", "cline")
	if err != nil {
		return "", err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	c := exec.CommandContext(ctx, a.program, args...)
	c.Dir, c.Env, c.Stdout, c.Stderr = dir, slices.Concat(a.env, env, []string{"PWD=" + dir}), spool, spool
	runErr := c.Run()
	output, err := os.ReadFile(spool.Name())
	if runErr != nil {
		err = fmt.Errorf("%s: %w\n%s", c, runErr, output)
	}
	return string(output), err
}
