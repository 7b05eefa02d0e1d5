package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

const (
	methodInitialize = "initialize"
	methodListTools  = "tools/list"
	methodCall       = "tools/call"
	methodRead       = "resources/read"
)

var (
	errTimeout  = errors.New("no answer in time")
	errTooLarge = fmt.Errorf("a message is over the limit of %d MiB", diag.MaxMessageSize>>20)
	errEndless  = fmt.Errorf("the list has no end within the limits of %d pages, %d items and %d MiB", diag.MaxPages, maxItems, diag.MaxMessageSize>>20)
)

const (
	maxItems    = 100_000 // of one list
	newProtocol = "2026-07-28"
	clientInfo  = `{"name":"clinectl","version":"1"}`
)

// link carries JSON-RPC messages. They stay raw, because the SDK's client would repair or hide the
// very faults that cost Cline its tools.
type link interface {
	send(ctx context.Context, message []byte) error
	receive(ctx context.Context) ([]byte, error)
	stderr() string
	close()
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
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

// connect starts or dials the server and shakes hands, noting in seen what happens.
// The session must be closed even if that fails.
func connect(ctx context.Context, seen *observation) *Session {
	s, began := &Session{seen: seen}, time.Now()
	if seen.Type == config.Stdio {
		s.link, seen.err = startStdio(ctx, seen)
	} else {
		s.link, seen.err = dialHTTP(ctx, seen)
	}
	if seen.step = methodInitialize; seen.err != nil {
		return s
	}
	hello := fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, seen.protocol(), clientInfo)
	ctx, cancel := context.WithTimeoutCause(ctx, seen.wait(host.StartLimit), errTimeout)
	defer cancel()
	if seen.greeting, seen.err = s.request(ctx, methodInitialize, hello); seen.err == nil {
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

// ownRefusal returns the server's error answer, if err is one. The SDK wraps another of that type around a request that never arrived.
func ownRefusal(err error) *jsonrpc.Error {
	refusal, _ := err.(*jsonrpc.Error) //nolint:errorlint // A wrapped one is the SDK's.
	return refusal
}

// speaksOnlyNewProtocol asks in the way of the MCP version that has no initialize.
func (s *Session) speaksOnlyNewProtocol(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, linger/2)
	defer cancel()
	result, _ := s.exchange(ctx, "server/discover", fmt.Sprintf(`{"_meta":{%q:%q,%q:%s,%q:{}}}`,
		mcp.MetaKeyProtocolVersion, newProtocol, mcp.MetaKeyClientInfo, clientInfo, mcp.MetaKeyClientCapabilities))
	versions := itemsOf(result.Get("supportedVersions"))
	return len(versions) > 0 && !slices.ContainsFunc(versions, func(v gjson.Result) bool { return slices.Contains(host.AcceptedProtocols, v.Str) })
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
		switch replyID, failure := reply.Get("id"), reply.Get("error"); {
		case reply.Get("method").Exists():
			err = s.answer(ctx, reply)
		case replyID.String() != id:
		case failure.Type != gjson.Null:
			return gjson.Result{}, &jsonrpc.Error{Code: failure.Get("code").Int(), Message: failure.Get("message").String(), Data: json.RawMessage(failure.Get("data").Raw)}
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
	switch {
	case len(reply.ID) == 0:
		return nil
	case request.Get("method").Str == "ping":
		reply.Result = json.RawMessage("{}")
	default:
		reply.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
	}
	return s.send(ctx, reply)
}

// follow returns the items under key on page and on all pages after it, as far as it gets.
func (s *Session) follow(ctx context.Context, method, key string, page gjson.Result) (items []gjson.Result, err error) {
	cursors, size := map[string]bool{}, 0
	for {
		items = append(items, itemsOf(page.Get(key))...)
		cursor := page.Get("nextCursor")
		if size += len(page.Raw); cursor.String() == "" {
			return items, nil
		}
		if cursors[cursor.Raw] || len(cursors)+1 >= diag.MaxPages || len(items) >= maxItems || size > diag.MaxMessageSize {
			return items, errEndless
		}
		cursors[cursor.Raw] = true
		if page, err = s.request(ctx, method, `{"cursor":`+cursor.Raw+`}`); err != nil {
			return items, err
		}
	}
}

// itemsOf returns a list's first maxItems items. Anything else has none.
func itemsOf(list gjson.Result) []gjson.Result {
	var items []gjson.Result
	if list.IsArray() {
		list.ForEach(func(_, item gjson.Result) bool {
			items = append(items, item)
			return len(items) < maxItems
		})
	}
	return items
}
