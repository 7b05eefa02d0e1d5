package login

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"clinectl/config"
)

const grantVersion = 1

// Grant is a completed login. Its JSON is the stored format of a wrapped entry's login.
type Grant struct {
	Version       int      `json:"version"`
	Origin        string   `json:"origin"` // the only one that gets its tokens
	State         state    `json:"oauth"`
	TokenEndpoint string   `json:"tokenEndpoint,omitempty"` // if empty, the issuer's metadata says
	WantedScopes  []string `json:"wantedScopes,omitempty"`  // the server has asked for these since
}

// state is the part of an entry's "oauth" that a login needs. The rest is Cline's cache, too large for some keychains.
type state struct {
	Client struct {
		ID         string `json:"client_id"`
		Secret     string `json:"client_secret,omitempty"`
		AuthMethod string `json:"token_endpoint_auth_method,omitempty"`
		Issuer     string `json:"issuer,omitempty"`
	} `json:"clientInformation"`
	Tokens struct {
		Access   string  `json:"access_token"`
		Type     string  `json:"token_type"`
		Lifetime float64 `json:"expires_in,omitempty"` // seconds
		Refresh  string  `json:"refresh_token,omitempty"`
		Scope    string  `json:"scope,omitempty"`
		Issuer   string  `json:"issuer,omitempty"`
	} `json:"tokens"`
	Discovery struct {
		Issuer   string `json:"authorizationServerUrl"`
		Resource struct {
			Name string `json:"resource"`
		} `json:"resourceMetadata,omitzero"`
	} `json:"discoveryState,omitzero"`
	Redirect string `json:"redirectUrl,omitempty"`
	IssuedAt int64  `json:"lastAuthenticatedAt,omitempty"` // milliseconds since 1970
}

// FromEntry reads the login that Cline keeps in the entry of the server at address.
func FromEntry(login config.Login, address string) (Grant, error) {
	g := Grant{Version: grantVersion, Origin: config.Origin(address)}
	// The decoder's own message can quote a token.
	if json.Unmarshal([]byte(login.State), &g.State) != nil || g.State.Tokens.Access == "" {
		return Grant{}, errors.New(`its "oauth" holds no login that can be read`)
	}
	g.TokenEndpoint = gjson.Get(login.State, "discoveryState.authorizationServerMetadata.token_endpoint").Str
	return g, nil
}

// IsCopyOf reports whether two grants come from one login, however often either has been refreshed since.
func (g Grant) IsCopyOf(other Grant) bool {
	return g.State.Client.ID != "" && g.State.Client.ID == other.State.Client.ID && g.Origin == other.Origin
}

// ForEntry returns the login as Cline keeps it in an entry's "oauth".
func (g Grant) ForEntry() string {
	data, _ := json.Marshal(g.State) // strings and finite numbers always encode
	return string(data)
}

// Decode reads the value of the secret that holds a login.
func Decode(text string) (Grant, error) {
	if version := gjson.Get(text, "version").Int(); version > grantVersion {
		return Grant{}, fmt.Errorf("its format is version %d, and this clinectl reads version %d", version, grantVersion)
	}
	var g Grant
	if json.Unmarshal([]byte(text), &g) != nil || g.Version != grantVersion || g.Origin == "" || g.State.Tokens.Access == "" {
		return Grant{}, errors.New("it is not a login that clinectl stored")
	}
	return g, nil
}

// Encode returns the value of the secret that holds the login.
func (g Grant) Encode() string {
	data, _ := json.Marshal(g) // strings and finite numbers always encode
	return string(data)
}

// Credentials returns the values that must never be shown.
func (g Grant) Credentials() []string {
	return []string{g.State.Tokens.Access, g.State.Tokens.Refresh, g.State.Client.Secret}
}

// HasEnded reports whether the access token has expired, with no refresh token to get another.
func (g Grant) HasEnded(now time.Time) bool { return g.State.Tokens.Refresh == "" && g.isStale(now) }

// isStale is true a little before the access token expires, so that it does not expire on its way.
func (g Grant) isStale(now time.Time) bool {
	const margin = 30 // seconds
	lifetime, age := g.State.Tokens.Lifetime, now.Sub(time.UnixMilli(g.State.IssuedAt)).Seconds()
	return lifetime > 0 && g.State.IssuedAt > 0 && age > lifetime-min(margin, lifetime/10)
}

func (g Grant) issuer() string {
	return cmp.Or(g.State.Tokens.Issuer, g.State.Client.Issuer, g.State.Discovery.Issuer)
}

func (g *Grant) setToken(token *oauth2.Token, requested []string) {
	tokens := &g.State.Tokens
	granted, _ := token.Extra("scope").(string)
	tokens.Access, tokens.Type, tokens.Refresh = token.AccessToken, token.Type(), token.RefreshToken
	tokens.Scope, tokens.Lifetime = cmp.Or(granted, strings.Join(requested, " "), tokens.Scope), 0
	if !token.Expiry.IsZero() {
		tokens.Lifetime = max(time.Until(token.Expiry).Round(time.Second).Seconds(), 1)
	}
	g.State.IssuedAt = time.Now().UnixMilli()
}

// IsGrant reports whether the value of a secret is a login.
func IsGrant(text string) bool {
	_, err := Decode(text)
	return err == nil
}
