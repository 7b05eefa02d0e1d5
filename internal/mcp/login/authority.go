package login

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
)

// authority is an authorization server.
type authority struct {
	issuer        string // the address by which the MCP server names it
	claimedIssuer string // what its metadata calls it, which is not always the same
	published     bool   // it has metadata; if not, the endpoints are the defaults of MCP's first version

	loginPage            string
	tokenEndpoint        string
	registrationEndpoint string

	scopes      []string
	authMethods []string // the ways in which a client may authenticate
	pkceMethods []string
}

// fetchAuthority reads an authorization server's metadata (RFC 8414, or OpenID Connect's).
// If it finds none, it returns the default endpoints, along with any error that a request met.
func fetchAuthority(ctx context.Context, client *http.Client, issuer string) (authority, error) {
	parsed, err := url.Parse(issuer)
	if err != nil || !config.IsHTTP(issuer) {
		return authority{}, fmt.Errorf("the authorization server %q is not an http or https address", issuer)
	}
	origin := originOf(parsed)
	path := strings.TrimSuffix(parsed.EscapedPath(), "/")
	addresses := slices.Compact([]string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	})
	var failure error
	for _, address := range addresses {
		got, err := getJSON(ctx, client, address)
		if err != nil {
			failure = fmt.Errorf("the authorization server's metadata cannot be read: %w", err)
			continue
		}
		if got.isSuccess() && (got.text("issuer") != "" || got.text("token_endpoint") != "") {
			return readAuthority(issuer, got.body), nil
		}
	}
	return authority{
		issuer:               issuer,
		loginPage:            origin + "/authorize",
		tokenEndpoint:        origin + "/token",
		registrationEndpoint: origin + "/register",
	}, failure
}

func readAuthority(issuer string, metadata gjson.Result) authority {
	return authority{
		issuer:               issuer,
		claimedIssuer:        metadata.Get("issuer").Str,
		published:            true,
		loginPage:            metadata.Get("authorization_endpoint").Str,
		tokenEndpoint:        metadata.Get("token_endpoint").Str,
		registrationEndpoint: metadata.Get("registration_endpoint").Str,
		scopes:               stringsOf(metadata.Get("scopes_supported")),
		authMethods:          stringsOf(metadata.Get("token_endpoint_auth_methods_supported")),
		pkceMethods:          stringsOf(metadata.Get("code_challenge_methods_supported")),
	}
}
