package login

import (
	"context"
	"net/http"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp"
	"clinectl/platform"
)

// Challenge is what a server says when it refuses a request that has no token.
type Challenge struct {
	Refused bool
	Headers []string // its WWW-Authenticate headers
}

// Cline takes a value with or without quotes, although a URL without them is against the grammar.
var challengePair = lazy.Pattern(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]+))`)

func challengeParameter(headers []string, name string) string {
	for _, match := range challengePair().FindAllStringSubmatch(strings.Join(headers, ","), -1) {
		if strings.EqualFold(match[1], name) {
			return match[2] + match[3] // the quoted and the bare value, of which one is empty
		}
	}
	return ""
}

func lacksScope(headers []string) bool {
	return challengeParameter(headers, "error") == "insufficient_scope"
}

const (
	initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` +
		host.Protocol + `","capabilities":{},"clientInfo":{"name":"clinectl","version":"1"}}}`
	listToolsRequest = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
)

// FetchChallenge asks a server without a token, and returns what its refusal says of the login.
func FetchChallenge(ctx context.Context, env platform.Env, server config.Server) (Challenge, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client := mcp.Remote{URL: server.URL, Headers: server.Headers}.Client(env)
	defer client.CloseIdleConnections()

	// Some servers let anyone initialize, and ask for a token at the first real request.
	method := http.MethodPost
	bodies := []string{initializeRequest, listToolsRequest}
	if server.Type == config.SSE {
		method = http.MethodGet
		bodies = []string{""}
	}
	var session mcp.Session
	for _, body := range bodies {
		header := session.Header(mcp.JSON + ", " + mcp.Events)
		response, err := mcp.Send(ctx, client, method, server.URL, body, header)
		if err != nil {
			return Challenge{}, withoutURL(err)
		}
		_ = response.Body.Close()
		headers := response.Header.Values("WWW-Authenticate")
		if response.StatusCode == http.StatusUnauthorized || lacksScope(headers) {
			return Challenge{Refused: true, Headers: headers}, nil
		}
		session = mcp.Session{ID: response.Header.Get(mcp.SessionHeader), Version: host.Protocol}
	}
	return Challenge{}, nil
}

// IsOverridden reports whether an entry has an Authorization header, which Cline sends in place of
// any login.
func IsOverridden(headers map[string]string) bool {
	for name := range headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}
