package login

import (
	"context"
	"net/http"
	"testing"

	"clinectl/config"
	"clinectl/internal/testutil/fakeoauth"
	"clinectl/platform"
)

// Cline's migration from its legacy extension keeps the client and the tokens, and no issuer.
func TestALoginFromTheLegacyExtensionIsRefreshed(t *testing.T) {
	for transport, quirks := range map[config.Transport]fakeoauth.Quirks{
		config.StreamableHTTP: {},
		config.SSE:            {SSE: true},
	} {
		server, err := fakeoauth.Start(quirks)
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		made := logIn(t, config.Server{Type: transport, URL: server.URL})

		migrated := Grant{Version: grantVersion, Origin: made.Origin}
		migrated.State.Client.ID = made.State.Client.ID
		migrated.State.Tokens.Refresh = made.State.Tokens.Refresh
		err = migrated.refresh(t.Context(), platform.Env{}, server.URL)
		if err != nil || migrated.State.Tokens.Access == "" {
			t.Errorf("%s: %v", transport, err)
		}
	}
}

func logIn(t *testing.T, server config.Server) Grant {
	t.Helper()
	challenge, err := FetchChallenge(t.Context(), platform.Env{}, server)
	if err != nil {
		t.Fatal(err)
	}
	browse := func(_ context.Context, page string) (string, error) {
		response, err := http.Get(page)
		if err != nil {
			return "", err
		}
		return "", response.Body.Close()
	}
	request := Request{URL: server.URL, Challenge: challenge, Visit: browse}
	grant, err := Authorize(t.Context(), platform.Env{}, request)
	if err != nil {
		t.Fatal(err)
	}
	return grant
}
