package mcp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// The headers of streamable HTTP.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

// NoTLSCheck is the variable that, set to 0, makes Node and so Cline accept any certificate.
const NoTLSCheck = "NODE_TLS_REJECT_UNAUTHORIZED"

// Login supplies the access tokens of an OAuth login.
type Login interface {
	// AccessToken returns the token to send, or "" for none. Rejected is one that the server has
	// just refused, or "".
	AccessToken(ctx context.Context, rejected string) (string, error)
}

// scopedLogin can tell a 403 that wants more scopes, and returns an error that says so.
type scopedLogin interface {
	NoteForbidden(ctx context.Context, challenge []string) error
}

// FixedToken is a Login that cannot be refreshed.
type FixedToken string

// AccessToken implements Login.
func (t FixedToken) AccessToken(context.Context, string) (string, error) { return string(t), nil }

// Remote is a server at a URL. Its headers and its login go to that URL's origin and nowhere else.
type Remote struct {
	URL     string
	Headers map[string]string // a header that a request already has is kept
	Login   Login             // may be nil; as in Cline, an Authorization header overrides it
}

// Transport uses the HTTP proxy and trusts the certificates that Cline would, if started in env.
func Transport(env platform.Env) *http.Transport {
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(env.Get("HTTP_PROXY"), env.Get("http_proxy")),
		HTTPSProxy: cmp.Or(env.Get("HTTPS_PROXY"), env.Get("https_proxy")),
		NoProxy:    cmp.Or(env.Get("NO_PROXY"), env.Get("no_proxy")),
	}
	proxyFor := settings.ProxyFunc()
	return &http.Transport{
		Proxy:             func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) },
		ForceAttemptHTTP2: true,
		TLSClientConfig: &tls.Config{
			RootCAs:    authorities(env),
			MinVersion: tls.VersionTLS12,
			//nolint:gosec // It is the person's own setting, which Cline heeds too.
			InsecureSkipVerify: env.Get(NoTLSCheck) == "0",
		},
	}
}

// Client returns the client for a server.
func (r Remote) Client(env platform.Env) *http.Client {
	transport := &originTransport{Remote: r, base: Transport(env)}
	if parsed, err := url.Parse(r.URL); err == nil {
		transport.origin = Origin(parsed)
	}
	return &http.Client{Transport: transport}
}

// authorities returns the system's with those that Node is told to add, or nil for the system's
// alone.
func authorities(env platform.Env) *x509.CertPool {
	extra, err := os.ReadFile(env.Get("NODE_EXTRA_CA_CERTS"))
	if err != nil {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(extra)
	return pool
}

// Origin returns a URL's scheme, host and port, in a form that can be compared.
func Origin(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	name := strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port()))
	return u.Scheme + "://" + name + ":" + cmp.Or(u.Port(), port)
}

type originTransport struct {
	Remote
	origin string
	base   *http.Transport
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if Origin(request.URL) != t.origin {
		// Go carries these over a redirect to another port or a subdomain, and the Referer repeats
		// the URL's query.
		for _, name := range []string{"Authorization", SessionHeader, "Referer"} {
			request.Header.Del(name)
		}
		return t.base.RoundTrip(request)
	}
	for name, value := range t.Headers {
		if request.Header.Get(name) == "" {
			request.Header.Set(name, host.HeaderValue(value))
		}
	}
	if t.Login == nil || request.Header.Get("Authorization") != "" {
		return t.base.RoundTrip(request)
	}
	return t.sendLoggedIn(request)
}

// sendLoggedIn tries once more if the server rejects the token and the login has a newer one. A
// request that got a 401 has not run.
func (t *originTransport) sendLoggedIn(request *http.Request) (*http.Response, error) {
	token, err := t.Login.AccessToken(request.Context(), "")
	if err != nil {
		return nil, err
	}
	response, err := t.sendWithToken(request, token)
	if scoped, ok := t.Login.(scopedLogin); ok && err == nil && response.StatusCode == http.StatusForbidden {
		challenge := response.Header.Values("WWW-Authenticate")
		if err := scoped.NoteForbidden(request.Context(), challenge); err != nil {
			_ = response.Body.Close()
			return nil, err
		}
	}
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	newer, err := t.Login.AccessToken(request.Context(), token)
	if err == nil && newer == token {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	return t.sendWithToken(request, newer)
}

func (t *originTransport) sendWithToken(
	request *http.Request, token string,
) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.base.RoundTrip(request)
}

// CloseIdleConnections serves http.Client's method of that name.
func (t *originTransport) CloseIdleConnections() { t.base.CloseIdleConnections() }

// Send makes one request. A body is JSON.
func Send(
	ctx context.Context, client *http.Client, method, target, body string, header http.Header,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	if body != "" {
		header.Set("Content-Type", "application/json")
	}
	return client.Do(request)
}

// Session is what the two ends of streamable HTTP have agreed on.
type Session struct{ ID, Version string }

// Header returns the headers of a request in the session.
func (s Session) Header(accept string) http.Header {
	header := http.Header{"Accept": {accept}}
	if s.ID != "" {
		header.Set(SessionHeader, s.ID)
	}
	if s.Version != "" {
		header.Set(VersionHeader, s.Version)
	}
	return header
}

// The types of a response that holds messages.
const (
	JSON   = "application/json"
	Events = "text/event-stream"
)

// MediaType returns the type of a response's body, without its parameters.
func MediaType(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind
}

// ReadJSON reads a body that is one JSON text.
func ReadJSON(body io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(body, diag.MaxMessageSize+1))
	if len(text) > diag.MaxMessageSize {
		return nil, ErrTooLarge
	}
	return bom.Trim(text), err
}
