package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

type echoArguments struct {
	Text string `json:"text,omitempty"`
}

// sdkServer has the tool echo, which counts its runs.
func sdkServer(runs *atomic.Int32, options *mcp.ServerOptions) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, options)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"},
		func(_ context.Context, _ *mcp.CallToolRequest, in echoArguments) (*mcp.CallToolResult, any, error) {
			runs.Add(1)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
		})
	return server
}

func sdkHandler(transport config.Transport, server *mcp.Server, options *mcp.StreamableHTTPOptions) http.Handler {
	get := func(*http.Request) *mcp.Server { return server }
	if transport == config.SSE {
		return mcp.NewSSEHandler(get, nil)
	}
	return mcp.NewStreamableHTTPHandler(get, options)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func dial(t *testing.T, transport config.Transport, url string) *client {
	headers := map[string]string{"X-Api-Key": "open-sesame", "Authorization": "Bearer open-sesame"}
	return start(t, testEnv(t), wrap.Spec{Server: config.Server{Type: transport, URL: url, Headers: headers}})
}

func eachTransport(t *testing.T, test func(*testing.T, config.Transport)) {
	for _, transport := range []config.Transport{config.SSE, config.StreamableHTTP} {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			test(t, transport)
		})
	}
}

// peek returns the message that a request carries, and leaves it to be read again.
func peek(r *http.Request) message {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	return parse(string(body))
}

func TestRemoteCallsAtOnceAndTheServersOwnRequests(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport config.Transport) {
		server := sdkServer(new(atomic.Int32), nil)
		handler := sdkHandler(transport, server, nil)
		streaming := make(chan struct{}, 2)
		cline := dial(t, transport, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Api-Key") != "open-sesame" {
				t.Errorf("%s came without the entry's header", r.Method)
			}
			if r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") != "2025-11-25" {
				t.Errorf("%s came without the protocol version", r.Method)
			}
			if r.Method == http.MethodGet {
				w = flushSignal{w, streaming}
			}
			handler.ServeHTTP(w, r)
		}))
		cline.initialize("{}")
		const calls = 64
		for id := range calls {
			cline.ask(id+1, methodCallTool, fmt.Sprintf(`{"name":"echo","arguments":{"text":"%d"}}`, id+1))
		}
		seen := map[string]bool{}
		for range calls {
			reply := cline.hear()
			if id := reply.Get("id").Raw; reply.Get("result.content.0.text").Str == id {
				seen[id] = true
			}
		}
		if len(seen) != calls {
			t.Errorf("%d of %d calls got their own answer", len(seen), calls)
		}
		<-streaming
		for session := range server.Sessions() {
			pinged := make(chan error)
			go func() { pinged <- session.Ping(t.Context(), nil) }()
			cline.reply(cline.expect("method", "ping"), "{}")
			if err := <-pinged; err != nil {
				t.Error(err)
			}
		}
	})
}

// flushSignal says when a response has begun.
type flushSignal struct {
	http.ResponseWriter
	flushed chan<- struct{}
}

func (f flushSignal) Flush() {
	f.ResponseWriter.(http.Flusher).Flush()
	select {
	case f.flushed <- struct{}{}:
	default:
	}
}

func TestRenewsAnExpiredSession(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport config.Transport) {
		var posts, handshakes atomic.Int32
		server := sdkServer(new(atomic.Int32), nil)
		var handler atomic.Value
		handler.Store(sdkHandler(transport, server, nil))
		cline := dial(t, transport, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch peek(r).method {
			case methodInitialize:
				handshakes.Add(1)
			case methodCallTool:
				posts.Add(1)
			}
			handler.Load().(http.Handler).ServeHTTP(w, r)
		}))
		cline.initialize("{}")
		cline.callTool(1, "echo")
		cline.expect("id", "1", "error", "")

		handler.Store(sdkHandler(transport, server, nil)) // one that knows no session
		if transport == config.SSE {
			// Its stream is still open, so it takes a request to find out.
			cline.ask(2, methodListTools, "{}")
			cline.expect("result.tools.0.name", "echo")
		}
		for id := range 8 {
			cline.callTool(10+id, "echo")
		}
		for range 8 {
			cline.expect("error", "", "result.content.#", "1")
		}
		if posts.Load() != 9 || handshakes.Load() != 2 {
			t.Errorf("9 calls were posted %d times, after %d handshakes", posts.Load(), handshakes.Load())
		}
	})
}

