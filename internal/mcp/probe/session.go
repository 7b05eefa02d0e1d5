package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
)

const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"
	methodListTools  = "tools/list"
	methodCall       = "tools/call"
	methodRead       = "resources/read"
)

var (
	errTimeout  = errors.New("no answer in time")
	errTooLarge = mcp.ErrTooLarge
)

const clientInfo = `{"name":"clinectl","version":"1"}`

// The codes of error answers.
const (
	codeMethodNotFound     = -32601
	codeUnsupportedVersion = -32022
)

// link carries JSON-RPC messages.
type link interface {
	send(ctx context.Context, message []byte) error
	receive(ctx context.Context) ([]byte, error)
	stderr() string
	close()
}

// errorAnswer is the "error" of a JSON-RPC answer.
type errorAnswer struct {
	Code    int64  `json:"code"`
	Message string `json:"message"`
	Data    string `json:"-"`
}

func (e *errorAnswer) Error() string { return e.Message }

func readErrorAnswer(failure gjson.Result) *errorAnswer {
	return &errorAnswer{
		Code:    failure.Get("code").Int(),
		Message: failure.Get("message").String(),
		Data:    failure.Get("data").Raw,
	}
}

// Session is a connection to a server, for one request at a time.
type Session struct {
	link   link
	seen   *observation
	lastID int
}

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *errorAnswer    `json:"error,omitempty"`
}

// connect starts or dials the server and shakes hands, noting in seen what happens.
// The session must be closed even if that fails.
func connect(ctx context.Context, seen *observation) *Session {
	s := &Session{seen: seen}
	began := time.Now()
	if seen.Type == config.Stdio {
		s.link, seen.err = startStdio(ctx, seen)
	} else {
		s.link, seen.err = dialHTTP(ctx, seen)
	}
	seen.step = methodInitialize
	if seen.err != nil {
		return s
	}
	const helloForm = `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`
	hello := fmt.Sprintf(helloForm, seen.protocol(), clientInfo)
	ctx, cancel := context.WithTimeoutCause(ctx, seen.wait(host.StartLimit), errTimeout)
	defer cancel()
	seen.greeting, seen.err = s.request(ctx, methodInitialize, hello)
	if seen.err == nil {
		seen.startTook = time.Since(began)
		seen.err = s.send(ctx, message{Method: "notifications/initialized"})
	} else if isRefusal(seen.err) {
		seen.newOnly = s.speaksOnlyNewProtocol(ctx)
	}
	return s
}

// isRefusal reports whether the server read a request and said no.
func isRefusal(err error) bool {
	status, ok := errors.AsType[*httpError](err)
	return ownRefusal(err) != nil || ok && status.status == http.StatusBadRequest
}

// ownRefusal returns the server's error answer, if err is one.
func ownRefusal(err error) *errorAnswer {
	refusal, _ := errors.AsType[*errorAnswer](err)
	return refusal
}

// proxyFailure returns the zero value unless err is an answer that the proxy gave itself.
func proxyFailure(err error) mcp.ProxyFailure {
	var failure mcp.ProxyFailure
	if refusal := ownRefusal(err); refusal != nil {
		failure, _ = mcp.ReadProxyFailure(refusal.Data)
	}
	return failure
}

// speaksOnlyNewProtocol asks in the way of the MCP version that has no initialize.
func (s *Session) speaksOnlyNewProtocol(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, linger/2)
	defer cancel()
	const meta = `{"_meta":{"%[1]sprotocolVersion":%[2]q,"%[1]sclientInfo":%[3]s,` +
		`"%[1]sclientCapabilities":{}}}`
	params := fmt.Sprintf(meta, "io.modelcontextprotocol/", mcp.StatelessProtocol, clientInfo)
	result, _ := s.exchange(ctx, methodDiscover, params)
	versions := mcp.Items(result.Get("supportedVersions"))
	isAccepted := func(version gjson.Result) bool {
		return slices.Contains(host.AcceptedProtocols, version.Str)
	}
	return len(versions) > 0 && !slices.ContainsFunc(versions, isAccepted)
}

// Close ends the connection, and every process of the server.
func (s *Session) Close() {
	if s.link != nil {
		s.link.close()
	}
}

func (s *Session) send(ctx context.Context, m message) error {
	m.Version = "2.0"
	encoded, err := json.Marshal(m)
	if err == nil {
		err = s.link.send(ctx, encoded)
	}
	return withCause(ctx, err)
}

// withCause prefers the reason why ctx ended to the error that its end provoked.
func withCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// request sends a request whose params are JSON text or empty, and returns its result.
func (s *Session) request(ctx context.Context, method, params string) (gjson.Result, error) {
	result, err := s.exchange(ctx, method, params)
	if err != nil {
		s.seen.stderr = s.link.stderr()
	}
	return result, withCause(ctx, err)
}

// cancel tells the server that no one waits for the last request any more.
func (s *Session) cancel(ctx context.Context, reason string) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), linger)
	defer stop()
	params := fmt.Sprintf(`{"requestId":%d,"reason":%q}`, s.lastID, reason)
	err := s.send(ctx, message{Method: "notifications/cancelled", Params: json.RawMessage(params)})
	if err == nil && s.seen.Type == config.Stdio {
		// The server is about to be ended. Its answer to a ping shows that it has read this far.
		_, _ = s.exchange(ctx, "ping", "")
	}
}

func (s *Session) exchange(ctx context.Context, method, params string) (gjson.Result, error) {
	s.lastID++
	id := fmt.Sprint(s.lastID)
	err := s.send(ctx, message{ID: json.RawMessage(id), Method: method, Params: json.RawMessage(params)})
	for err == nil {
		var data []byte
		if data, err = s.link.receive(ctx); err != nil {
			break
		}
		reply := gjson.ParseBytes(data)
		replyID := reply.Get("id")
		failure := reply.Get("error")
		switch {
		case reply.Get("method").Exists():
			err = s.answer(ctx, reply)
		case replyID.String() != id:
		case failure.Type != gjson.Null:
			return gjson.Result{}, readErrorAnswer(failure)
		case reply.Get("result").Exists() || reply.Get("jsonrpc").Exists():
			s.seen.checkEnvelope(reply)
			return reply.Get("result"), nil
		}
	}
	return gjson.Result{}, err
}

// answer replies to a server's own request as a client with no capabilities does.
func (s *Session) answer(ctx context.Context, request gjson.Result) error {
	reply := message{ID: json.RawMessage(request.Get("id").Raw)}
	if request.Get("method").Str == "roots/list" {
		s.seen.askedForRoots = true
	}
	switch {
	case len(reply.ID) == 0:
		return nil
	case request.Get("method").Str == "ping":
		reply.Result = json.RawMessage("{}")
	default:
		reply.Error = &errorAnswer{Code: codeMethodNotFound, Message: "Method not found"}
	}
	return s.send(ctx, reply)
}

// follow returns the items on page and on all pages after it, as far as it gets.
func (s *Session) follow(
	ctx context.Context, method string, page gjson.Result,
) ([]gjson.Result, error) {
	pages := mcp.Pages{Method: method}
	for {
		cursor, err := pages.Add(page)
		if cursor != "" {
			page, err = s.request(ctx, method, `{"cursor":`+cursor+`}`)
		}
		if cursor == "" || err != nil {
			return pages.Items, err
		}
	}
}
