package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/login"
)

// httpServer is what both transports need.
type httpServer struct {
	ctx     context.Context // the life of the link, which its streams share
	url     string
	client  *http.Client
	deliver func(message)
	masks   masks
}

// do makes one HTTP request. Its errors do not repeat the URL, which may hold a credential.
func (s httpServer) do(
	ctx context.Context, method, target, body string, header http.Header,
) (*http.Response, error) {
	response, err := mcp.Send(ctx, s.client, method, target, body, header)
	if ended, ok := errors.AsType[login.EndedError](err); ok {
		failure := diag.Fail("%w", ended).WithHint("log in again with: clinectl mcp login")
		return nil, codedError{failure, mcp.FailureLoginEnded}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the connection to the server failed: %w", failure.Err)
	}
	return response, err
}

func isSuccess(response *http.Response) bool { return response.StatusCode/100 == 2 }

// readRefusal returns the start of the body of a response that is not a success.
func readRefusal(response *http.Response) []byte {
	const limit = 1 << 20
	body, _ := io.ReadAll(io.LimitReader(response.Body, limit)) // the status is reason enough
	return body
}

// refusal is the error for a response that is not a success.
func (s httpServer) refusal(response *http.Response, body []byte) error {
	const excerptLength = 300
	text := "the server answered HTTP " + response.Status
	// Masked before it is cut, since half a credential cannot be recognised.
	if excerpt := strings.Join(strings.Fields(s.masks.text(string(body))), " "); excerpt != "" {
		text += fmt.Sprintf(": %.*s", excerptLength, excerpt)
	}
	failure := diag.Fail("%s", text)
	status := response.StatusCode
	offersLogin := strings.Contains(response.Header.Get("WWW-Authenticate"), "resource_metadata=")
	switch origin := s.otherOrigin(response); {
	case origin != "":
		const hint = "the URL redirects to %s, which gets neither the entry's headers nor the " +
			"session: if you trust it, put it in the entry's URL"
		return failure.WithHint(hint, origin)
	case status == http.StatusUnauthorized && offersLogin:
		failure = failure.WithHint("it asks for a login, so run: clinectl mcp login NAME")
		return codedError{failure, mcp.FailureLoginNeeded}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return diag.Fail("%s; check the entry's credentials", text).WithHint(verifyHint)
	}
	return failure
}

// otherOrigin returns the origin that a response came from, or "" if that is the entry's own.
func (s httpServer) otherOrigin(response *http.Response) string {
	own, err := url.Parse(s.url)
	if origin := mcp.Origin(response.Request.URL); err == nil && origin != mcp.Origin(own) {
		return origin
	}
	return ""
}
