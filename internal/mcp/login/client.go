// Package login does MCP's OAuth login, and keeps its result in the form that Cline does.
package login

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"clinectl/internal/mcp"
	"clinectl/platform"
)

// newClient returns the client for metadata and the authorization server. It sends none of the entry's headers.
func newClient(env platform.Env) *http.Client {
	const patience = 30 * time.Second
	base := mcp.Transport(env)
	base.DisableKeepAlives = true // requests are hours apart
	return &http.Client{Transport: rfcTransport{base}, Timeout: patience, CheckRedirect: checkRedirect}
}

// checkRedirect lets metadata move, but not a request that holds a code, a token or a client's secret.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 10
	switch first := via[0]; {
	case len(via) >= most:
		return errors.New("it redirects in a loop")
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from https to http")
	case first.Method != http.MethodGet && mcp.Origin(next.URL) != mcp.Origin(first.URL):
		return errors.New("it redirects to another origin, which must get no credential")
	}
	return nil
}

// rfcTransport mends two requests in which the Go SDK departs from the RFCs, and from what Cline sends.
type rfcTransport struct{ base http.RoundTripper }

func (c rfcTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	// RFC 8414 drops the last slash of an issuer.
	if strings.HasPrefix(request.URL.Path, "/.well-known/") {
		request.URL.Path = strings.TrimSuffix(request.URL.Path, "/")
	}
	// RFC 6749 has a client without a secret name itself in the form. The id is form-encoded already.
	if id, secret, isBasic := request.BasicAuth(); isBasic && secret == "" && request.Body != nil {
		field := "client_id=" + id + "&"
		request.Header.Del("Authorization")
		request.Body, request.GetBody = io.NopCloser(io.MultiReader(strings.NewReader(field), request.Body)), nil
		request.ContentLength += int64(len(field))
	}
	return c.base.RoundTrip(request)
}

// cause returns an error's text without the URL that net/http puts in front.
func cause(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

// IsOverridden reports whether an entry's headers hold an Authorization, which Cline sends in place of any login.
func IsOverridden(headers map[string]string) bool {
	for name := range headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}
