package testutil

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Model lets a test act as the model of one task, which waits for each of its moves.
// Once Cline has ended, every call returns "" at once, and the task's run is an error.
type Model struct {
	server     *modelServer
	number     int
	turns      chan turn
	finished   chan struct{} // closed when the model has ended the task
	clineEnded <-chan struct{}
	started    time.Time

	waiting    *turn // the request that Cline wants an answer to, or nil if Cline has ended
	transcript Transcript
	cutShort   bool
}

// Call makes a tool call, and returns the text that comes back. Input is a JSON object, or empty.
func (m *Model) Call(tool, input string) string {
	id := fmt.Sprintf("call_%d_%d", m.number, len(m.transcript.Results))
	call := callAnswer(id, tool, cmp.Or(input, "{}"))
	m.answer(call)
	for m.awaitRequest(); m.waiting != nil; m.awaitRequest() {
		if result, found := m.Request().resultOf(id); found {
			m.transcript.Results = append(m.transcript.Results, result)
			return result
		}
		m.answer(call) // Cline has repeated its request.
	}
	return ""
}

// Request returns the request that the model is about to answer.
func (m *Model) Request() Request {
	if m.waiting == nil {
		return Request{}
	}
	return m.waiting.request
}

// SubAgent starts a sub-agent, whose model play acts as, and returns that model's transcript.
func (m *Model) SubAgent(play func(*Model)) Transcript {
	// Cline may end a sub-agent by itself, as it does after three mistakes.
	ended := make(chan struct{})
	sub := m.server.newModel(ended)
	input := fmt.Sprintf(`{"systemPrompt":"You help.","task":"Do it. %s"}`, sub.transcript.label)
	go func() {
		defer close(ended)
		m.Call("spawn_agent", input)
	}()
	sub.run(play)
	<-ended
	if sub.cutShort {
		m.cutShort = true
	}
	return sub.transcript
}

// run waits for Cline's first request, lets play make its calls, and ends the task.
func (m *Model) run(play func(*Model)) {
	defer close(m.finished)
	m.awaitRequest()
	if m.waiting == nil {
		return
	}
	m.transcript.FirstRequest = time.Since(m.started)
	m.transcript.Offered = m.Request().ToolNames()
	play(m)

	// Where Cline offers this tool, it does not take plain text for the end of a task.
	const submit = "submit_and_exit"
	if slices.Contains(m.Request().ToolNames(), submit) {
		input := fmt.Sprintf(`{"summary":%q,"verified":true}`, lastWords)
		m.answer(callAnswer(fmt.Sprintf("end_%d", m.number), submit, input))
	} else {
		m.answer(textAnswer(lastWords))
	}
}

func (m *Model) awaitRequest() {
	select {
	case next := <-m.turns:
		m.waiting = &next
		m.transcript.Requests = append(m.transcript.Requests, next.request)
	case <-m.clineEnded:
		m.waiting = nil
		m.cutShort = true
	}
}

func (m *Model) answer(events string) {
	if m.waiting != nil {
		m.waiting.answer <- events
		m.waiting = nil
	}
}
