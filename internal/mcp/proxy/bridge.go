package proxy

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
)

const (
	// metaPrefix starts the sjson and gjson paths of mcp.StatelessProtocol's keys in _meta.
	metaPrefix = `_meta.io\.modelcontextprotocol/`

	// holdWait is how long messages that were sent straight after initialize wait to learn which
	// protocol they need.
	holdWait = time.Second
	// discoverWait is for a server that refused initialize for another reason, and ignores what it
	// does not know.
	discoverWait = 3 * time.Second
)

// bridge passes everything through, unless the server refuses initialize and turns out to speak
// mcp.StatelessProtocol. From then on a translator stands in between.
type bridge struct {
	serverLink
	deliver func(message)
	own     ownRequests

	releasing sync.Mutex // keeps held messages in order

	mu          sync.Mutex
	initialize  message // while it has no reply
	holding     bool
	discovering bool
	held        []message
	translator  *translator
}

func newBridge(deliver func(message)) *bridge {
	return &bridge{deliver: deliver, own: ownRequests{first: firstBridgeID}}
}

func (b *bridge) send(m message) {
	b.mu.Lock()
	translator := b.translator
	hold := b.holding && !m.isReply() && len(b.held) < sendQueue
	if hold {
		b.held = append(b.held, m)
	} else if m.method == methodInitialize && m.isRequest() && translator == nil {
		b.initialize = m
		b.holding = true
		time.AfterFunc(holdWait, b.release)
	}
	b.mu.Unlock()
	if !hold {
		b.forward(translator, m)
	}
}

func (b *bridge) forward(translator *translator, m message) {
	if translator != nil {
		translator.fromClient(m)
	} else {
		b.serverLink.send(m)
	}
}

// release sends what was held, in order.
func (b *bridge) release() {
	b.releasing.Lock()
	defer b.releasing.Unlock()
	for {
		b.mu.Lock()
		held := b.held
		translator := b.translator
		if b.discovering || len(held) == 0 {
			b.holding = b.discovering
			b.mu.Unlock()
			return
		}
		b.held = nil
		b.mu.Unlock()
		for _, m := range held {
			b.forward(translator, m)
		}
	}
}

func (b *bridge) receive(m message) {
	if m.isReply() && b.own.claim(m) {
		return
	}
	b.mu.Lock()
	initialize := b.initialize
	translator := b.translator
	answers := m.answers(initialize)
	refused := answers && (m.failed() || m.result.Get("protocolVersion").Str == mcp.StatelessProtocol)
	if answers {
		b.initialize = message{}
		b.discovering = refused
	}
	b.mu.Unlock()
	switch {
	case refused:
		go b.discover(initialize, m)
	case answers:
		go b.release()
		b.deliver(m)
	case translator != nil:
		translator.fromServer(m)
	default:
		b.deliver(m)
	}
}

// discover answers initialize from server/discover, or else with the server's own refusal.
func (b *bridge) discover(initialize, refusal message) {
	translator := newTranslator(initialize, b.serverLink, b.deliver, &b.own)
	found := b.askToDiscover(translator)
	translator.discovered = found.result
	versions := found.result.Get("supportedVersions")
	if !versions.Exists() { // the refusal may name them, and then tools are worth a try
		versions = refusal.failure.Get("data.supported")
		translator.discovered = gjson.Parse(`{"capabilities":{"tools":{}}}`)
	}
	isStateless := func(version gjson.Result) bool { return version.Str == mcp.StatelessProtocol }

	reply := refusal
	b.mu.Lock()
	b.discovering = false
	if slices.ContainsFunc(versions.Array(), isStateless) {
		b.translator = translator
		reply = initializeResult(initialize, translator.discovered)
	} else if needsLogin(found) { // the login is what to repair first
		reply = found.with("id", initialize.id.Raw)
	}
	b.mu.Unlock()
	b.deliver(reply)
	b.release()
}

// askToDiscover returns the reply to server/discover, or an empty message if none comes in time.
func (b *bridge) askToDiscover(translator *translator) message {
	replies := make(chan message, 1)
	request := translator.withClientMeta(newMessage("server/discover", "{}"))
	b.serverLink.send(b.own.prepare(request, func(reply message) { replies <- reply }))
	select {
	case reply := <-replies:
		return reply
	case <-time.After(discoverWait):
		return message{}
	}
}

func initializeResult(initialize message, discovered gjson.Result) message {
	version := mcp.AgreedProtocol(initialize.param("protocolVersion").Str)
	info := cmp.Or(
		discovered.Get(metaPrefix+"serverInfo").Raw,
		discovered.Get("serverInfo").Raw,
		`{"name":"unnamed","version":"0"}`,
	)
	result := setRaw("{}", "protocolVersion", quote(version))
	result = setRaw(result, "capabilities", objectOrEmpty(discovered.Get("capabilities")))
	result = setRaw(result, "serverInfo", info)
	if instructions := discovered.Get("instructions"); instructions.Type == gjson.String {
		result = setRaw(result, "instructions", instructions.Raw)
	}
	return newResult(initialize.id, result)
}

func objectOrEmpty(value gjson.Result) string {
	if value.IsObject() {
		return value.Raw
	}
	return "{}"
}
