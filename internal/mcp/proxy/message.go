package proxy

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
)

// The methods that the proxy looks at.
const (
	methodInitialize   = "initialize"
	methodInitialized  = "notifications/initialized"
	methodCancelled    = "notifications/cancelled"
	methodCallTool     = "tools/call"
	methodListTools    = "tools/list"
	methodToolsChanged = "notifications/tools/list_changed"
	methodPing         = "ping"
	methodSetLevel     = "logging/setLevel"
	methodSubscribe    = "resources/subscribe"
	methodUnsubscribe  = "resources/unsubscribe"
	methodRead         = "resources/read"
)

// JSON-RPC error codes.
const (
	codeParse         = -32700
	codeNoMethod      = -32601
	codeInvalidParams = -32602
	codeInternal      = -32603
)

// message is one JSON-RPC message. Raw is what gets passed on; the other fields are views of it.
type message struct {
	raw                         string
	method                      string
	id, params, result, failure gjson.Result
	versioned                   bool // it says "jsonrpc"
	extended                    bool // it has a field that JSON-RPC does not
}

// parse reads a valid JSON object. Of repeated keys it takes the last, as Cline and most servers do.
func parse(raw string) message {
	m := message{raw: raw}
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "jsonrpc":
			m.versioned = true
		case "id":
			m.id = value
		case "method":
			m.method = value.Str
		case "params":
			m.params = value
		case "result":
			m.result = value
		case "error":
			m.failure = value
		default:
			m.extended = true
		}
		return true
	})
	return m
}

func (m message) isRequest() bool { return m.method != "" && m.id.Type != gjson.Null }
func (m message) isReply() bool   { return m.method == "" && (m.result.Exists() || m.failure.Exists()) }
func (m message) failed() bool    { return m.failure.Type != gjson.Null }

// answers reports whether m is the reply to request.
func (m message) answers(request message) bool {
	return m.isReply() && request.isRequest() && idKey(m.id) == idKey(request.id)
}

// isProtocol tells a message from a log line in JSON. Cline's CLI accepts a reply that lacks
// "jsonrpc".
func (m message) isProtocol() bool {
	if m.versioned {
		return m.method != "" || m.id.Exists() || m.isReply()
	}
	return m.isReply() && m.id.Exists() && !m.extended
}

// toolFailed is true of the result of a tool that reports an error.
func (m message) toolFailed() bool { return m.result.Get("isError").Bool() }

func (m message) param(name string) gjson.Result { return config.Field(m.params, name) }

// idKey is equal for ids that are, however they are spelled. It shares no memory with the message.
func idKey(id gjson.Result) string {
	if id.Type == gjson.String {
		return `"` + id.Str + `"`
	}
	return strings.Clone(id.String())
}

// with returns the message with a JSON value set at an sjson path.
func (m message) with(path, value string) message { return parse(setRaw(m.raw, path, value)) }

// replacing returns the message with other text in place of one of its top-level values.
func (m message) replacing(old gjson.Result, value string) message {
	return parse(m.raw[:old.Index] + value + m.raw[old.Index+len(old.Raw):])
}

func setRaw(object, path, value string) string {
	if edited, err := sjson.SetRaw(object, path, value); err == nil {
		return edited
	}
	return object // the path leads through something that is not an object
}

func without(object, key string) string {
	edited, _ := sjson.Delete(object, key) // it fails only on an empty path
	return edited
}

func quote(text string) string { return config.Raw(text) }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// newMessage returns a notification. Setting an id makes it a request.
func newMessage(method, params string) message {
	return parse(`{"jsonrpc":"2.0","method":` + quote(method) + `,"params":` + params + `}`)
}

func newResult(id gjson.Result, result string) message {
	return parse(`{"jsonrpc":"2.0","id":` + id.Raw + `,"result":` + result + `}`)
}

func newToolResult(id gjson.Result, text string, failed bool) message {
	content := `[{"type":"text","text":` + quote(text) + `}]`
	return newResult(id, `{"content":`+content+`,"isError":`+strconv.FormatBool(failed)+"}")
}

// newError returns a reply that is the proxy's own, and says so.
func newError(id gjson.Result, code int, text string) message {
	failure := `{"code":` + strconv.Itoa(code) + `,"message":` + quote(ownPrefix+text) + `}`
	return parse(`{"jsonrpc":"2.0","id":` + id.Raw + `,"error":` + failure + `}`)
}

func newCancellation(id string) message { return newMessage(methodCancelled, `{"requestId":`+id+`}`) }
