package login

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/fileversion"
)

const grantVersion = 1

// Grant is a completed login. Its JSON is the stored format of a wrapped entry's login.
type Grant struct {
	Version       int      `json:"version"`
	Origin        string   `json:"origin"` // the tokens are sent to no other origin
	State         state    `json:"oauth"`
	TokenEndpoint string   `json:"tokenEndpoint,omitempty"` // if empty, it is looked up in the metadata
	WantedScopes  []string `json:"wantedScopes,omitempty"`  // what the server has demanded since the login
}

// state is the part of an entry's "oauth" that a login needs. The rest is Cline's cache.
type state struct {
	Client    oauthClient `json:"clientInformation"`
	Tokens    tokens      `json:"tokens"`
	Discovery struct {
		Issuer   string `json:"authorizationServerUrl"`
		Resource struct {
			Name string `json:"resource"`
		} `json:"resourceMetadata,omitzero"`
	} `json:"discoveryState,omitzero"`
	Redirect string `json:"redirectUrl,omitempty"`
	IssuedAt int64  `json:"lastAuthenticatedAt,omitempty"` // milliseconds since 1970
}

// oauthClient is the app in whose name the person has logged in.
type oauthClient struct {
	ID         string `json:"client_id"`
	Secret     string `json:"client_secret,omitempty"`
	AuthMethod string `json:"token_endpoint_auth_method,omitempty"`
	Issuer     string `json:"issuer,omitempty"`
}

type tokens struct {
	Access   string  `json:"access_token"`
	Type     string  `json:"token_type"`
	Lifetime float64 `json:"expires_in,omitempty"` // seconds
	Refresh  string  `json:"refresh_token,omitempty"`
	Scope    string  `json:"scope,omitempty"`
	Issuer   string  `json:"issuer,omitempty"`
}

// FromEntry reads the login that Cline keeps in the entry of the server at address.
func FromEntry(login config.Login, address string) (Grant, error) {
	grant := Grant{Version: grantVersion, Origin: config.Origin(address)}
	err := json.Unmarshal([]byte(login.State), &grant.State)
	if err != nil || grant.State.Tokens.Access == "" {
		// The decoder's own message is left out, because it can quote a token.
		return Grant{}, errors.New(`its "oauth" holds no login that can be read`)
	}
	const cachedEndpoint = "discoveryState.authorizationServerMetadata.token_endpoint"
	grant.TokenEndpoint = gjson.Get(login.State, cachedEndpoint).Str
	return grant, nil
}

// ForEntry returns the login as Cline keeps it in an entry's "oauth".
func (g Grant) ForEntry() string {
	data, _ := json.Marshal(g.State) // strings and finite numbers always encode
	return string(data)
}

// Decode reads the value of the secret that holds a login.
func Decode(text string) (Grant, error) {
	if err := fileversion.Check("it", []byte(text), grantVersion); err != nil {
		return Grant{}, err
	}
	var grant Grant
	err := json.Unmarshal([]byte(text), &grant)
	isComplete := grant.Version == grantVersion && grant.Origin != "" && grant.State.Tokens.Access != ""
	if err != nil || !isComplete {
		return Grant{}, errors.New("it is not a login that clinectl stored")
	}
	return grant, nil
}

// Encode returns the value of the secret that holds the login.
func (g Grant) Encode() string {
	data, _ := json.Marshal(g) // strings and finite numbers always encode
	return string(data)
}

// IsCopyOf reports whether two grants come from one login, however often either was refreshed.
func (g Grant) IsCopyOf(other Grant) bool {
	id := g.State.Client.ID
	return id != "" && id == other.State.Client.ID && g.Origin == other.Origin
}

// IsNewerThan reports whether this grant got its tokens later than the other.
func (g Grant) IsNewerThan(other Grant) bool { return g.State.IssuedAt > other.State.IssuedAt }

// ClientSecret returns the secret with which the login was made, if that was by this client.
func (g Grant) ClientSecret(clientID string) string {
	if g.State.Client.ID != clientID {
		return ""
	}
	return g.State.Client.Secret
}

// HandedToCline returns an entry's login with this grant in it. If the entry names a client, the
// grant's client id and secret replace it as plain text. Cline resolves no reference in that field,
// and drops tokens that were issued to another client.
func (g Grant) HandedToCline(entry config.Login) config.Login {
	entry.State = g.ForEntry()
	if entry.Client == "" {
		return entry
	}
	return entry.WithClient(g.State.Client.ID, g.State.Client.Secret)
}

// Credentials returns the values that must never be shown.
func (g Grant) Credentials() []string {
	var values []string
	for _, value := range []string{g.State.Tokens.Access, g.State.Tokens.Refresh, g.State.Client.Secret} {
		if value != "" {
			values = append(values, value)
		}
	}
	return values
}

// isStale is true a little before the access token expires, so that it does not expire on its way.
func (g Grant) isStale(now time.Time) bool {
	const margin = 30 // seconds
	lifetime := g.State.Tokens.Lifetime
	if lifetime <= 0 || g.State.IssuedAt <= 0 {
		return false
	}
	age := now.Sub(time.UnixMilli(g.State.IssuedAt)).Seconds()
	return age > lifetime-min(margin, lifetime/10)
}

func (g Grant) issuer() string {
	return cmp.Or(g.State.Tokens.Issuer, g.State.Client.Issuer, g.State.Discovery.Issuer)
}

// setIssuer names the authorization server in each place where Cline looks for it.
func (g *Grant) setIssuer(issuer string) {
	g.State.Client.Issuer = issuer
	g.State.Tokens.Issuer = issuer
	g.State.Discovery.Issuer = issuer
}

// setTokens stores a token endpoint's answer. If that has no refresh token or scope, the old one stays.
func (g *Grant) setTokens(got answer) {
	tokens := &g.State.Tokens
	tokens.Access = got.text("access_token")
	tokens.Type = cmp.Or(got.text("token_type"), "Bearer")
	tokens.Refresh = cmp.Or(got.text("refresh_token"), tokens.Refresh)
	tokens.Scope = cmp.Or(got.text("scope"), tokens.Scope)
	tokens.Lifetime = got.body.Get("expires_in").Float() // some servers send it as a string
	if math.IsNaN(tokens.Lifetime) || math.IsInf(tokens.Lifetime, 0) {
		tokens.Lifetime = 0
	}
	// IsNewerThan compares this time, so it must grow even if the clock is set back.
	g.State.IssuedAt = max(time.Now().UnixMilli(), g.State.IssuedAt+1)
}
