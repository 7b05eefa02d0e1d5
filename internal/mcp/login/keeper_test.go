package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"clinectl/config"
	"clinectl/internal/secrets"
	"clinectl/internal/testutil"
	"clinectl/platform"
)

func TestProxiesShareARefreshTokenThatWorksOnce(t *testing.T) {
	var refreshes atomic.Int32
	authority := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":"http://%[1]s","authorization_endpoint":"http://%[1]s/authorize",`+
				`"token_endpoint":"http://%[1]s/token",`+
				`"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`, r.Host)
		case r.URL.Path != "/token":
			http.NotFound(w, r)
		case r.FormValue("refresh_token") == "first" && refreshes.Add(1) == 1:
			fmt.Fprint(w, `{"access_token":"fresh","refresh_token":"second","token_type":"Bearer","expires_in":3600}`)
		default:
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		}
	}))
	defer authority.Close()
	address := authority.URL + "/mcp"
	env, err := platform.Current()
	env.Vars = testutil.HomeEnv(t.TempDir())
	state := `{"clientInformation":{"client_id":"c"},"tokens":{"access_token":"stale","refresh_token":"first","token_type":"Bearer"}}`
	grant, errGrant := FromEntry(config.Login{State: state}, address)
	store := secrets.Store{Env: env}
	_, errSet := store.Set(t.Context(), "demo.login", grant.Encode())
	if err := errors.Join(err, errGrant, errSet); err != nil {
		t.Fatal(err)
	}

	var proxies sync.WaitGroup
	for range 8 {
		proxies.Go(func() {
			keeper := NewKeeper(store, "demo.login", address)
			if token, err := keeper.AccessToken(t.Context(), "stale"); token != "fresh" {
				t.Errorf("got %q, %v", token, err)
			}
			keeper.Wait()
		})
	}
	proxies.Wait()
	if refreshes.Load() != 1 {
		t.Errorf("the token was used %d times", refreshes.Load())
	}

	_, err = NewKeeper(store, "demo.login", address).AccessToken(t.Context(), "fresh")
	if _, ended := errors.AsType[EndedError](err); !ended {
		t.Errorf("a refused refresh gave %v", err)
	}
	if token, err := NewKeeper(store, "demo.login", "http://127.0.0.1:1/mcp").AccessToken(t.Context(), ""); err == nil {
		t.Errorf("another origin got %q", token)
	}
}
