package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

var errBadURL = errors.New("the URL is not an http or https one")

// headerError is a header on which fetch throws before it dials.
type headerError struct{ error }

// httpError is a response that ends the attempt: an error status, or a page where MCP was expected.
type httpError struct {
	status int
	header http.Header
	body   string // its start
	// movedTo is where a POST was sent by a redirect that drops its body.
	movedTo string
}

func (e *httpError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
}

// foreignEndpoint is the origin to which an SSE server wants messages sent, when it is not its own.
type foreignEndpoint string

func (e foreignEndpoint) Error() string { return "messages are to go to " + string(e) }

// httpLink speaks both HTTP transports as Cline does. Unlike the proxy it repairs nothing, not even
// a lost session.
type httpLink struct {
	seen     *observation
	endpoint *url.URL // where messages go
	client   *http.Client
	session  mcp.Session
	incoming *inbox          // of the SSE stream, or else of the last request
	life     context.Context //nolint:containedctx // An SSE stream outlasts the request that opened it.
	end      context.CancelFunc
}

// inbox holds what a goroutine reads from one response.
type inbox struct {
	messages chan []byte // closed at the end, once err is set
	err      error
}

// fillInbox runs read, whose put reports whether anyone is left to take a message.
func fillInbox(ctx context.Context, read func(put func([]byte) bool) error) *inbox {
	box := &inbox{messages: make(chan []byte)}
	go func() {
		defer close(box.messages)
		box.err = read(func(message []byte) bool {
			select {
			case box.messages <- message:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	return box
}

func dialHTTP(ctx context.Context, seen *observation) (link, error) {
	// JavaScript forgives spaces and backslashes that net/url does not.
	parsed, err := whatwg.Parse(seen.URL)
	if err != nil || !config.IsHTTP(parsed.Href(true)) {
		return nil, errBadURL
	}
	endpoint, err := url.Parse(parsed.Href(true))
	if err != nil {
		return nil, errBadURL
	}
	if err := config.ValidateHeaders(seen.Headers); err != nil {
		return nil, headerError{err}
	}
	// The login is Cline's to refresh: its refresh token may work only once.
	server := mcp.Remote{URL: endpoint.String(), Headers: seen.Headers, Login: mcp.FixedToken(seen.token)}
	l := &httpLink{seen: seen, endpoint: endpoint, client: server.Client(seen.dialEnvironment())}
	l.life, l.end = context.WithCancel(ctx)
	return l, nil
}

func (l *httpLink) send(ctx context.Context, message []byte) error {
	if l.seen.Type == config.SSE && l.incoming == nil {
		if err := l.openStream(ctx); err != nil {
			return err
		}
	}
	method := gjson.GetBytes(message, "method").Str
	l.session.Version = l.seen.greeting.Get("protocolVersion").Str
	header := l.session.Header(mcp.JSON + ", " + mcp.Events)
	if method == methodDiscover {
		header.Set(mcp.VersionHeader, mcp.StatelessProtocol)
		header.Set("Mcp-Method", method)
	}
	response, err := l.do(ctx, http.MethodPost, string(message), header)
	if err != nil {
		return err
	}
	if l.seen.Type == config.SSE || method == "" || !gjson.GetBytes(message, "id").Exists() {
		return response.Body.Close()
	}
	l.session.ID = cmp.Or(response.Header.Get(mcp.SessionHeader), l.session.ID)
	switch session := l.session; mcp.MediaType(response) {
	case mcp.JSON:
		l.incoming = fillInbox(ctx, func(put func([]byte) bool) error {
			return readAnswer(response.Body, put)
		})
	case mcp.Events:
		l.incoming = fillInbox(ctx, func(put func([]byte) bool) error {
			return l.followAnswer(ctx, session, response.Body, put)
		})
	default:
		return readRefusal(response)
	}
	return nil
}

func readAnswer(body io.ReadCloser, put func([]byte) bool) error {
	defer body.Close()
	text, err := mcp.ReadJSON(body)
	if err == nil && !json.Valid(text) {
		return errors.New("the body is not JSON")
	}
	for _, message := range gjson.ParseBytes(text).Array() { // it may be a batch
		if err != nil || !put([]byte(message.Raw)) {
			break
		}
	}
	return err
}

func (l *httpLink) followAnswer(
	ctx context.Context, session mcp.Session, body io.ReadCloser, put func([]byte) bool,
) error {
	untilAnswered := func(message []byte) bool {
		return !json.Valid(message) || put(message) && gjson.GetBytes(message, "method").Exists()
	}
	return mcp.Follow(ctx, body, untilAnswered, func(lastID string) io.ReadCloser {
		header := session.Header(mcp.Events)
		header.Set("Last-Event-ID", lastID)
		response, err := l.do(ctx, http.MethodGet, "", header)
		if err != nil {
			return nil
		}
		return response.Body
	})
}

// openStream opens the stream of the SSE transport, whose first event says where messages go.
func (l *httpLink) openStream(ctx context.Context) error {
	defer context.AfterFunc(ctx, l.end)()
	response, err := l.do(l.life, http.MethodGet, "", mcp.Session{}.Header(mcp.Events))
	if err != nil {
		return err
	}
	l.incoming = fillInbox(l.life, func(put func([]byte) bool) error {
		defer response.Body.Close()
		wanted := "endpoint"
		return new(mcp.EventStream).Read(response.Body, func(name string, data []byte) bool {
			if name != wanted || wanted == "message" && !json.Valid(data) { // Cline skips a keep-alive
				return true
			}
			wanted = "message"
			return put(data)
		})
	})
	reference, err := l.receive(ctx)
	if err != nil {
		return err
	}
	target, err := l.endpoint.Parse(strings.TrimSpace(string(reference)))
	if err != nil {
		return errors.New("the endpoint that the server names is not a URL")
	}
	if origin := mcp.Origin(target); origin != mcp.Origin(l.endpoint) {
		return foreignEndpoint(origin)
	}
	l.endpoint = target
	return nil
}

func (l *httpLink) receive(ctx context.Context) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case message, open := <-l.incoming.messages:
		if open {
			return message, nil
		}
	}
	if err := l.incoming.err; err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	return nil, io.EOF
}

func (*httpLink) stderr() string { return "" }

func (l *httpLink) close() {
	if l.session.ID != "" {
		// Ending the session is a courtesy, and not worth a long wait.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(l.life), linger/2)
		defer cancel()
		if response, err := l.do(ctx, http.MethodDelete, "", l.session.Header(mcp.JSON)); err == nil {
			_ = response.Body.Close()
		}
	}
	l.end()
	l.client.CloseIdleConnections()
}

// do makes one request. A response that is no success, or that is not the stream that a GET asks
// for, is an error.
func (l *httpLink) do(
	ctx context.Context, method, body string, header http.Header,
) (*http.Response, error) {
	response, err := mcp.Send(ctx, l.client, method, l.endpoint.String(), body, header)
	if err != nil {
		return nil, err
	}
	wantsStream := response.Request.Method == http.MethodGet
	lacksStream := wantsStream && mcp.MediaType(response) != mcp.Events
	if response.StatusCode >= http.StatusMultipleChoices || lacksStream {
		return nil, readRefusal(response)
	}
	return response, nil
}

func readRefusal(response *http.Response) error {
	closeBody := func() { _ = response.Body.Close() }
	defer closeBody()
	defer time.AfterFunc(linger/2, closeBody).Stop() // the status is enough if the body never ends
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	refusal := &httpError{status: response.StatusCode, header: response.Header, body: string(body)}
	redirect := response.Request.Response
	if redirect != nil && redirect.Request.Method != response.Request.Method {
		refusal.movedTo = response.Request.URL.String()
	}
	return refusal
}
