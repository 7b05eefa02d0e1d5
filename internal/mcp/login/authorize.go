package login

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// The reasons for which no login can start.
var (
	ErrNoLogin     = errors.New("the server publishes no OAuth login")
	ErrNeedsClient = errors.New(
		"the authorization server registers no clients, so the entry needs an oauthClient.clientId")
)

// ErrOtherLogin is an answer from the browser that was not made for this login.
var ErrOtherLogin = errors.New("the answer's state does not match, so it belongs to another login")

// offlineAccess is the scope without which some servers give no refresh token.
const offlineAccess = "offline_access"

// Visit sends the person to a login page. It returns the address that they paste afterwards, or ""
// to leave the answer to the browser. Its context ends when the browser has answered.
type Visit func(ctx context.Context, address string) (pasted string, err error)

// Request describes a login.
type Request struct {
	URL          string
	Challenge    Challenge
	ClientID     string // of an app that was registered beforehand; if empty, one is registered now
	ClientSecret string
	Previous     Grant // the login that it replaces, if any
	Visit        Visit
}

// Authorize takes the person through a login. It stores nothing, and its errors hold no credential.
func Authorize(ctx context.Context, env platform.Env, request Request) (Grant, error) {
	f := &flow{Request: request, http: newHTTPClient(env), hidden: redact.Known{request.ClientSecret}}
	grant, err := f.run(ctx)
	switch {
	case err == nil:
		return grant, nil
	case ctx.Err() != nil:
		return Grant{}, context.Cause(ctx)
	}
	return Grant{}, maskedError{err, f.hidden}
}

// maskedError hides the credentials that a server may have repeated in its refusal.
type maskedError struct {
	err    error
	hidden redact.Known
}

func (e maskedError) Error() string { return e.hidden.Text(e.err.Error()) }

func (e maskedError) Unwrap() error { return e.err }

// flow is one login, from the metadata to the tokens.
type flow struct {
	Request
	http     *http.Client
	hidden   redact.Known
	found    Discovery
	callback *callback
	client   oauthClient
	scopes   []string
}

func (f *flow) run(ctx context.Context) (Grant, error) {
	if err := f.discover(ctx); err != nil {
		return Grant{}, err
	}
	var err error
	f.callback, err = listenForCallback(ctx)
	if err != nil {
		return Grant{}, err
	}
	defer f.callback.close(ctx)

	f.scopes = f.requiredScopes()
	if f.ClientID == "" {
		err = f.register(ctx)
	} else {
		err = f.useGivenClient()
	}
	if err != nil {
		return Grant{}, err
	}

	verifier := oauth2.GenerateVerifier()
	code, err := f.fetchCode(ctx, verifier)
	denial, _ := errors.AsType[DeniedError](err)
	askedForExtraScope := !slices.Equal(f.scopes, f.requiredScopes())
	if denial.Code == "invalid_scope" && askedForExtraScope {
		// The login page may refuse offline_access although the registration confirmed it.
		f.scopes = f.requiredScopes()
		code, err = f.fetchCode(ctx, verifier)
	}
	if err != nil {
		return Grant{}, err
	}
	return f.redeem(ctx, code, verifier)
}

func (f *flow) discover(ctx context.Context) error {
	var err error
	f.found, err = discover(ctx, f.http, f.URL, f.Challenge.Headers)
	switch {
	case !f.found.Published && !f.Challenge.Refused:
		return ErrNoLogin
	case err != nil:
		return err
	case f.ClientID == "" && f.found.NeedsClient():
		return ErrNeedsClient
	}
	if err := f.found.authority.checkEndpoints(f.URL); err != nil {
		return err
	}
	return f.found.authority.checkClaimedIssuer(ctx, f.http)
}

// requiredScopes returns the scopes that Cline would ask for. If the server has demanded more since
// the last login, it adds those and the last login's scopes, because the new token replaces the old.
func (f *flow) requiredScopes() []string {
	if len(f.Previous.WantedScopes) == 0 {
		return f.found.scopes
	}
	granted := strings.Fields(f.Previous.State.Tokens.Scope)
	return union(f.found.scopes, granted, f.Previous.WantedScopes)
}

