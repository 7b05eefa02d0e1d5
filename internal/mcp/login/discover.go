package login

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
	"clinectl/platform"
)

// Discovery is what an MCP server and its authorization server publish about their login.
type Discovery struct {
	Published bool // one of the two servers has OAuth metadata, valid or not

	resource  string   // what tokens are asked for; empty if the MCP server has no metadata
	scopes    []string // those that the MCP server's refusal named, or else its metadata
	authority authority
}

// NeedsClient reports whether the authorization server registers no clients, so that a login needs
// the id of one.
func (d Discovery) NeedsClient() bool {
	return d.authority.published && d.authority.registrationEndpoint == ""
}

// Discover reads the metadata of the server at address. Challenge holds the WWW-Authenticate
// headers with which it refused a request, if it did.
func Discover(ctx context.Context, env platform.Env, address string, challenge []string) (Discovery, error) {
	return discover(ctx, newHTTPClient(env), address, challenge)
}

func discover(ctx context.Context, client *http.Client, address string, challenge []string) (Discovery, error) {
	server, err := url.Parse(address)
	if err != nil {
		return Discovery{}, fmt.Errorf("the server's URL cannot be read: %w", withoutURL(err))
	}
	found := Discovery{scopes: strings.Fields(challengeParameter(challenge, "scope"))}
	issuer := originOf(server)

	metadata := fetchResourceMetadata(ctx, client, server, challenge)
	if metadata.Exists() {
		found.Published = true
		found.resource = metadata.Get("resource").Str
		if !covers(found.resource, server) {
			return found, UnsafeError{fmt.Sprintf(
				"the server's metadata is for %q, so it would get a token that is meant for another",
				found.resource)}
		}
		if named := metadata.Get("authorization_servers.0").Str; named != "" {
			issuer = named
		}
		if len(found.scopes) == 0 {
			found.scopes = stringsOf(metadata.Get("scopes_supported"))
		}
	}

	found.authority, err = fetchAuthority(ctx, client, issuer)
	found.Published = found.Published || found.authority.published
	return found, err
}

// fetchResourceMetadata returns the MCP server's own metadata (RFC 9728), if it has any.
func fetchResourceMetadata(ctx context.Context, client *http.Client, server *url.URL, challenge []string) gjson.Result {
	fetch := func(address string) gjson.Result {
		got, err := getJSON(ctx, client, address)
		if err != nil || !got.isSuccess() || got.text("resource") == "" {
			return gjson.Result{}
		}
		return got.body
	}
	named := challengeParameter(challenge, "resource_metadata")
	if metadata := fetch(named); metadata.Exists() {
		return metadata
	}

	root := originOf(server) + "/.well-known/oauth-protected-resource"
	own := root + strings.TrimSuffix(server.EscapedPath(), "/")
	if server.RawQuery != "" {
		own += "?" + server.RawQuery // as Cline does, since the query may choose a tenant
	}
	for _, address := range []string{own, root} {
		metadata := fetch(address)
		if !metadata.Exists() {
			continue
		}
		// If the challenge named an address, Cline never tries these two. Another server's metadata
		// here is then skipped, because it would make clinectl refuse a login that works in Cline.
		if named == "" || covers(metadata.Get("resource").Str, server) {
			return metadata
		}
	}
	return gjson.Result{}
}

// covers reports whether a resource is the server's URL or a parent of it, which is Cline's rule.
func covers(resource string, server *url.URL) bool {
	parsed, err := url.Parse(resource)
	if err != nil || mcp.Origin(parsed) != mcp.Origin(server) {
		return false
	}
	return strings.HasPrefix(folderOf(server), folderOf(parsed))
}

func folderOf(address *url.URL) string { return strings.TrimSuffix(address.Path, "/") + "/" }

// originOf returns a URL's scheme and host as they were written.
func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }
