package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// The reasons for which no login can start.
var (
	ErrNoLogin     = errors.New("the server publishes no OAuth login")
	ErrNeedsClient = errors.New("the authorization server registers no clients, so the entry needs an oauthClient.clientId")
)

// Visit sends the person to a login page. It returns the address that they paste afterwards, or ""
// to leave the answer to the browser. Its context ends when the browser has answered.
type Visit func(ctx context.Context, address string) (pasted string, err error)

// Request describes a login.
type Request struct {
	URL          string
	Asked        bool     // the server has answered 401
	Challenge    []string // the WWW-Authenticate headers of that answer
	ClientID     string   // of an app that was registered beforehand; if empty, one is registered now
	ClientSecret string
	Previous     Grant // the login that it replaces, if any
	Visit        Visit
}

// Authorize takes the person through a login. It stores nothing, and its errors hold no credential.
func Authorize(ctx context.Context, env platform.Env, request Request) (Grant, error) {
	found, err := Discover(ctx, env, request.URL, request.Challenge)
	switch {
	case ctx.Err() != nil:
		return Grant{}, context.Cause(ctx)
	case !found.Published && (!request.Asked || err != nil):
		return Grant{}, ErrNoLogin
	case err != nil:
		return Grant{}, err
	case request.ClientID == "" && found.NeedsClient():
		return Grant{}, ErrNeedsClient
	}
	callback, err := listenForCallback(ctx)
	if err != nil {
		return Grant{}, err
	}
	defer callback.close(ctx)
	f := &flow{Request: request, found: found, callback: callback, hidden: redact.Known{request.ClientSecret}}
	switch err = f.run(ctx, newClient(env)); {
	case err == nil:
		return f.grant, nil
	case ctx.Err() != nil:
		return Grant{}, context.Cause(ctx)
	case f.visitErr != nil:
		return Grant{}, f.visitErr
	case !found.Published && !f.visited: // the oldest servers have fixed addresses and no metadata, so it was worth a try
		return Grant{}, ErrNoLogin
	}
	return Grant{}, errors.New(f.hidden.Text(explain(err)))
}

// flow is one run of the Go SDK's handler, which does registration, PKCE, and the checks of state and issuer.
type flow struct {
	Request
	found    Discovery
	callback *callback
	hidden   redact.Known

	visited  bool
	visitErr error
	grant    Grant
}

func (f *flow) run(ctx context.Context, client *http.Client) error {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: f.callback.address, Client: client, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		AuthorizationCodeFetcher: f.fetchCode, ScopeFilter: f.scopes, NewTokenSource: f.keep,
	}
	if f.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Cline (clinectl)", RedirectURIs: []string{f.callback.address}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
			Scope: strings.Join(f.scopes(nil), " "),
		}}
	} else {
		settings.PreregisteredClient = f.client()
	}
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	resource, err := url.Parse(f.found.resource)
	if err != nil {
		return err
	}
	// The handler starts from a refused request. This one leads it to what Discover has accepted.
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if f.found.resourceURL != "" {
		refusal.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", f.found.resourceURL))
	}
	return handler.Authorize(ctx, &http.Request{URL: resource}, refusal)
}

func (f *flow) client() *oauthex.ClientCredentials {
	client := &oauthex.ClientCredentials{ClientID: f.ClientID}
	if f.ClientSecret != "" {
		client.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.ClientSecret}
	}
	if f.Previous.State.Client.ID == f.ClientID { // it must not be presented to an authorization server that has taken over
		client.Issuer = f.Previous.issuer()
	}
	return client
}

// scopes keeps what was granted before when the server has asked for more, since a new token replaces the old.
func (f *flow) scopes([]string) []string {
	if len(f.Previous.WantedScopes) == 0 {
		return f.found.scopes
	}
	return union(f.found.scopes, strings.Fields(f.Previous.State.Tokens.Scope), f.Previous.WantedScopes)
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func (f *flow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	if !config.IsHTTP(args.URL) {
		return nil, errors.New("the login page is not an http or https address")
	}
	f.visited = true
	result, err := f.callback.await(ctx, f.Visit, args.URL)
	if f.visitErr = err; err == nil {
		f.hidden = append(f.hidden, result.Code)
	}
	return result, err
}

func (f *flow) keep(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	f.grant = Grant{Version: grantVersion, Origin: config.Origin(f.URL), TokenEndpoint: used.Endpoint.TokenURL}
	f.grant.setToken(token, used.Scopes)
	state, issuer := &f.grant.State, f.found.issuer
	state.Client.ID, state.Client.Secret, state.Redirect = used.ClientID, used.ClientSecret, used.RedirectURL
	state.Client.Issuer, state.Tokens.Issuer, state.Discovery.Issuer = issuer, issuer, issuer
	state.Discovery.Resource.Name = f.found.resource
	switch style := used.Endpoint.AuthStyle; {
	case used.ClientSecret == "":
		state.Client.AuthMethod = "none"
	case style == oauth2.AuthStyleInParams:
		state.Client.AuthMethod = secretInForm
	case style == oauth2.AuthStyleInHeader:
		state.Client.AuthMethod = secretInHeader
	}
	return oauth2.StaticTokenSource(token), nil
}

// The ways in which a client with a secret proves itself.
const (
	secretInForm   = "client_secret_post"
	secretInHeader = "client_secret_basic"
)

// explain leaves out the body of a token endpoint's refusal, which may repeat what it was sent.
func explain(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "the authorization server gives no token, and answers " +
			describe(cmp.Or(refusal.ErrorCode, "HTTP "+refusal.Response.Status), refusal.ErrorDescription)
	}
	if err.Error() == "state mismatch" { // the SDK has no value for this error
		return "the answer's state does not match, so it belongs to another login"
	}
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(err.Error()), " "))
}
