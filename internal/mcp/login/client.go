// Package login does MCP's OAuth login, and keeps its result in the form that Cline does.
//
// It makes the requests itself. The Go SDK's handler enforces the specification more strictly than
// Cline does, and so refuses authorization servers that many companies use.
package login

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/platform"
)

// requestTimeout limits each request of a login or a refresh.
const requestTimeout = 30 * time.Second

// newHTTPClient returns the client for metadata and the authorization server.
// It sends none of the entry's headers.
func newHTTPClient(env platform.Env) *http.Client {
	transport := mcp.Transport(env)
	transport.DisableKeepAlives = true // requests are hours apart
	return &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect}
}

// redirectError is a redirect that is not followed. Asking again would not help.
type redirectError string

func (e redirectError) Error() string { return string(e) }

// checkRedirect lets metadata move, but not a request that holds a code, a token or a secret.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	first := via[0]
	switch {
	case len(via) >= maxRedirects:
		return redirectError("it redirects in a loop")
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return redirectError("it redirects from https to http")
	case first.Method != http.MethodGet && mcp.Origin(next.URL) != mcp.Origin(first.URL):
		return redirectError("it redirects to another origin, which must get no credential")
	}
	return nil
}

// TemporaryError is a failure that may pass: a server is out of reach, busy or broken.
type TemporaryError struct{ error }

func isTemporary(err error) bool {
	_, temporary := errors.AsType[TemporaryError](err)
	return temporary
}

// answer is a response that has been read. As in Cline, the body is parsed as JSON whatever its
// Content-Type says.
type answer struct {
	status int
	body   gjson.Result
}

func (a answer) isSuccess() bool { return a.status/100 == 2 }

// text returns a field of the body, or "" if that is not a string.
func (a answer) text(field string) string { return a.body.Get(field).Str }

// refusal describes an answer that is an error. It leaves out the rest of the body, which may
// repeat a credential that was sent.
func (a answer) refusal() string {
	if code := a.text("error"); code != "" {
		return describeError(code, a.text("error_description"))
	}
	return fmt.Sprintf("HTTP %d %s", a.status, http.StatusText(a.status))
}

// describeError formats an OAuth error on one line. It cuts both parts, since the server chose them.
func describeError(code, description string) string {
	if description == "" {
		return fmt.Sprintf("%.100s", code)
	}
	return fmt.Sprintf("%.100s (%.200s)", code, strings.Join(strings.Fields(description), " "))
}

func getJSON(ctx context.Context, client *http.Client, address string) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return answer{}, withoutURL(err)
	}
	request.Header.Set(mcp.VersionHeader, host.Protocol)
	return send(client, request)
}

func newPost(ctx context.Context, address, contentType, body string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", contentType)
	return request, nil
}

// send makes a request. A status that says to come back later is a TemporaryError.
func send(client *http.Client, request *http.Request) (answer, error) {
	request.Header.Set("Accept", mcp.JSON)
	request.Header.Set("User-Agent", "clinectl") // some firewalls refuse Go's default
	response, err := client.Do(request)
	if err != nil {
		return answer{}, connectionError(request.URL.Host, err)
	}
	defer response.Body.Close()
	got := answer{status: response.StatusCode}
	if mcp.MediaType(response) == mcp.Events {
		return got, nil // a server that streams at every path would never finish
	}
	body, err := mcp.ReadJSON(response.Body)
	if err != nil {
		return answer{}, connectionError(request.URL.Host, err)
	}
	if gjson.ValidBytes(body) {
		got.body = gjson.ParseBytes(body)
	}
	isBusy := got.status >= http.StatusInternalServerError || got.status == http.StatusTooManyRequests
	if isBusy && got.text("error") != invalidGrant {
		return got, TemporaryError{fmt.Errorf("%s answers %s", request.URL.Host, got.refusal())}
	}
	return got, nil
}

// connectionError describes a failed request. It is a TemporaryError unless a retry cannot help.
func connectionError(server string, err error) error {
	failure := fmt.Errorf("the request to %s failed: %w", server, withoutURL(err))
	_, isRedirect := errors.AsType[redirectError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if isRedirect || isCertificate || errors.Is(err, mcp.ErrTooLarge) {
		return failure
	}
	return TemporaryError{failure}
}

// withoutURL drops the URL that net/http puts in front of an error, since it may hold a credential.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func stringsOf(list gjson.Result) []string {
	var values []string
	for _, item := range mcp.Items(list) {
		values = append(values, item.Str)
	}
	return values
}
