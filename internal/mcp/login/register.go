package login

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"clinectl/internal/mcp"
)

// RegistrationError is an authorization server's refusal to register clinectl as a client.
type RegistrationError struct{ Answer string }

func (e RegistrationError) Error() string {
	return "the authorization server refuses to register this client, and answers " + e.Answer
}

type registrationRequest struct {
	Name          string   `json:"client_name"`
	Kind          string   `json:"application_type"`
	Redirects     []string `json:"redirect_uris"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	Scope         string   `json:"scope,omitempty"`
}

// registration is a client that was registered just now (RFC 7591).
type registration struct {
	client oauthClient
	scopes []string // those that the answer confirms, if it names any
}

func (a authority) register(ctx context.Context, client *http.Client, redirect string, scopes []string) (registration, error) {
	body, err := json.Marshal(registrationRequest{
		Name:          "Cline via clinectl",
		Kind:          "native", // OpenID Connect assumes a web client, which may not redirect to loopback
		Redirects:     []string{redirect},
		GrantTypes:    []string{"authorization_code", "refresh_token"},
		ResponseTypes: []string{"code"},
		AuthMethod:    noSecret,
		Scope:         strings.Join(scopes, " "),
	})
	if err != nil {
		return registration{}, err
	}
	request, err := newPost(ctx, a.registrationEndpoint, mcp.JSON, string(body))
	if err != nil {
		return registration{}, err
	}
	got, err := send(client, request)
	switch {
	case err != nil:
		return registration{}, fmt.Errorf("clinectl could not register as a client: %w", err)
	case !got.isSuccess():
		return registration{}, RegistrationError{got.refusal()}
	case got.text("client_id") == "":
		return registration{}, RegistrationError{"without a client id"}
	}
	registered := oauthClient{
		ID:         got.text("client_id"),
		Secret:     got.text("client_secret"),
		AuthMethod: got.text("token_endpoint_auth_method"),
	}
	return registration{client: registered, scopes: strings.Fields(got.text("scope"))}, nil
}
