package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The redirect is Cline's, so an app that was registered for Cline serves clinectl too.
const (
	UsualRedirect = "http://127.0.0.1:1456" + callbackPath
	callbackPath  = "/mcp/oauth/callback"
)

// callback is where the browser comes back to.
type callback struct {
	address string
	server  *http.Server
	queries chan url.Values
}

func listenForCallback(ctx context.Context) (*callback, error) {
	listener, err := listen(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser's return: %w", err)
	}
	c := &callback{
		address: "http://" + listener.Addr().String() + callbackPath,
		queries: make(chan url.Values, 1),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+callbackPath, c.receive)
	c.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = c.server.Serve(listener) }() // it ends at close
	return c, nil
}

// listen takes the first of Cline's ports that is free, or else any.
func listen(ctx context.Context) (net.Listener, error) {
	var config net.ListenConfig
	for _, port := range []string{"1456", "1457", "1458"} {
		if listener, err := config.Listen(ctx, "tcp", "127.0.0.1:"+port); err == nil {
			return listener, nil
		}
	}
	return config.Listen(ctx, "tcp", "127.0.0.1:0")
}

func (c *callback) receive(w http.ResponseWriter, r *http.Request) {
	if !isRedirect(r.URL.Query()) {
		http.Error(w, "This address takes only the answer to a login.", http.StatusBadRequest)
		return
	}
	select {
	case c.queries <- r.URL.Query():
	default: // the first answer counts
	}
	fmt.Fprintln(w, "You can close this page. clinectl shows the result in the terminal.")
}

func (c *callback) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = c.server.Shutdown(ctx) // so that the browser gets its page
	_ = c.server.Close()
}

func isRedirect(query url.Values) bool { return query.Has("code") || query.Has("error") }

// ErrNoCode is pasted text that is not the address at which a login ends.
var ErrNoCode = errors.New("that address has no code in it: " +
	"copy the whole address of the page on which the login ends")

// CheckRedirect returns ErrNoCode unless the pasted text is an address at which a login ends.
func CheckRedirect(pasted string) error {
	if !isRedirect(queryOf(pasted)) {
		return ErrNoCode
	}
	return nil
}

func queryOf(pasted string) url.Values {
	address := strings.Trim(strings.TrimSpace(pasted), `"'<>`)
	_, query, _ := strings.Cut(address, "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // what it cannot read is left out
	return values
}

// DeniedError is the error with which a login page sent the browser back.
type DeniedError struct{ Code, Description string }

func (e DeniedError) Error() string {
	return "the authorization server refused: " + describeError(e.Code, e.Description)
}

// IsTemporary reports whether the error blames the server itself, so that a retry may work.
func (e DeniedError) IsTemporary() bool {
	return e.Code == "server_error" || e.Code == "temporarily_unavailable"
}

// await sends the person to the login page, and returns the query of the address at which they end.
func (c *callback) await(ctx context.Context, visit Visit, page string) (url.Values, error) {
	query, err := c.firstAnswer(ctx, visit, page)
	if err == nil && query.Has("error") {
		return nil, DeniedError{query.Get("error"), query.Get("error_description")}
	}
	return query, err
}

// firstAnswer returns the browser's answer or the one that the person pastes, whichever is first.
func (c *callback) firstAnswer(ctx context.Context, visit Visit, page string) (url.Values, error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	fromBrowser := make(chan url.Values, 1)
	go func() {
		select {
		case query := <-c.queries:
			fromBrowser <- query
			stop()
		case <-waiting.Done():
		}
	}()
	pasted, err := visit(waiting, page)
	if err == nil && pasted == "" {
		<-waiting.Done()
	}
	select {
	case query := <-fromBrowser:
		return query, nil
	default:
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return queryOf(pasted), err
}
