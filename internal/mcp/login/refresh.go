package login

import (
	"context"
	"net/http"
	"net/url"

	"clinectl/config"
	"clinectl/platform"
)

// refresh spends the grant's refresh token, and puts the new tokens in the grant.
func (g *Grant) refresh(ctx context.Context, env platform.Env, address string) error {
	client := newHTTPClient(env)
	var offered []string
	if g.TokenEndpoint == "" {
		authority, err := g.findAuthority(ctx, env, client, address)
		if err != nil {
			return err
		}
		if err := authority.checkEndpoints(address); err != nil {
			return err
		}
		g.TokenEndpoint = authority.tokenEndpoint
		offered = authority.authMethods
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.State.Tokens.Refresh}}
	return g.requestTokens(ctx, client, form, offered)
}

// findAuthority returns the authorization server of a login that does not name its token endpoint.
func (g *Grant) findAuthority(ctx context.Context, env platform.Env, client *http.Client, address string) (authority, error) {
	if issuer := g.issuer(); issuer != "" {
		return fetchAuthority(ctx, client, issuer)
	}
	// A login that Cline took over from its legacy extension holds only the client and the tokens.
	// Like Cline, ask the MCP server who issues its tokens.
	var challenge Challenge
	for _, transport := range []config.Transport{config.StreamableHTTP, config.SSE} {
		// The error is ignored, because without a challenge discover tries the well-known addresses.
		challenge, _ = FetchChallenge(ctx, env, config.Server{Type: transport, URL: address})
		if challenge.Refused {
			break
		}
	}
	found, err := discover(ctx, client, address, challenge.Headers)
	if err != nil {
		return authority{}, err
	}
	g.setIssuer(found.authority.issuer)
	g.State.Discovery.Resource.Name = found.resource
	return found.authority, nil
}
