package testutil

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"
)

// Task is one run of cline.
type Task struct {
	Dir     string       // the folder that cline is started in
	Calls   []Call       // what the model calls, one in each turn
	Play    func(*Model) // acts as the model after the Calls, on the caller's goroutine; may be nil
	Resumes *Transcript  // an earlier task of this Agent to continue; this needs a pty
	Prompt  string       // may be empty
	Flags   []string     // in place of --act --auto-approve true
	Env     []string     // added to the agent's
}

// Call is a tool call that the scripted model makes.
type Call struct {
	Tool   string // as Cline offers it, such as memory__read_graph
	Input  string // a JSON object; empty means {}
	Before func() // runs while Cline waits for the model to make this call
}

// Run runs a task to its end. It is an error if Cline fails, or stops before the model has had
// the result of every call.
func (a *Agent) Run(ctx context.Context, task Task) (Transcript, error) {
	if task.Flags == nil {
		task.Flags = []string{"--act", "--auto-approve", "true"}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clineEnded := make(chan struct{})
	model := a.models.newModel(clineEnded)
	prompt := cmp.Or(task.Prompt, "Do it.") + " " + model.transcript.label

	var output string
	var err error
	go func() {
		defer close(clineEnded)
		if task.Resumes != nil {
			output, err = a.resume(ctx, task, prompt, model.finished)
		} else {
			output, err = a.cline(ctx, task.Dir, task.Env, append(slices.Clone(task.Flags), prompt)...)
		}
	}()
	model.run(task.play)
	<-clineEnded

	transcript := model.transcript
	transcript.Output = output
	if err == nil && model.cutShort {
		err = fmt.Errorf("cline ended early, after %d requests and %d tool results:\n%s",
			len(transcript.Requests), len(transcript.Results), output)
	}
	return transcript, err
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

func (task Task) play(model *Model) {
	for _, call := range task.Calls {
		if call.Before != nil && !model.cutShort {
			call.Before()
		}
		model.Call(call.Tool, call.Input)
	}
	if task.Play != nil {
		task.Play(model)
	}
}
