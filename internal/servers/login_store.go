package servers

import (
	"context"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// loginKey ends the name of the secret that holds a server's login.
const loginKey = "login"

// grantOf reads an entry's login, whether Cline or the secret store keeps it.
func (m Manager) grantOf(ctx context.Context, entry live.Entry) (login.Grant, error) {
	if entry.Proxy.Login == "" {
		return login.FromEntry(entry.Login, entry.URL)
	}
	text, err := m.NewSecrets().Store.For(wrap.OwnerOf(entry.Server)).Get(ctx, entry.Proxy.Login)
	if err != nil {
		return login.Grant{}, err
	}
	return login.Decode(text)
}

// HasLogin reports whether an entry's login is really there and has not ended. Undo can bring back
// the name of a login that logout has deleted.
func HasLogin(env platform.Env, entry live.Entry) bool {
	if entry.Proxy.Login == "" || entry.Login.HasTokens() {
		return entry.IsLoggedIn()
	}
	// Doctor reports a store that cannot be read.
	missing, _ := secrets.Store{Env: env, Owner: wrap.OwnerOf(entry.Server)}.Missing(entry.Proxy.Login)
	return len(missing) == 0 && WhyLoginEnded(env, entry) == ""
}

// WhyLoginEnded returns why the proxy could not refresh an entry's login, or "".
func WhyLoginEnded(env platform.Env, entry live.Entry) string {
	if entry.Proxy.Login == "" {
		return ""
	}
	// Doctor reports a store that cannot be read.
	reason, _ := secrets.Store{Env: env, Owner: wrap.OwnerOf(entry.Server)}.EndedReason(entry.Proxy.Login)
	return reason
}

// planLogins moves a login from Cline's settings to the secret store, where the plan leaves its
// entry to the proxy.
func (m Manager) planLogins(plan *Plan) error {
	changed := plan.sync.readyNames()
	for _, edit := range plan.Edits {
		if edit.change != nil {
			changed[edit.Name] = true
		}
	}
	if !slices.Contains(slices.Collect(maps.Values(changed)), true) {
		return nil
	}
	after, err := m.foresee(plan)
	if err != nil {
		return err
	}
	for _, file := range after {
		for _, stored := range file.Doc.Entries {
			if !changed[stored.Name] || !stored.Login().HasTokens() {
				continue
			}
			entry, _ := live.Decode(stored) // a damaged entry comes back as a command
			runsThroughProxy := entry.Wrapped || file.IsScope()
			if entry.Type == config.Stdio || !runsThroughProxy {
				continue
			}
			if err := plan.moveLogin(entry); err != nil {
				return err
			}
			delete(changed, stored.Name) // the first file's login serves them all
		}
	}
	return nil
}

func (plan *Plan) moveLogin(entry live.Entry) error {
	grant, err := login.FromEntry(entry.Login, entry.URL)
	if err != nil {
		return diag.Refuse("the login of %q cannot go to the proxy: %w", entry.Name, err).
			WithHint("drop it first: clinectl mcp logout %s", diag.Shell(entry.Name))
	}
	secret := plan.Secrets.Name(entry.Name, loginKey, entry.Proxy.Login)
	plan.Secrets.Put(secret, grant.Encode())
	plan.logins = append(plan.logins, secret)
	useSecret := Change(entry.Name, func(entry *live.Entry) error {
		entry.Login.State = ""
		entry.Wrapped = true
		entry.Proxy.Login = secret
		return nil
	})
	plan.addPersonal(useSecret)
	return nil
}
