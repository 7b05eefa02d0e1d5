package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	whatwg "github.com/nlnwa/whatwg-url/url"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/remote"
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

// httpLink uses the SDK's transports for the wire, and sits under them to see what they would hide.
type httpLink struct {
	seen     *observation
	endpoint *url.URL
	client   *http.Client // from remote: it adds the entry's headers
	conn     mcp.Connection
	life     context.Context //nolint:containedctx // An SSE stream lasts as long as the context that opened it.
	end      context.CancelFunc
	protocol atomic.Pointer[string] // once agreed
	unread   atomic.Int64           // bytes since the last whole message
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
	headers := map[string]string{}
	maps.Copy(headers, seen.Headers)
	if seen.token != "" && !seen.hasAuthorization() {
		headers["Authorization"] = "Bearer " + seen.token
	}
	l := &httpLink{seen: seen, endpoint: endpoint, client: remote.Client(endpoint.String(), headers)}
	l.life, l.end = context.WithCancel(ctx)
	return l, nil
}

func (l *httpLink) open(ctx context.Context) (err error) {
	defer context.AfterFunc(ctx, l.end)()
	client := &http.Client{Transport: l}
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: l.endpoint.String(), HTTPClient: client, MaxEventSize: 2 * diag.MaxMessageSize, DisableStandaloneSSE: true,
	}
	if l.seen.Type == config.SSE {
		transport = &mcp.SSEClientTransport{Endpoint: l.endpoint.String(), HTTPClient: client, MaxEventSize: 2 * diag.MaxMessageSize}
	}
	l.conn, err = transport.Connect(l.life)
	return err
}

func (l *httpLink) send(ctx context.Context, message []byte) error {
	if l.conn == nil {
		if err := l.open(ctx); err != nil {
			return l.explain(err)
		}
	}
	if agreed := l.seen.greeting.Get("protocolVersion").Str; agreed != "" {
		l.protocol.Store(&agreed)
	}
	decoded, err := jsonrpc.DecodeMessage(message)
	if err != nil {
		return err
	}
	return l.explain(l.conn.Write(ctx, decoded))
}

func (l *httpLink) receive(ctx context.Context) ([]byte, error) {
	for {
		received, err := l.conn.Read(ctx)
		// For a stream that ends too soon, the SDK makes up an answer with an error that is not of the wire's type.
		if answer, ok := received.(*jsonrpc.Response); ok && answer.Error != nil && ownRefusal(answer.Error) == nil {
			err = io.EOF
		}
		if err == nil {
			l.unread.Store(0)
			return jsonrpc.EncodeMessage(received)
		}
		// The SDK's SSE transport fails on an event that is no message, such as a keep-alive; Cline skips it.
		if l.seen.Type != config.SSE || ctx.Err() != nil || errors.Is(err, io.EOF) {
			return nil, l.explain(err)
		}
	}
}

// explain restores errTooLarge, which the SDK turns into text or an end of stream.
func (l *httpLink) explain(err error) error {
	if err != nil && l.unread.Load() > diag.MaxMessageSize {
		return errTooLarge
	}
	return err
}

func (*httpLink) stderr() string { return "" }

func (l *httpLink) close() {
	if l.conn != nil {
		_ = l.conn.Close()
	}
	l.end()
	l.client.CloseIdleConnections()
}

// RoundTrip implements http.RoundTripper.
func (l *httpLink) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin := remote.Origin(request.URL); request.Response == nil && origin != remote.Origin(l.endpoint) {
		return nil, foreignEndpoint(origin)
	}
	ctx := request.Context()
	if request.Method == http.MethodDelete {
		// Ending the session is a courtesy, not worth the SDK's five seconds.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, linger/2)
		defer cancel()
	}
	request = request.Clone(ctx)
	if agreed := l.protocol.Load(); agreed != nil {
		request.Header.Set("Mcp-Protocol-Version", *agreed)
	}
	response, err := l.client.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if l.isRefusal(request, response) {
		return nil, readRefusal(response)
	}
	response.Body = &countedBody{response.Body, &l.unread}
	return response, nil
}

func (l *httpLink) isRefusal(request *http.Request, response *http.Response) bool {
	if response.StatusCode != http.StatusOK {
		return response.StatusCode >= http.StatusBadRequest
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch {
	case request.Method == http.MethodGet:
		return kind != "text/event-stream"
	case l.seen.Type == config.StreamableHTTP && l.protocol.Load() == nil:
		return kind != "text/event-stream" && kind != "application/json"
	}
	return false
}

func readRefusal(response *http.Response) error {
	closeBody := func() { _ = response.Body.Close() }
	defer closeBody()
	defer time.AfterFunc(linger/2, closeBody).Stop() // the status is enough if the body never ends
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	refusal := &httpError{status: response.StatusCode, header: response.Header, body: string(body)}
	if redirect := response.Request.Response; redirect != nil && redirect.Request.Method != response.Request.Method {
		refusal.movedTo = response.Request.URL.String()
	}
	return refusal
}

// countedBody stops a message that has no end: the SDK reads a JSON body whole.
type countedBody struct {
	io.ReadCloser
	unread *atomic.Int64
}

func (b *countedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if b.unread.Add(int64(n)) > diag.MaxMessageSize {
		return 0, errTooLarge
	}
	return n, err
}
