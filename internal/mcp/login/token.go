package login

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// The ways in which a client authenticates at the token endpoint.
const (
	noSecret       = "none"
	secretInForm   = "client_secret_post"
	secretInHeader = "client_secret_basic"
)

// invalidGrant is the error for a code or a refresh token that is no longer good.
const invalidGrant = "invalid_grant"

// TokenError is the token endpoint's refusal.
type TokenError struct {
	Answer        string
	RefusesClient bool // it rejects the client's id or secret
}

func (e TokenError) Error() string {
	return "the authorization server gives no token, and answers " + e.Answer
}

// preferredMethod returns the way that Cline would choose among those that a server offers.
func (c oauthClient) preferredMethod(offered []string) string {
	isOffered := func(method string) bool { return len(offered) == 0 || slices.Contains(offered, method) }
	isKnown := slices.Contains([]string{noSecret, secretInForm, secretInHeader}, c.AuthMethod)
	switch {
	case c.Secret == "":
		return noSecret
	case isKnown && isOffered(c.AuthMethod):
		return c.AuthMethod
	case isOffered(secretInHeader):
		return secretInHeader
	case isOffered(noSecret) && !isOffered(secretInForm):
		return noSecret
	}
	return secretInForm
}

// variants returns the client in each form that is worth trying, with Cline's first. Metadata is
// often wrong about the way that a server takes a secret.
func (c oauthClient) variants(offered []string) []oauthClient {
	c.AuthMethod = c.preferredMethod(offered)
	variants := []oauthClient{c}
	if c.Secret == "" {
		return variants
	}
	for _, other := range []oauthClient{
		{ID: c.ID, Secret: c.Secret, AuthMethod: secretInForm},
		{ID: c.ID, Secret: c.Secret, AuthMethod: secretInHeader},
		// RFC 6749 wants both escaped in the header. Cline does not do that, and servers differ.
		{ID: url.QueryEscape(c.ID), Secret: url.QueryEscape(c.Secret), AuthMethod: secretInHeader},
	} {
		other.Issuer = c.Issuer
		if !slices.Contains(variants, other) {
			variants = append(variants, other)
		}
	}
	return variants
}

// requestTokens trades a code or a refresh token for new tokens, and puts them in the grant.
// The offered methods are the ways to authenticate that the server's metadata lists.
func (g *Grant) requestTokens(ctx context.Context, client *http.Client, form url.Values, offered []string) error {
	if resource := g.State.Discovery.Resource.Name; resource != "" {
		form.Set("resource", resource)
	}
	var firstRefusal error
	for _, variant := range g.State.Client.variants(offered) {
		got, err := postTokenRequest(ctx, client, g.TokenEndpoint, form, variant)
		if err != nil {
			return err
		}
		if got.isSuccess() && got.text("access_token") != "" {
			g.State.Client.AuthMethod = variant.AuthMethod
			g.setTokens(got)
			return nil
		}
		refusal := tokenErrorOf(got)
		if firstRefusal == nil {
			firstRefusal = refusal
		}
		otherVariantMayWork := refusal.RefusesClient || got.text("error") == "invalid_request"
		if !otherVariantMayWork {
			break
		}
	}
	return firstRefusal
}

func tokenErrorOf(got answer) TokenError {
	code := got.text("error")
	if got.isSuccess() && code == "" {
		return TokenError{Answer: "without an access token"}
	}
	// GitHub and Slack have their own codes for a bad client, and answer with 200.
	clientErrors := []string{
		"invalid_client", "unauthorized_client", "incorrect_client_credentials", "bad_client_secret",
	}
	isUnauthorized := got.status == http.StatusUnauthorized && code != invalidGrant
	return TokenError{
		Answer:        got.refusal(),
		RefusesClient: isUnauthorized || slices.Contains(clientErrors, code),
	}
}

func postTokenRequest(ctx context.Context, client *http.Client, endpoint string, form url.Values, as oauthClient) (answer, error) {
	form = maps.Clone(form)
	if as.AuthMethod != secretInHeader {
		form.Set("client_id", as.ID)
	}
	if as.AuthMethod == secretInForm {
		form.Set("client_secret", as.Secret)
	}
	request, err := newPost(ctx, endpoint, "application/x-www-form-urlencoded", form.Encode())
	if err != nil {
		return answer{}, err
	}
	if as.AuthMethod == secretInHeader {
		request.SetBasicAuth(as.ID, as.Secret)
	}
	return send(client, request)
}