func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (f *flow) useGivenClient() error {
	f.client = oauthClient{ID: f.ClientID, Secret: f.ClientSecret}
	previous := f.Previous.issuer()
	isSameClient := f.Previous.State.Client.ID == f.ClientID
	hasMoved := previous != "" && !sameIssuer(previous, f.found.authority.issuer)
	if isSameClient && hasMoved && f.ClientSecret != "" {
		return MovedError{From: previous, To: f.found.authority.issuer}
	}
	return nil
}

// MovedError says that a server now names another authorization server than the one that knows
// the client's secret.
type MovedError struct{ From, To string }

func (e MovedError) Error() string {
	return "the client's secret belongs to " + e.From + ", and would be sent to another party, " + e.To
}

// register registers a new client. Where offline_access is offered it asks for that scope too, so
// that the login can be refreshed. The login asks for it only if the registration confirms it.
func (f *flow) register(ctx context.Context) error {
	authority := f.found.authority
	// With no scope named a server grants its default ones, which offline_access would replace.
	mayAddOffline := len(f.scopes) > 0 && !slices.Contains(f.scopes, offlineAccess)
	if mayAddOffline && slices.Contains(authority.scopes, offlineAccess) {
		withOffline := slices.Concat(f.scopes, []string{offlineAccess})
		registered, err := authority.register(ctx, f.http, f.callback.address, withOffline)
		if err == nil {
			if slices.Contains(registered.scopes, offlineAccess) {
				f.scopes = withOffline
			}
			f.client = registered.client
			return nil
		}
	}
	registered, err := authority.register(ctx, f.http, f.callback.address, f.scopes)
	if err != nil && !f.found.Published && !isTemporary(err) {
		return ErrNoLogin // the endpoint was a guess, so its refusal means that there is no login
	}
	f.client = registered.client
	return err
}

// fetchCode sends the person to the login page, and returns the code with which they come back.
func (f *flow) fetchCode(ctx context.Context, verifier string) (string, error) {
	state := rand.Text()
	page, err := f.loginPage(state, verifier)
	if err != nil {
		return "", err
	}
	query, err := f.callback.await(ctx, f.Visit, page)
	if err != nil {
		return "", err
	}
	code := query.Get("code")
	f.hidden = append(f.hidden, code, f.client.Secret)
	if query.Get("state") != state {
		return "", ErrOtherLogin
	}
	return code, f.found.authority.checkAnsweringIssuer(ctx, f.http, query.Get("iss"))
}

func (f *flow) loginPage(state, verifier string) (string, error) {
	page, err := url.Parse(f.found.authority.loginPage)
	if err != nil {
		return "", err
	}
	query := page.Query() // the endpoint may come with parameters, such as a tenant's policy
	query.Set("response_type", "code")
	query.Set("client_id", f.client.ID)
	query.Set("redirect_uri", f.callback.address)
	query.Set("state", state)
	query.Set("code_challenge", oauth2.S256ChallengeFromVerifier(verifier))
	query.Set("code_challenge_method", "S256")
	if len(f.scopes) > 0 {
		query.Set("scope", strings.Join(f.scopes, " "))
	}
	if slices.Contains(f.scopes, offlineAccess) {
		query.Set("prompt", "consent") // without it, OpenID Connect ignores offline_access
	}
	if f.found.resource != "" {
		query.Set("resource", f.found.resource)
	}
	page.RawQuery = query.Encode()
	return page.String(), nil
}

// redeem trades the code for tokens.
func (f *flow) redeem(ctx context.Context, code, verifier string) (Grant, error) {
	authority := f.found.authority
	grant := Grant{
		Version:       grantVersion,
		Origin:        config.Origin(f.URL),
		TokenEndpoint: authority.tokenEndpoint,
	}
	grant.State.Client = f.client
	grant.State.Redirect = f.callback.address
	grant.State.Tokens.Scope = strings.Join(f.scopes, " ")
	grant.State.Discovery.Resource.Name = f.found.resource
	grant.setIssuer(authority.issuer)

	form := url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {code},
		"code_verifier": {verifier},
		"redirect_uri":  {f.callback.address},
	}
	err := grant.requestTokens(ctx, f.http, form, authority.authMethods)
	return grant, err
}
