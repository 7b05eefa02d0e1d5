package testutil

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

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

	label string // finds the task among Cline's records
}

func parseRequest(body []byte) Request {
	request := Request{Body: body, System: strings.Join(messageTexts(body, "system"), "\n")}
	for _, function := range gjson.GetBytes(body, "tools.#.function").Array() {
		request.Tools = append(request.Tools, Tool{
			Name:        function.Get("name").Str,
			Description: function.Get("description").Str,
			Parameters:  json.RawMessage(cmp.Or(function.Get("parameters").Raw, "null")),
		})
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

// resultOf returns the result of a tool call, if the request holds it.
func (r Request) resultOf(callID string) (text string, found bool) {
	result := gjson.GetBytes(r.Body, fmt.Sprintf("messages.#(tool_call_id==%q).content", callID))
	return result.String(), result.Exists()
}
