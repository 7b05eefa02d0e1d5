package proxy

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
)

// sessionSetup is what Cline has said that each new server must hear too.
type sessionSetup struct {
	initialize    message
	established   bool // Cline's initialize was accepted, by the server or from memory
	logLevel      message
	subscriptions map[string]message // by the resource's URI
}

// note is called for each message that is meant for the server.
func (s *sessionSetup) note(m message) {
	if !m.isRequest() {
		return
	}
	switch m.method {
	case methodInitialize:
		s.initialize = m
	case methodSetLevel:
		s.logLevel = m
	case methodSubscribe:
		if s.subscriptions == nil {
			s.subscriptions = map[string]message{}
		}
		s.subscriptions[m.param("uri").Str] = m
	case methodUnsubscribe:
		delete(s.subscriptions, m.param("uri").Str)
	}
}

// settings returns the requests to repeat after the handshake.
func (s *sessionSetup) settings() []message {
	settings := slices.Collect(maps.Values(s.subscriptions))
	if s.logLevel.raw != "" {
		settings = append(settings, s.logLevel)
	}
	return settings
}

// answerWithoutServer answers the requests that are no reason to start the server.
// The caller holds s.mu.
func (s *supervisor) answerWithoutServer(request message) (reply message, answered bool) {
	switch {
	case request.method == methodInitialize:
		s.session.established = true
		return newResult(request.id, greetingFor(request, s.relay.memory.greeting())), true
	case request.method == methodPing:
		return newResult(request.id, "{}"), true
	case request.method == methodSetLevel && s.current == nil: // the next handshake repeats it
		return newResult(request.id, "{}"), true
	case !isListRequest(request) || request.param("cursor").Exists():
		return message{}, false
	case request.id.Type == gjson.Number && request.id.Num >= firstRelayID:
		return message{}, false // the relay asks for itself only when it needs the server's word
	}
	return s.listFromMemory(request)
}

func (s *supervisor) listFromMemory(request message) (reply message, answered bool) {
	method := request.method
	items, known := s.relay.memory.list(method)
	switch {
	case known:
	case !s.onDemand || s.relay.memory.greeting() == "":
		return message{}, false
	case !s.relay.memory.declares(method) && isOptionalList(method):
		return newError(request.id, codeNoMethod, "the server has no "+mcp.CapabilityOf(method)), true
	case s.relay.memory.declares(method) && !isOptionalList(method):
		return message{}, false
	default:
		// An editor asks for every list whenever a window opens. This one has never been seen,
		// as happens while a database is down, so Cline hears of it once the server has started.
		items = s.relay.memory.assumeEmpty(method)
	}
	return newResult(request.id, `{"`+mcp.ListKey(method)+`":`+items+"}"), true
}

// greetingFor returns a remembered result of initialize with a version that both ends know.
// It says that the lists can change, as they may once the server starts.
func greetingFor(initialize message, greeting string) string {
	version := gjson.Get(greeting, "protocolVersion").Str
	asked := initialize.param("protocolVersion").Str
	if slices.Contains(host.AcceptedProtocols, asked) {
		version = min(version, asked)
	}
	for _, capability := range []string{"tools", "resources", "prompts"} {
		path := "capabilities." + capability
		if gjson.Get(greeting, path).IsObject() {
			greeting = setRaw(greeting, path+".listChanged", "true")
		}
	}
	return setRaw(greeting, "protocolVersion", quote(version))
}
