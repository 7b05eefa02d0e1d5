package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/platform"
)

// Discovery is what a server publishes about its login.
type Discovery struct {
	Published bool // it has OAuth metadata, whether or not that is sound

	resource    string // what tokens are asked for
	resourceURL string // where the resource's metadata is, if it has any
	issuer      string
	scopes      []string                // those that the server's 401 named, or else its metadata
	server      *oauthex.AuthServerMeta // nil if it publishes none
}

// NeedsClient reports whether the authorization server registers no clients, so that a login needs the id of one.
func (d Discovery) NeedsClient() bool { return d.server != nil && d.server.RegistrationEndpoint == "" }

// Discover reads the metadata of the server at address. Challenge holds the WWW-Authenticate headers of its 401, if any.
func Discover(ctx context.Context, env platform.Env, address string, challenge []string) (Discovery, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return Discovery{}, fmt.Errorf("the server's URL cannot be read: %s", cause(err))
	}
	// The rest of the URL may hold a credential, which is not the authorization server's business.
	endpoint, origin := &url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}, parsed.Scheme+"://"+parsed.Host
	d := Discovery{resource: endpoint.String(), issuer: origin, scopes: strings.Fields(challengeParameter(challenge, "scope"))}
	client, root := newClient(env), origin+"/.well-known/oauth-protected-resource"
	for _, candidate := range []string{challengeParameter(challenge, "resource_metadata"), root + endpoint.EscapedPath(), root} {
		if metadata, found := fetchJSON(ctx, client, candidate); found && metadata.Get("resource").Exists() {
			d.Published, d.resourceURL = true, candidate
			if err := d.readResource(metadata, endpoint); err != nil {
				return d, err
			}
			break
		}
	}
	if d.server, err = auth.GetAuthServerMetadata(ctx, d.issuer, client); err == nil {
		d.Published = d.Published || d.server != nil
		return d, nil
	}
	for _, name := range []string{"oauth-authorization-server", "openid-configuration"} {
		if !d.Published {
			_, d.Published = fetchJSON(ctx, client, origin+"/.well-known/"+name)
		}
	}
	return d, fmt.Errorf("the authorization server's metadata cannot be used: %w", err)
}

// readResource accepts, as Cline does, a resource that is the server's URL or a start of it. The Go SDK alone takes only the first.
func (d *Discovery) readResource(metadata gjson.Result, endpoint *url.URL) error {
	d.resource = metadata.Get("resource").Str
	resource, err := url.Parse(d.resource)
	folder := func(u *url.URL) string { return strings.TrimSuffix(u.Path, "/") + "/" }
	if err != nil || mcp.Origin(resource) != mcp.Origin(endpoint) || !strings.HasPrefix(folder(endpoint), folder(resource)) {
		return fmt.Errorf("the server's metadata is for %q, so a token would not be for this server", d.resource)
	}
	if issuer := metadata.Get("authorization_servers.0").Str; issuer != "" {
		d.issuer = issuer
	} else {
		d.resourceURL = ""
	}
	if len(d.scopes) == 0 {
		for _, scope := range mcp.Items(metadata.Get("scopes_supported")) {
			d.scopes = append(d.scopes, scope.Str)
		}
	}
	return nil
}

func challengeParameter(challenge []string, name string) string {
	parsed, _ := oauthex.ParseWWWAuthenticate(challenge) // without it the well-known addresses serve
	for _, one := range parsed {
		if value := one.Params[name]; value != "" {
			return value
		}
	}
	return ""
}

func fetchJSON(ctx context.Context, client *http.Client, address string) (gjson.Result, bool) {
	response, err := mcp.Send(ctx, client, http.MethodGet, address, "", http.Header{"Accept": {mcp.JSON}})
	if err != nil {
		return gjson.Result{}, false
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || mcp.MediaType(response) != mcp.JSON {
		return gjson.Result{}, false
	}
	text, err := mcp.ReadJSON(response.Body)
	return gjson.ParseBytes(text), err == nil
}

// Knock asks a server without a token, and returns whether it wants one, and what its refusal says of the login.
func Knock(ctx context.Context, env platform.Env, server config.Server) (asked bool, challenge []string, err error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client := mcp.Remote{URL: server.URL, Headers: server.Headers}.Client(env)
	defer client.CloseIdleConnections()
	// Some servers let anyone say hello, and ask at the first real request.
	const hello = `"initialize","params":{"protocolVersion":"` + host.Protocol +
		`","capabilities":{},"clientInfo":{"name":"clinectl","version":"1"}}`
	for _, request := range []string{hello, `"tools/list"`} {
		method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":`+request+"}"
		if server.Type == config.SSE {
			method, body = http.MethodGet, ""
		}
		response, err := mcp.Send(ctx, client, method, server.URL, body, mcp.Session{}.Header(mcp.JSON+", "+mcp.Events))
		if err != nil {
			return false, nil, errors.New(cause(err))
		}
		if _ = response.Body.Close(); response.StatusCode == http.StatusUnauthorized {
			return true, response.Header.Values("WWW-Authenticate"), nil
		}
	}
	return false, nil, nil
}
