package login

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
)

// EndedError says why only a new login can give a token.
type EndedError struct{ Reason string }

func (e EndedError) Error() string { return e.Reason }

// Keeper supplies the tokens of a login in the secret store, and refreshes them. A refresh token
// may work only once, so the keepers of all processes take turns, and each first reads the store.
type Keeper struct {
	store   secrets.Store
	secret  string
	address string

	mu      sync.Mutex
	grant   Grant
	refused string // a refresh token that the server has refused, so it is not sent again
	refusal error  // the error to repeat for that token

	seenMu sync.Mutex // separate from mu, which stays locked for the whole of a refresh
	seen   redact.Known
}

// NewKeeper returns the keeper of the login in this secret, for the server at address.
// It reads nothing yet.
func NewKeeper(store secrets.Store, secret, address string) *Keeper {
	return &Keeper{store: store, secret: secret, address: address}
}

// Credentials returns the tokens and secrets that the keeper has used lately, so that they can be
// masked if a server's error repeats one. A nil keeper has none.
func (k *Keeper) Credentials() redact.Known {
	if k == nil {
		return nil
	}
	k.seenMu.Lock()
	defer k.seenMu.Unlock()
	return slices.Clone(k.seen)
}

// setGrant makes this grant the current one, and remembers its credentials for masking.
func (k *Keeper) setGrant(grant Grant) {
	const maxSeen = 12
	k.grant = grant
	k.seenMu.Lock()
	defer k.seenMu.Unlock()
	current := grant.Credentials()
	k.seen = slices.DeleteFunc(k.seen, func(old string) bool { return slices.Contains(current, old) })
	k.seen = append(k.seen, current...)
	if len(k.seen) > maxSeen {
		k.seen = k.seen[len(k.seen)-maxSeen:]
	}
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
	// Once a refresh token is sent its successor must be stored, even if the request is cancelled.
	ctx = context.WithoutCancel(ctx)
	err := k.withStoredLogin(ctx, func(stored string) error {
		if isUsable() {
			return nil
		}
		return k.refresh(ctx, stored)
	})
	token := k.grant.State.Tokens.Access
	// Even if the refresh failed, the old token is worth sending until the server rejects it.
	serverMayTakeIt := token != "" && token != rejected
	if err != nil && !serverMayTakeIt {
		return "", err
	}
	return token, nil
}

// NoteForbidden keeps the scopes that a 403 wants, so that the next login asks for them.
func (k *Keeper) NoteForbidden(ctx context.Context, challenge []string) error {
	wanted := strings.Fields(challengeParameter(challenge, "scope"))
	if !lacksScope(challenge) || len(wanted) == 0 {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.withStoredLogin(ctx, func(stored string) error {
		k.grant.WantedScopes = union(k.grant.WantedScopes, wanted)
		return k.save(ctx, stored)
	})
	if err != nil {
		return err
	}
	return EndedError{fmt.Sprintf("the login lacks the scope %.200q", strings.Join(wanted, " "))}
}

// Wait returns when this keeper has no refresh under way. A nil keeper has none.
func (k *Keeper) Wait() {
	if k != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
	}
}

// Lock waits until no process refreshes the login in this secret, and blocks any new refresh
// until unlock is called.
func Lock(store secrets.Store, secret string) (unlock func(), err error) {
	path := filepath.Join(store.Env.StateDir(), "login-"+secret+".lock")
	unlock, err = lockedfile.MutexAt(path).Lock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the login: %w", err)
	}
	return unlock, nil
}

// withStoredLogin locks the login, loads it from the store into the keeper, and runs work.
// Work gets the stored text, by which it can tell later whether the login has been replaced.
func (k *Keeper) withStoredLogin(ctx context.Context, work func(stored string) error) error {
	missing, err := k.store.Missing(k.secret)
	if err == nil && len(missing) > 0 {
		err = EndedError{"the login is not in this machine's secret store"}
	}
	if err != nil {
		k.grant = Grant{}
		return err
	}
	unlock, err := Lock(k.store, k.secret)
	if err != nil {
		return err
	}
	defer unlock()
	stored, err := k.store.Get(ctx, k.secret)
	if err != nil {
		return err
	}
	grant, err := Decode(stored)
	if err != nil {
		return EndedError{fmt.Sprintf("the login in the secret %s cannot be read: %v", k.secret, err)}
	}
	if grant.Origin != config.Origin(k.address) {
		return EndedError{fmt.Sprintf("the login in the secret %s is for %s, and goes to no other address",
			k.secret, grant.Origin)}
	}
	// What this keeper holds is newer only if its last refresh could not be stored.
	if !k.grant.IsNewerThan(grant) {
		k.setGrant(grant)
	}
	return work(stored)
}

// isStillStored is false once the person has logged in or out since stored was read.
func (k *Keeper) isStillStored(ctx context.Context, stored string) (bool, error) {
	now, err := k.store.Get(ctx, k.secret)
	return err == nil && now == stored, err
}

// save stores the keeper's grant, unless the person has logged in or out since stored was read.
// It also clears any note that the login has ended.
func (k *Keeper) save(ctx context.Context, stored string) error {
	unchanged, err := k.isStillStored(ctx, stored)
	if err != nil {
		return err
	}
	if !unchanged {
		return nil
	}
	if err := k.store.Replace(ctx, k.secret, k.grant.Encode()); err != nil {
		return err
	}
	endedReason, err := k.store.EndedReason(k.secret)
	if endedReason == "" {
		return err
	}
	return k.store.MarkEnded(ctx, k.secret, "")
}

func (k *Keeper) refresh(ctx context.Context, stored string) error {
	grant := k.grant
	switch grant.State.Tokens.Refresh {
	case "":
		return k.end(ctx, stored, "the login has expired, and the authorization server gave no refresh token")
	case k.refused:
		return k.refusal
	}
	err := grant.refresh(ctx, k.store.Env, k.address)
	if err == nil {
		k.setGrant(grant)
		return k.save(ctx, stored)
	}
	reason := k.Credentials().Text(err.Error())
	if _, isRefusal := errors.AsType[TokenError](err); !isRefusal {
		return errors.New("the login could not be refreshed: " + reason)
	}
	k.refused = grant.State.Tokens.Refresh
	k.refusal = k.end(ctx, stored, "the login has expired: "+reason)
	return k.refusal
}

// end notes in the store that the login no longer works, so that list and doctor can say so.
func (k *Keeper) end(ctx context.Context, stored, reason string) error {
	noted, _ := k.store.EndedReason(k.secret)
	unchanged, _ := k.isStillStored(ctx, stored)
	if unchanged && noted != reason {
		_ = k.store.MarkEnded(ctx, k.secret, reason) // the caller gets the reason in any case
	}
	return EndedError{reason}
}
