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

	"github.com/modelcontextprotocol/go-sdk/auth"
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
	var listener net.Listener
	var err error
	for _, port := range []string{"1456", "1457", "1458", "0"} {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+port); err == nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser's return: %w", err)
	}
	c := &callback{address: "http://" + listener.Addr().String() + callbackPath, queries: make(chan url.Values, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+callbackPath, c.receive)
	c.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = c.server.Serve(listener) }() // it ends at close
	return c, nil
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

// CheckRedirect says why pasted text is not the address at which a login ends, if it is not.
func CheckRedirect(pasted string) error {
	if !isRedirect(queryOf(pasted)) {
		return errors.New("that address has no code in it: copy the whole address of the page on which the login ends")
	}
	return nil
}

func queryOf(pasted string) url.Values {
	_, query, _ := strings.Cut(strings.Trim(strings.TrimSpace(pasted), `"'<>`), "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // what it cannot read is left out
	return values
}

// await returns the answer that comes first: the browser's, or the one that the person pastes.
func (c *callback) await(ctx context.Context, visit Visit, address string) (*auth.AuthorizationResult, error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	arrived := make(chan url.Values, 1)
	go func() {
		select {
		case query := <-c.queries:
			arrived <- query
			stop()
		case <-waiting.Done():
		}
	}()
	pasted, err := visit(waiting, address)
	if err == nil && pasted == "" {
		<-waiting.Done()
	}
	query := queryOf(pasted)
	select {
	case query = <-arrived:
	default:
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, err
		}
	}
	if query.Has("error") {
		return nil, errors.New("the authorization server refused: " + describe(query.Get("error"), query.Get("error_description")))
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

// describe spells an OAuth error.
func describe(code, description string) string {
	if description == "" {
		return code
	}
	return fmt.Sprintf("%s (%.200s)", code, description)
}
