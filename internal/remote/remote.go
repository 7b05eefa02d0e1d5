// Package remote makes the HTTP client for a remote server. The entry's headers, which hold its
// credentials, go to the entry's own origin and nowhere else.
package remote

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// Client returns a client that adds headers to each request for endpoint's origin. A header that the
// request already has is kept. Observe, which may be nil, sees every response, redirects included,
// before its body is read; it may be called concurrently, and may replace the body.
func Client(endpoint string, headers map[string]string, observe func(*http.Response)) *http.Client {
	transport := &originTransport{headers: headers, observe: observe, base: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}}
	if parsed, err := url.Parse(endpoint); err == nil {
		transport.origin = Origin(parsed)
	}
	return &http.Client{Transport: transport}
}

// Origin returns a URL's scheme, host and port, in a form that can be compared.
func Origin(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + "://" + strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port())) + ":" + cmp.Or(u.Port(), port)
}

type originTransport struct {
	origin  string
	headers map[string]string
	observe func(*http.Response)
	base    *http.Transport
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if Origin(request.URL) == t.origin {
		for name, value := range t.headers {
			if request.Header.Get(name) == "" {
				request.Header.Set(name, value)
			}
		}
	} else {
		// Go carries these over a redirect to another port or a subdomain, and the Referer repeats the URL's query.
		for _, name := range []string{"Authorization", "Mcp-Session-Id", "Referer"} {
			request.Header.Del(name)
		}
	}
	response, err := t.base.RoundTrip(request)
	if err == nil && t.observe != nil {
		t.observe(response)
	}
	return response, err
}

// CloseIdleConnections serves http.Client's method of that name.
func (t *originTransport) CloseIdleConnections() { t.base.CloseIdleConnections() }