func TestNeverRepeatsACallThatMayHaveRun(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport config.Transport) {
		var posts atomic.Int32
		handler := sdkHandler(transport, sdkServer(new(atomic.Int32), nil), nil)
		cline := dial(t, transport, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch peek(r).param("name").Str {
			case "drop":
				posts.Add(1)
				panic(http.ErrAbortHandler)
			case "crash":
				posts.Add(1)
				http.Error(w, "session store is down; key was open-sesame", http.StatusBadGateway)
			case "lost":
				posts.Add(1)
				http.NotFound(w, r)
			default:
				handler.ServeHTTP(w, r)
			}
		}))
		cline.initialize("{}")
		cline.callTool(1, "drop")
		cline.expectError(1, "connection")
		cline.callTool(2, "crash")
		cline.expectError(2, "502", "key was ********")
		cline.callTool(3, "lost")
		cline.expectError(3, "session expired", "not sent again")
		cline.callTool(4, "echo")
		cline.expect("id", "4", "error", "")
		if posts.Load() != 3 {
			t.Errorf("3 calls were posted %d times", posts.Load())
		}
	})
}

func TestACallCancelledDuringItsPingIsNotSent(t *testing.T) {
	var runs atomic.Int32
	handler := sdkHandler(config.StreamableHTTP, sdkServer(&runs, nil), nil)
	pinged := make(chan struct{})
	abandoned := make(chan struct{})
	cline := dial(t, config.StreamableHTTP, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch peek(r).method {
		case "ping":
			close(pinged)
			<-r.Context().Done()
			close(abandoned)
			return
		case methodCancelled:
			<-abandoned
		}
		handler.ServeHTTP(w, r)
	}))
	cline.initialize("{}")
	cline.callTool(1, "echo")
	<-pinged
	cline.say(newCancellation("1").raw)
	cline.ask(2, methodListTools, "{}")
	cline.expect("id", "2")
	if runs.Load() != 0 {
		t.Error("the cancelled call ran")
	}
}

func TestHeadersDoNotFollowARedirectToAnotherOrigin(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport config.Transport) {
		var visits atomic.Int32
		other := serve(t, func(w http.ResponseWriter, r *http.Request) {
			visits.Add(1)
			if strings.Contains(fmt.Sprint(r.Header), "open-sesame") {
				t.Errorf("the other origin got %v", r.Header)
			}
			http.Error(w, "who are you?", http.StatusUnauthorized)
		})
		cline := dial(t, transport, serve(t, http.RedirectHandler(other, http.StatusTemporaryRedirect).ServeHTTP)+"?key=open-sesame")
		cline.ask(1, methodInitialize, "{}")
		cline.expectError(1, "401", "redirects to "+other)
		if visits.Load() == 0 {
			t.Error("the redirect was not followed")
		}
	})
}

func TestASessionLostToARedirectIsNotCalledExpired(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if m := peek(r); m.method == methodInitialize {
			w.Header().Set("Mcp-Session-Id", "s1")
			fmt.Fprint(w, newResult(m.id, "{}").raw)
		} else {
			http.NotFound(w, r)
		}
	})
	cline := dial(t, config.StreamableHTTP, serve(t, http.RedirectHandler(other, http.StatusTemporaryRedirect).ServeHTTP))
	cline.initialize("{}")
	cline.callTool(1, "echo")
	cline.expectError(1, "redirects to "+other)
}

func TestSSERefusesAnEndpointOfAnotherOrigin(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other origin was contacted") })
	cline := dial(t, config.SSE, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
	}))
	cline.ask(1, methodInitialize, "{}")
	cline.expectError(1, "another origin")
}

func TestStreamableResumesAStreamAndEndsItsSession(t *testing.T) {
	var posts, deletes atomic.Int32
	cline := dial(t, config.StreamableHTTP, serve(t, func(w http.ResponseWriter, r *http.Request) {
		m := peek(r)
		w.Header().Set("Content-Type", "text/event-stream")
		switch cmp.Or(m.param("name").Str, m.method, r.Header.Get("Last-Event-ID"), r.Method) {
		case methodInitialize:
			w.Header().Set("Mcp-Session-Id", "s1")
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": 0,\n  \"result\": {}\n}\n")
		case "polled":
			posts.Add(1)
			fmt.Fprint(w, "id: e1\r\nretry: 1\r\ndata:\r\n\r\n")
		case "e1":
			fmt.Fprint(w, ": keep-alive\n\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":9007199254740993,\"result\":{},\"extra\":1}\n\n")
		case "cut-off":
			posts.Add(1)
		case http.MethodDelete:
			deletes.Add(1)
		default:
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	}))
	cline.initialize("{}")
	cline.say(`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"polled"}}`)
	cline.expect("id", "9007199254740993", "extra", "1")
	cline.callTool(2, "cut-off")
	cline.expectError(2, "not sent again")
	_ = cline.out.Close()
	if err := cline.wait(); err != nil || posts.Load() != 2 || deletes.Load() != 1 {
		t.Errorf("got %v after %d posts and %d deletes", err, posts.Load(), deletes.Load())
	}
}
