package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
)

// EndedError says why only a new login can give a token.
type EndedError struct{ Reason string }

func (e EndedError) Error() string { return e.Reason }

// Keeper supplies the tokens of a login in the secret store, and refreshes them. A refresh token may
// work only once, so the keepers of all processes take turns, and each first looks at what is stored.
type Keeper struct {
	store   secrets.Store
	secret  string
	address string

	mu      sync.Mutex
	grant   Grant
	refused string // a refresh token that is not worth sending again
	refusal error

	seenMu sync.Mutex // apart from mu, which a refresh holds for long
	seen   redact.Known
}

// NewKeeper returns the keeper of the login in this secret, for the server at address. It reads nothing yet.
func NewKeeper(store secrets.Store, secret, address string) *Keeper {
	return &Keeper{store: store, secret: secret, address: address}
}

// Credentials returns all that it has held, so that a server's error which repeats one can be masked. A nil keeper has none.
func (k *Keeper) Credentials() redact.Known {
	if k == nil {
		return nil
	}
	k.seenMu.Lock()
	defer k.seenMu.Unlock()
	return slices.Clone(k.seen)
}

func (k *Keeper) hold(grant Grant) {
	const remembered = 12
	k.grant = grant
	k.seenMu.Lock()
	defer k.seenMu.Unlock()
	for _, value := range grant.Credentials() {
		if value != "" {
			k.seen = append(slices.DeleteFunc(k.seen, func(old string) bool { return old == value }), value)
		}
	}
	k.seen = k.seen[max(len(k.seen)-remembered, 0):]
}

// AccessToken implements mcp.Login.
func (k *Keeper) AccessToken(ctx context.Context, rejected string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	isUsable := func() bool {
		token := k.grant.State.Tokens.Access
		return token != "" && token != rejected && !k.grant.isStale(time.Now())
	}
	if isUsable() {
		return k.grant.State.Tokens.Access, nil
	}
	// Once a refresh token is sent, its successor must be stored, even if the request that wanted it is gone.
	ctx = context.WithoutCancel(ctx)
	err := k.inTurn(ctx, func(stored string) error {
		if isUsable() {
			return nil
		}
		return k.refresh(ctx, stored)
	})
	token := k.grant.State.Tokens.Access
	if err != nil && (token == "" || token == rejected) { // otherwise the server may still take it
		return "", err
	}
	return token, nil
}

// NoteForbidden keeps the scopes that a 403 wants, so that the next login asks for them.
func (k *Keeper) NoteForbidden(ctx context.Context, challenge []string) error {
	wanted := strings.Fields(challengeParameter(challenge, "scope"))
	if challengeParameter(challenge, "error") != "insufficient_scope" || len(wanted) == 0 {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.inTurn(ctx, func(stored string) error {
		k.grant.WantedScopes = union(k.grant.WantedScopes, wanted)
		return k.save(ctx, stored)
	})
	return cmp.Or(err, error(EndedError{fmt.Sprintf("the login lacks the scope %.200q", strings.Join(wanted, " "))}))
}

// Wait returns when no refresh is under way. A nil keeper has none.
func (k *Keeper) Wait() {
	if k != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
	}
}

// inTurn takes up the stored login and runs work, which gets that login's text, while no other process does either.
func (k *Keeper) inTurn(ctx context.Context, work func(stored string) error) error {
	if missing, err := k.store.Missing(k.secret); err != nil || len(missing) > 0 {
		k.grant = Grant{}
		return cmp.Or(err, error(EndedError{"the login is not in this machine's secret store"}))
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(k.store.Env.StateDir(), "login-"+k.secret+".lock")).Lock()
	if err != nil {
		return fmt.Errorf("cannot lock the login: %w", err)
	}
	defer unlock()
	stored, err := k.store.Get(ctx, k.secret)
	if err != nil {
		return err
	}
	switch grant, err := Decode(stored); {
	case err != nil:
		return EndedError{fmt.Sprintf("the login in the secret %s cannot be read: %v", k.secret, err)}
	case grant.Origin != config.Origin(k.address):
		return EndedError{fmt.Sprintf("the login in the secret %s is for %s, and goes to no other address", k.secret, grant.Origin)}
	case grant.State.IssuedAt >= k.grant.State.IssuedAt: // else the last refresh could not be stored
		k.hold(grant)
	}
	return work(stored)
}

// save gives way to a login or a logout that came after stored was read.
func (k *Keeper) save(ctx context.Context, stored string) error {
	if now, err := k.store.Get(ctx, k.secret); err != nil || now != stored {
		return err
	}
	return k.store.Replace(ctx, k.secret, k.grant.Encode())
}

func (k *Keeper) refresh(ctx context.Context, stored string) error {
	grant := k.grant
	switch grant.State.Tokens.Refresh {
	case "":
		return EndedError{"the login has expired, and the authorization server gave no refresh token"}
	case k.refused:
		return k.refusal
	}
	token, err := grant.requestToken(ctx, newClient(k.store.Env), k.address)
	if err != nil {
		reason := k.Credentials().Text(explain(err))
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); !ok || !isFinal(refusal.Response.StatusCode) {
			return errors.New("the login could not be refreshed: " + reason)
		}
		k.refused, k.refusal = grant.State.Tokens.Refresh, EndedError{"the login has expired: " + reason}
		return k.refusal
	}
	grant.setToken(token, nil)
	k.hold(grant)
	return k.save(ctx, stored)
}

func isFinal(status int) bool {
	return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
}

// requestToken spends the refresh token. oauth2's own refresh cannot name the resource, which MCP demands.
func (g *Grant) requestToken(ctx context.Context, client *http.Client, address string) (*oauth2.Token, error) {
	if g.TokenEndpoint == "" {
		issuer := cmp.Or(g.issuer(), config.Origin(address))
		metadata, err := auth.GetAuthServerMetadata(ctx, issuer, client)
		if err != nil {
			return nil, err
		}
		if g.TokenEndpoint = strings.TrimSuffix(issuer, "/") + "/token"; metadata != nil {
			g.TokenEndpoint = metadata.TokenEndpoint
		}
	}
	request := clientcredentials.Config{
		ClientID: g.State.Client.ID, ClientSecret: g.State.Client.Secret, TokenURL: g.TokenEndpoint,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.State.Tokens.Refresh}},
	}
	if resource := g.State.Discovery.Resource.Name; resource != "" {
		request.EndpointParams.Set("resource", resource)
	}
	switch method := g.State.Client.AuthMethod; {
	case request.ClientSecret == "" || method == secretInForm:
		request.AuthStyle = oauth2.AuthStyleInParams
	case method == secretInHeader:
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	return request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
}
