package proxy

import (
	"fmt"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

const maxRounds = 10

// exchange is one of Cline's requests. A server of mcp.StatelessProtocol sends no requests of its
// own: it replies with questions, and is asked again with the answers.
type exchange struct {
	request message
	rounds  int
	current string // the id under which the server knows it
}

func (t *translator) begin(request message) {
	t.mu.Lock()
	t.exchanges[idKey(request.id)] = &exchange{request: request, current: request.id.Raw}
	t.mu.Unlock()
	t.server.send(t.withClientMeta(request))
}

// end returns the exchange with this key, if any, and forgets it.
func (t *translator) end(key string) *exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.exchanges[key]
	delete(t.exchanges, key)
	return x
}

func (t *translator) cancel(m message) {
	if x := t.end(idKey(m.param("requestId"))); x != nil {
		t.own.forget(x.current)
		t.server.send(m.with("params.requestId", x.current))
	}
}

// advance takes the server's reply in an exchange.
func (t *translator) advance(key string, reply message) {
	if reply.result.Get("resultType").Str == "input_required" {
		questions := config.Members(reply.result.Get("inputRequests"))
		go t.ask(key, questions, "{}", reply.result.Get("requestState"))
	} else if x := t.end(key); x != nil {
		t.deliver(forOlderClient(x.request.method, reply.replacing(reply.id, x.request.id.Raw)))
	}
}

// forOlderClient rewrites what an older client would misread in a result.
func forOlderClient(method string, reply message) message {
	structured := config.Field(reply.result, "structuredContent")
	switch {
	case mcp.ListKey(method) != "" && reply.result.Get("nextCursor").Raw == `""`:
		return reply.with("result.resultType", `"complete"`) // which tells mcp.Pages that the cursor counts
	case method == methodCallTool && structured.Exists() && !structured.IsObject():
		// Cline takes only an object here, and would refuse the whole result.
		result := without(reply.result.Raw, "structuredContent")
		if len(config.Items(reply.result.Get("content"))) == 0 {
			result = setRaw(result, "content", `[{"type":"text","text":`+quote(structured.Raw)+`}]`)
		}
		return reply.replacing(reply.result, result)
	}
	return reply
}

func (t *translator) giveUp(key, reason string) {
	if x := t.end(key); x != nil {
		t.deliver(newError(x.request.id, codeInternal, reason))
	}
}

// ask puts the questions to Cline one by one, and then goes back to the server.
func (t *translator) ask(key string, questions []config.Member, answers string, state gjson.Result) {
	if len(questions) == 0 {
		t.resume(key, answers, state)
		return
	}
	question := questions[0]
	method := question.Value.Get("method").Str
	// The CLI declares no capability, and would never answer.
	if !config.Field(t.initialize.param("capabilities"), mcp.CapabilityOf(method)).Exists() {
		t.giveUp(key, fmt.Sprintf("the server needs %s, which this client does not offer", method))
		return
	}
	t.mu.Lock()
	t.asked++
	id := quote(fmt.Sprint("clinectl-", t.asked))
	t.questions[id] = func(answer message) {
		if answer.failed() {
			reason := answer.failure.Get("message").Str
			t.giveUp(key, fmt.Sprintf("the client refused the server's %s: %s", method, reason))
			return
		}
		path := ":" + gjson.Escape(question.Key.Str)
		t.ask(key, questions[1:], setRaw(answers, path, answer.result.Raw), state)
	}
	t.mu.Unlock()
	t.deliver(newMessage(method, objectOrEmpty(question.Value.Get("params"))).with("id", id))
}

func (t *translator) takeAnswer(answer message) {
	key := idKey(answer.id)
	t.mu.Lock()
	then := t.questions[key]
	delete(t.questions, key)
	t.mu.Unlock()
	if then != nil {
		then(answer)
	} else {
		t.server.send(answer)
	}
}

func (t *translator) resume(key, answers string, state gjson.Result) {
	t.mu.Lock()
	x := t.exchanges[key]
	t.mu.Unlock()
	if x == nil { // cancelled
		return
	}
	x.rounds++
	if x.rounds > maxRounds {
		t.giveUp(key, fmt.Sprintf("the server still wants more input after %d rounds", maxRounds))
		return
	}
	request := t.withClientMeta(x.request)
	if answers != "{}" {
		request = request.with("params.inputResponses", answers)
	}
	if state.Exists() {
		request = request.with("params.requestState", state.Raw)
	}
	request = t.own.prepare(request, func(reply message) { t.advance(key, reply) })
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exchanges[key] == x {
		x.current = request.id.Raw
		t.server.send(request)
	}
}
