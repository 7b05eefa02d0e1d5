package script

import (
	"encoding/json"
	"flag"
	"slices"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// runTask runs a task through the real Cline in the script's current folder, and prints the
// transcript. With -sub-agent, a sub-agent makes the calls, and the transcript is its own.
func runTask(ts *testscript.TestScript, neg bool, args []string) {
	flags := flag.NewFlagSet("task", flag.ContinueOnError)
	resume := flags.Bool("resume", false, "continue the script's last new task")
	inSubAgent := flags.Bool("sub-agent", false, "make the calls in a sub-agent")
	if neg || flags.Parse(args) != nil || flags.NArg()%2 != 0 {
		ts.Fatalf("usage: task [-resume] [-sub-agent] [TOOL INPUT]...")
	}
	makeCalls := func(model *testutil.Model) {
		for call := range slices.Chunk(flags.Args(), 2) {
			model.Call(call[0], call[1])
		}
	}
	cline := clineOf(ts)
	task := testutil.Task{Dir: ts.MkAbs("."), Env: environ(ts), Play: makeCalls}
	if *resume {
		task.Resumes = &cline.lastTask
	}
	var subAgent testutil.Transcript
	if *inSubAgent {
		task.Play = func(model *testutil.Model) { subAgent = model.SubAgent(makeCalls) }
	}
	transcript, err := cline.agent.Run(testOf(ts).Context(), task)
	ts.Check(err)
	if !*resume {
		cline.lastTask = transcript
	}
	if *inSubAgent {
		transcript = subAgent
	}
	encoder := json.NewEncoder(ts.Stdout())
	encoder.SetEscapeHTML(false)
	ts.Check(encoder.Encode(transcript))
}

// startHub starts a private hub in the script's current folder, for all later tasks, and sets $HUB_PID.
func startHub(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: hub")
	}
	pid, err := clineOf(ts).agent.StartHub(testOf(ts).Context(), ts.MkAbs("."), environ(ts)...)
	ts.Check(err)
	ts.Setenv("HUB_PID", strconv.Itoa(pid))
}

// scriptCline is the Cline of one script.
type scriptCline struct {
	agent    *testutil.Agent
	lastTask testutil.Transcript
}

// clines holds the *scriptCline of each script that has run a task.
var clines sync.Map

// clineOf signs the script's Cline in at its first use, and closes it when the script ends.
func clineOf(ts *testscript.TestScript) *scriptCline {
	if cline, found := clines.Load(ts); found {
		return cline.(*scriptCline)
	}
	t := testOf(ts)
	agent, err := testutil.StartAgent(t.Context(), testutil.Bin(t, "cline"), environ(ts))
	ts.Check(err)
	cline := &scriptCline{agent: agent}
	clines.Store(ts, cline)
	ts.Defer(func() {
		clines.Delete(ts)
		if err := agent.Close(); err != nil {
			t.Error(err)
		}
	})
	return cline
}
