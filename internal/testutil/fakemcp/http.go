package fakemcp

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Handler returns a server that speaks one transport, "sse" or "http", at both /mcp and /sse.
// It takes the program's flags.
func Handler(transport string, args ...string) (http.Handler, error) {
	s, err := parse(args)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	sse := &sseServer{server: s}
	for _, path := range []string{"/mcp", "/sse"} {
		switch transport {
		case "sse":
			mux.HandleFunc("GET "+path, sse.open)
			mux.HandleFunc("POST "+path+"/{session}", sse.post)
		case "http":
			mux.HandleFunc(path, s.serveStreamable)
		default:
			return nil, fmt.Errorf("the transport is sse or http, not %q", transport)
		}
	}
	return s.guard(mux), nil
}

// Start serves a Handler on loopback. The URL ends in /mcp, so that it does not give the transport
// away.
func Start(transport string, args ...string) (url string, stop func(), err error) {
	handler, err := Handler(transport, args...)
	if err != nil {
		return "", nil, err
	}
	listening := httptest.NewServer(handler)
	return listening.URL + "/mcp", func() {
		listening.CloseClientConnections()
		listening.Close()
	}, nil
}

func (s *server) guard(next http.Handler) http.Handler {
	name, value, _ := strings.Cut(s.needHeader, ": ")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch admitted := name != "" && r.Header.Get(name) == value; {
		case s.status != 0:
			http.Error(w, "go away", s.status)
		case s.oauth && !admitted:
			metadata := "http://" + r.Host + "/.well-known/oauth-protected-resource"
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+metadata+`"`)
			w.WriteHeader(http.StatusUnauthorized)
		case name != "" && !admitted:
			http.Error(w, "bad key "+r.Header.Get(name), http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *server) serveStreamable(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && s.idle {
		sendEvent(w, ": hello\n\n")
		<-r.Context().Done()
		return
	}
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	body, _ := io.ReadAll(r.Body)
	message := gjson.ParseBytes(body)
	if message.Get("method").Str != "initialize" && r.Header.Get("Mcp-Protocol-Version") == "" {
		http.Error(w, "no protocol version", http.StatusBadRequest)
		return
	}
	switch reply := s.answer(r.Context(), message); {
	case reply == "":
		w.WriteHeader(http.StatusAccepted)
	case s.stream:
		sendEvent(w, "event: message\ndata: "+reply+"\n\n")
	default:
		w.Header().Set("Content-Type", "application/json")
		if s.only2026 {
			w.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(w, reply)
	}
}

func sendEvent(w http.ResponseWriter, event string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, event)
	_ = http.NewResponseController(w).Flush() // it fails only once the client has gone
}

type sseServer struct {
	*server
	count    atomic.Int64
	sessions sync.Map // from a session's number to its chan gjson.Result
}

func (s *sseServer) open(w http.ResponseWriter, r *http.Request) {
	session := strconv.FormatInt(s.count.Add(1), 10)
	messages := make(chan gjson.Result, 64)
	s.sessions.Store(session, messages)
	defer s.sessions.Delete(session)
	sendEvent(w, "event: endpoint\ndata: "+s.endpoint+"/mcp/"+session+"\n\n")
	for {
		select {
		case <-r.Context().Done():
			return
		case message := <-messages:
			if reply := s.answer(r.Context(), message); reply != "" {
				sendEvent(w, "event: message\ndata: "+reply+"\n\n")
			}
		}
	}
}

func (s *sseServer) post(w http.ResponseWriter, r *http.Request) {
	value, _ := s.sessions.Load(r.PathValue("session"))
	messages, known := value.(chan gjson.Result)
	if !known {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	select {
	case messages <- gjson.ParseBytes(body):
		w.WriteHeader(http.StatusAccepted)
	case <-r.Context().Done():
	}
}
