// Package remote makes the HTTP client for a remote server. The entry's headers, which hold its
// credentials, go to the entry's own origin and nowhere else.
package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"strings"

	"clinectl/internal/cline/host"
)

// Client returns a client that adds headers to each request for endpoint's origin. A header that the
// request already has is kept.
func Client(endpoint string, headers map[string]string) *http.Client {
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	if strings.HasPrefix(strings.ToLower(endpoint), "https:") {
		base.TLSClientConfig = &tls.Config{RootCAs: authorities(), MinVersion: tls.VersionTLS12}
	}
	transport := &originTransport{headers: headers, base: base}
	if parsed, err := url.Parse(endpoint); err == nil {
		transport.origin = Origin(parsed)
	}
	return &http.Client{Transport: transport}
}

// authorities returns the system's with those that Node, and so Cline, is told to add, or nil for the system's alone.
func authorities() *x509.CertPool {
	extra, err := os.ReadFile(os.Getenv("NODE_EXTRA_CA_CERTS"))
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
	return u.Scheme + "://" + strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port())) + ":" + cmp.Or(u.Port(), port)
}

type originTransport struct {
	origin  string
	headers map[string]string
	base    *http.Transport
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if Origin(request.URL) == t.origin {
		for name, value := range t.headers {
			if request.Header.Get(name) == "" {
				request.Header.Set(name, host.HeaderValue(value))
			}
		}
	} else {
		// Go carries these over a redirect to another port or a subdomain, and the Referer repeats the URL's query.
		for _, name := range []string{"Authorization", "Mcp-Session-Id", "Referer"} {
			request.Header.Del(name)
		}
	}
	return t.base.RoundTrip(request)
}

// CloseIdleConnections serves http.Client's method of that name.
func (t *originTransport) CloseIdleConnections() { t.base.CloseIdleConnections() }
