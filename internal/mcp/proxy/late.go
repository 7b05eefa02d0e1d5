package proxy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/remembered"
)

// opener starts or dials a server. Ended gets why a started one has ended.
type opener func(ended func(reason string, err error)) (link, error)

// lateLink answers from memory, and opens the server at the first request that needs it. A start that fails is tried again at the next.
type lateLink struct {
	relay    *relay
	open     opener
	ended    func(reason string, err error)
	answers  remembered.Answers
	patience time.Duration
	life     context.Context // it ends at close
	stop     context.CancelFunc
	starts   sync.WaitGroup // each lasts until its server is ready, or has failed and ended

	mu       sync.Mutex
	opening  []message // initialize, and what else a server must hear first
	waiting  []message
	starting bool
	begun    link // from the start of the handshake
	server   link // from its end
}

func (l *lateLink) send(m message) {
	l.mu.Lock()
	server, reply := l.server, message{}
	if server == nil {
		server, reply = l.take(m)
	}
	l.mu.Unlock()
	if server != nil {
		server.send(m)
	} else if reply.raw != "" {
		l.relay.fromServer(reply)
	}
}

// take deals with a message before the server is ready. It returns the link that must have it now, or else any reply from memory.
func (l *lateLink) take(m message) (now link, reply message) {
	isOwn := m.id.Type == gjson.Number && m.id.Num >= firstRelayID // the relay's own lists must come from the server
	list, known := l.answers.Lists[m.method]
	declared := gjson.GetBytes(l.answers.Greeting, "capabilities."+capabilityOf(m.method)).Exists()
	switch {
	case l.life.Err() != nil:
	case m.isReply(): // a server may ask something during its handshake
		return l.begun, message{}
	case m.method == methodCancelled:
		l.waiting = slices.DeleteFunc(l.waiting, func(held message) bool { return idKey(held.id) == idKey(m.param("requestId")) })
	case !m.isRequest():
	case m.method == methodInitialize:
		return nil, l.greet(m)
	case m.method == "logging/setLevel" && len(l.opening) > 0:
		l.opening = append(l.opening[:1], m)
		return nil, newResult(m.id, "{}")
	case m.method == "ping":
		return nil, newResult(m.id, "{}")
	case known && !isOwn && !m.param("cursor").Exists():
		return nil, newResult(m.id, `{"`+mcp.ListKey(m.method)+`":`+string(list)+"}")
	case isOptionalList(m.method) && !declared:
		return nil, newError(m.id, codeNoMethod, "the server has no "+capabilityOf(m.method))
	case len(l.opening) == 0: // apart from send, whose caller may hold the lock of a call's ticket
		go l.relay.fromServer(newError(m.id, codeInternal, "initialize has to come first"))
	default:
		if l.waiting = append(l.waiting, m); !l.starting {
			l.starting = true
			opening := slices.Clone(l.opening)
			l.starts.Go(func() { l.start(opening) })
		}
	}
	return nil, message{}
}

// greet answers with a version that both ends know, and says that the lists can change, as they may once the server starts.
func (l *lateLink) greet(initialize message) message {
	result := string(l.answers.Greeting)
	version := gjson.Get(result, "protocolVersion").Str
	if asked := initialize.param("protocolVersion").Str; slices.Contains(host.AcceptedProtocols, asked) {
		version = min(version, asked)
	}
	for _, capability := range []string{"tools", "resources", "prompts"} {
		if gjson.Get(result, "capabilities."+capability).IsObject() {
			result = setRaw(result, "capabilities."+capability+".listChanged", "true")
		}
	}
	l.opening = []message{initialize}
	return newResult(initialize.id, setRaw(result, "protocolVersion", quote(version)))
}

func (l *lateLink) start(opening []message) {
	greetings, deaths, ready := make(chan message, 1), make(chan string, 1), make(chan bool, 1)
	// A server that dies in its handshake fails only the calls that wait. One that dies later ends the proxy.
	server, err := l.open(func(reason string, err error) {
		deaths <- reason
		go func() {
			if <-ready {
				l.ended(reason, err)
			}
		}()
	})
	if err != nil {
		l.fail(withHint(err))
		return
	}
	l.mu.Lock()
	l.begun = server
	l.mu.Unlock()
	server.send(l.relay.own.prepare(opening[0], func(reply message) { greetings <- reply }))
	reason := l.await(greetings, deaths)
	if ready <- reason == ""; reason != "" {
		l.fail(reason)
		server.close(l.life)
		return
	}
	server.send(initializedNotice())
	for _, setting := range opening[1:] {
		server.send(l.relay.own.prepare(setting, func(message) {}))
	}
	l.relay.compareLists() // its requests join those that wait
	l.release(server)
}

// await returns why the handshake failed, or "".
func (l *lateLink) await(greetings <-chan message, deaths <-chan string) string {
	select {
	case reply := <-greetings:
		if reply.failed() {
			return reply.failure.Get("message").Str
		}
		l.relay.memory.noteGreeting(reply.result)
		return ""
	case reason := <-deaths:
		return reason
	case <-l.life.Done():
		return "the proxy was stopped"
	case <-time.After(l.patience):
		return fmt.Sprintf("it gave no answer within %v", l.patience)
	}
}

// release sends what has waited: the lists first, so that they are compared even if the task ends with its call.
func (l *lateLink) release(server link) {
	for {
		l.mu.Lock()
		waiting := l.waiting
		if l.waiting = nil; len(waiting) == 0 {
			l.server = server
			l.mu.Unlock()
			return
		}
		l.mu.Unlock()
		var others []message
		for _, m := range waiting {
			if mcp.ListKey(m.method) != "" {
				server.send(m)
			} else {
				others = append(others, m)
			}
		}
		for _, m := range others {
			server.send(m)
		}
	}
}

func (l *lateLink) fail(reason string) {
	l.mu.Lock()
	waiting := l.waiting
	l.waiting, l.starting, l.begun = nil, false, nil
	l.mu.Unlock()
	reason = "the server could not be started: " + reason
	for _, m := range waiting {
		if m.method == methodCallTool {
			l.relay.fromServer(newToolResult(m.id, "clinectl proxy: "+reason, true))
		} else {
			l.relay.fromServer(newError(m.id, codeInternal, reason))
		}
	}
}

func (l *lateLink) close(ctx context.Context) {
	l.mu.Lock()
	l.stop() // under the lock, so that no start follows
	l.mu.Unlock()
	l.starts.Wait()
	if l.server != nil {
		l.server.close(ctx)
	}
}
