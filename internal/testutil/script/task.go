package script

import (
	"encoding/json"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// runTask runs a task through the real Cline in the script's current folder: task [TOOL INPUT]...
// The scripted model makes those calls in turn. Stdout is the testutil.Transcript, as JSON.
func runTask(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args)%2 != 0 {
		ts.Fatalf("usage: task [TOOL INPUT]...")
	}
	task := testutil.Task{Dir: ts.MkAbs("."), Env: environ(ts)}
	for i := 0; i < len(args); i += 2 {
		task.Calls = append(task.Calls, testutil.Call{Tool: args[i], Input: args[i+1]})
	}
	transcript, err := scriptAgent(ts).Run(testOf(ts).Context(), task)
	ts.Check(err)
	encoder := json.NewEncoder(ts.Stdout())
	encoder.SetEscapeHTML(false)
	ts.Check(encoder.Encode(transcript))
}

// startHub starts a private hub in the script's current folder, for all later tasks, and sets $HUB_PID.
func startHub(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: hub")
	}
	pid, err := scriptAgent(ts).StartHub(testOf(ts).Context(), ts.MkAbs("."), environ(ts)...)
	ts.Check(err)
	ts.Setenv("HUB_PID", strconv.Itoa(pid))
}

// scriptAgents holds the *testutil.Agent of each script that has run a task.
var scriptAgents sync.Map

func scriptAgent(ts *testscript.TestScript) *testutil.Agent {
	if agent, ok := scriptAgents.Load(ts); ok {
		return agent.(*testutil.Agent)
	}
	t := testOf(ts)
	agent, err := testutil.StartAgent(t.Context(), testutil.Bin(t, "cline"), environ(ts))
	ts.Check(err)
	scriptAgents.Store(ts, agent)
	ts.Defer(func() {
		scriptAgents.Delete(ts)
		if err := agent.Close(); err != nil {
			t.Error(err)
		}
	})
	return agent
}
