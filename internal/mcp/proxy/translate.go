package proxy

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

// relistenWait is the pause before a subscription that ended is opened again.
const relistenWait = 5 * time.Second

// translator plays the session that Cline expects, for a server of mcp.StatelessProtocol.
type translator struct {
	server     link
	deliver    func(message)
	own        *ownRequests
	initialize message
	discovered gjson.Result

	mu         sync.Mutex
	logLevel   string
	subscribed []string // resource URIs
	listening  string   // the id of the open subscriptions/listen
	exchanges  map[string]*exchange
	questions  map[string]func(answer message)
	asked      int
}

func newTranslator(
	initialize message, server link, deliver func(message), own *ownRequests,
) *translator {
	return &translator{
		server: server, deliver: deliver, own: own, initialize: initialize,
		exchanges: map[string]*exchange{}, questions: map[string]func(message){},
	}
}

// withClientMeta returns a request with what initialize said about the client.
func (t *translator) withClientMeta(request message) message {
	params := setRaw(objectOrEmpty(request.params), metaPrefix+"protocolVersion", quote(mcp.StatelessProtocol))
	params = setRaw(params, metaPrefix+"clientCapabilities", objectOrEmpty(t.initialize.param("capabilities")))
	if info := t.initialize.param("clientInfo"); info.IsObject() {
		params = setRaw(params, metaPrefix+"clientInfo", info.Raw)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.logLevel != "" {
		params = setRaw(params, metaPrefix+"logLevel", quote(t.logLevel))
	}
	return request.with("params", params)
}

func (t *translator) fromClient(m message) {
	switch {
	case m.isReply():
		t.takeAnswer(m)
	case m.method == methodInitialized:
		t.listen()
	case m.method == methodCancelled:
		t.cancel(m)
	case m.method == "notifications/roots/list_changed": // the server asks for roots each time it needs them
	case !m.isRequest():
		t.server.send(m)
	case m.method == methodInitialize:
		t.deliver(initializeResult(m, t.discovered))
	case t.keepState(m):
		t.deliver(newResult(m.id, "{}"))
	default:
		t.begin(m)
	}
}

// keepState serves the requests that the protocol has dropped, and reports whether m is one.
func (t *translator) keepState(m message) bool {
	switch m.method {
	case methodPing:
	case methodSetLevel:
		t.mu.Lock()
		t.logLevel = m.param("level").Str
		t.mu.Unlock()
	case methodSubscribe, methodUnsubscribe:
		uri := m.param("uri").Str
		t.mu.Lock()
		t.subscribed = slices.DeleteFunc(t.subscribed, func(other string) bool { return other == uri })
		if m.method == methodSubscribe {
			t.subscribed = append(t.subscribed, uri)
		}
		t.mu.Unlock()
		t.listen()
	default:
		return false
	}
	return true
}

func (t *translator) fromServer(m message) {
	switch {
	case m.isReply():
		t.advance(idKey(m.id), m)
	case !strings.HasPrefix(m.method, "notifications/subscriptions/"):
		t.deliver(m)
	}
}

// listen asks for the notifications that an older server sends unasked, in place of any earlier
// subscription.
func (t *translator) listen() {
	wanted := "{}"
	for _, kind := range []string{"tools", "prompts", "resources"} {
		if t.discovered.Get("capabilities." + kind + ".listChanged").Bool() {
			wanted = setRaw(wanted, kind+"ListChanged", "true")
		}
	}
	request := t.withClientMeta(newMessage("subscriptions/listen", "{}"))
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.subscribed) > 0 {
		wanted = setRaw(wanted, "resourceSubscriptions", config.Raw(t.subscribed))
	}
	if t.listening != "" {
		t.own.forget(t.listening)
		t.server.send(newCancellation(t.listening))
	}
	t.listening = ""
	if wanted != "{}" {
		request = t.own.prepare(request.with("params.notifications", wanted), t.listenEnded)
		t.listening = request.id.Raw
		t.server.send(request)
	}
}

// listenEnded listens again after a lost connection. A server that ended or refused the
// subscription itself is left alone.
func (t *translator) listenEnded(reply message) {
	if reply.failure.Get("code").Int() != codeInternal {
		return
	}
	time.AfterFunc(relistenWait, func() {
		t.mu.Lock()
		current := t.listening == reply.id.Raw
		t.mu.Unlock()
		if current {
			t.listen()
		}
	})
}
