package testutil

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Call is a tool call that the scripted model makes.
type Call struct {
	Tool   string // as Cline offers it, such as memory__read_graph
	Input  string // a JSON object; empty means {}
	Before func() // runs while Cline waits for the model to make this call
}

// Request is what Cline sent to the model in one turn.
type Request struct {
	System string          `json:"system"`
	Tools  []Tool          `json:"tools"`
	Body   json.RawMessage `json:"body"` // the whole request, in OpenAI's format
}

// Tool is a tool as the model is offered it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// ToolNames returns the names of the tools on offer, Cline's own among them.
func (r Request) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Name
	}
	return names
}

// Transcript is the model's side of one task.
type Transcript struct {
	Offered      []string      `json:"offered"` // the names of the tools in the first request
	Results      []string      `json:"results"` // the text that the model got back for each Call
	Requests     []Request     `json:"requests"`
	FirstRequest time.Duration `json:"firstRequestNs"` // counted from the start of cline
	Output       string        `json:"output"`         // what cline printed
}

// conversation is a task in progress.
type conversation struct {
	calls   []Call
	started time.Time

	mu         sync.Mutex
	transcript Transcript
}

// scriptedModel serves OpenAI's chat completions. It tells concurrent tasks apart by a label in their prompts.
type scriptedModel struct {
	mu            sync.Mutex
	conversations []*conversation
}

func taskLabel(index int) string { return fmt.Sprintf("(scripted task %d)", index) }

// begin registers a task, and returns the label that its prompt must hold.
func (m *scriptedModel) begin(calls []Call) (*conversation, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := &conversation{calls: calls, started: time.Now()}
	m.conversations = append(m.conversations, c)
	return c, taskLabel(len(m.conversations) - 1)
}

func (m *scriptedModel) find(body []byte) *conversation {
	prompt := gjson.GetBytes(body, `messages.#(role=="user")#.content`).Raw
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, c := range m.conversations {
		if strings.Contains(prompt, taskLabel(i)) {
			return c
		}
	}
	return nil
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	c := m.find(body)
	if err != nil || c == nil || r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	request := parseRequest(body)
	answered := c.record(request)

	// Where Cline offers this tool, it does not take plain text for the end of a task.
	const submit = "submit_and_exit"
	switch {
	case answered < len(c.calls):
		call := c.calls[answered]
		if call.Before != nil {
			call.Before()
		}
		streamCall(w, answered, call)
	case answered == len(c.calls) && slices.Contains(request.ToolNames(), submit):
		streamCall(w, answered, Call{Tool: submit, Input: `{"summary":"The script has ended.","verified":true}`})
	default:
		stream(w, `{"role":"assistant","content":"The script has ended."}`, "stop")
	}
}

// record adds a request to the transcript, and returns how many tool results it holds.
func (c *conversation) record(request Request) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.transcript
	if len(t.Requests) == 0 {
		t.FirstRequest, t.Offered = time.Since(c.started), request.ToolNames()
	}
	t.Requests = append(t.Requests, request)
	results := messageTexts(request.Body, "tool")
	// Cline may shorten older results in later requests, so each is kept as it first came.
	for i := len(t.Results); i < min(len(results), len(c.calls)); i++ {
		t.Results = append(t.Results, results[i])
	}
	return len(results)
}

func parseRequest(body []byte) Request {
	request := Request{Body: body, System: strings.Join(messageTexts(body, "system"), "\n")}
	for _, f := range gjson.GetBytes(body, "tools.#.function").Array() {
		parameters := json.RawMessage(cmp.Or(f.Get("parameters").Raw, "null"))
		request.Tools = append(request.Tools, Tool{f.Get("name").Str, f.Get("description").Str, parameters})
	}
	return request
}

func messageTexts(body []byte, role string) []string {
	var texts []string
	for _, message := range gjson.GetBytes(body, fmt.Sprintf("messages.#(role==%q)#", role)).Array() {
		texts = append(texts, message.Get("content").String())
	}
	return texts
}

func streamCall(w http.ResponseWriter, index int, call Call) {
	name, input := gjson.AppendJSONString(nil, call.Tool), gjson.AppendJSONString(nil, cmp.Or(call.Input, "{}"))
	toolCall := fmt.Sprintf(`{"index":0,"id":"call_%d","type":"function","function":{"name":%s,"arguments":%s}}`, index, name, input)
	stream(w, `{"role":"assistant","tool_calls":[`+toolCall+`]}`, "tool_calls")
}

// stream sends one message as server-sent chunks.
func stream(w http.ResponseWriter, delta, finishReason string) {
	const chunk = `data: {"id":"scripted","object":"chat.completion.chunk","created":0,"model":"scripted","choices":[{"index":0,%s}]}` +
		"\n\n"
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, chunk, `"delta":`+delta)
	fmt.Fprintf(w, chunk, `"delta":{},"finish_reason":"`+finishReason+`"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
