package servers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// LoginOptions say how to log in to a server.
type LoginOptions struct {
	Name, ClientID string
	Visit          login.Visit
}

// Login takes the person through a server's OAuth login, and saves it if the server then works.
func (m Manager) Login(ctx context.Context, opts LoginOptions) (Result, error) {
	entry, err := m.Entry("", opts.Name)
	if err = cmp.Or(err, m.MayStart()); err != nil {
		return Result{}, err
	}
	request, err := m.loginRequest(ctx, entry, opts)
	if err != nil {
		return Result{}, err
	}
	if m.DryRun {
		m.say("Would log in to %s, and save the login.", config.Origin(request.URL))
		return m.unchanged(), nil
	}
	grant, err := login.Authorize(ctx, m.Env, request)
	if err != nil {
		return Result{}, explainLogin(entry.Name, err)
	}
	files, err := m.Files()
	if err != nil {
		return Result{}, err
	}
	// The legacy extension reads no login from its file, so there only the proxy can use one.
	byProxy := entry.Wrapped || !files.Holding(entry.Name).Hosts().Overlaps(host.KeepsLoginInEntry)
	edit := Change(entry.Name, func(entry *live.Entry) error {
		if entry.Login.State, entry.Wrapped = grant.ForEntry(), entry.Wrapped || byProxy; opts.ClientID != "" {
			entry.Login = entry.Login.WithClientID(opts.ClientID)
		}
		return nil
	})
	if !byProxy {
		edit.onlyFor = host.KeepsLoginInEntry
	}
	return m.Save(ctx, Request{Edits: []Edit{edit}, Require: Working, Hidden: slices.DeleteFunc(grant.Credentials(), func(value string) bool {
		return value == ""
	})})
}

func (m Manager) loginRequest(ctx context.Context, entry live.Entry, opts LoginOptions) (login.Request, error) {
	switch {
	case entry.Type == config.Stdio:
		return login.Request{}, diag.Refuse("%q is a command, and only a server at a URL has an OAuth login", entry.Name).
			WithHint("give it its credential with: clinectl mcp set %s --secret NAME", diag.Shell(entry.Name))
	case login.IsOverridden(entry.Headers):
		return login.Request{}, diag.Refuse("%q sends its own Authorization header, which Cline prefers to any login", entry.Name).
			WithHint("remove it first: clinectl mcp set %s --unset-header Authorization", diag.Shell(entry.Name))
	}
	launch, err := wrap.Resolve(ctx, m.Env, wrap.Spec{Server: entry.Server})
	if err != nil {
		return login.Request{}, err
	}
	request := login.Request{URL: launch.Server.URL, Visit: opts.Visit}
	if request.ClientID, request.ClientSecret = entry.Login.ClientCredentials(); opts.ClientID != "" && opts.ClientID != request.ClientID {
		request.ClientID, request.ClientSecret = opts.ClientID, ""
	}
	request.Previous, _ = m.grantOf(ctx, entry) // a login that cannot be read is simply replaced
	if m.DryRun {
		return request, nil
	}
	defer m.Prompter.Progress("Contacting " + entry.Name)()
	if request.Asked, request.Challenge, err = login.Knock(ctx, m.Env, launch.Server); err != nil && ctx.Err() == nil {
		err = diag.Refuse("cannot reach %s: %s; nothing was changed", entry.Name, redact.Known(launch.Secrets).Text(err.Error())).
			WithHint("see why with: clinectl mcp verify %s", diag.Shell(entry.Name))
	}
	return request, err
}

func (m Manager) grantOf(ctx context.Context, entry live.Entry) (login.Grant, error) {
	if entry.Proxy.Login == "" {
		return login.FromEntry(entry.Login, entry.URL)
	}
	text, err := m.NewSecrets().Store.Get(ctx, entry.Proxy.Login)
	if err != nil {
		return login.Grant{}, err
	}
	return login.Decode(text)
}

func explainLogin(name string, err error) error {
	if _, explained := errors.AsType[*diag.Error](err); explained || errors.Is(err, context.Canceled) {
		return err
	}
	refused := diag.Refuse("cannot log in to %s: %w; nothing was changed", name, err)
	switch name = diag.Shell(name); {
	case errors.Is(err, login.ErrNoLogin):
		return refused.WithHint("if it wants a key, give that with: clinectl mcp set %s --secret Authorization", name)
	case errors.Is(err, login.ErrNeedsClient):
		return refused.WithHint("register an app with the redirect address %s, then: clinectl mcp login %s --client-id ID",
			login.UsualRedirect, name)
	}
	return refused.WithHint("try again with: clinectl mcp login %s", name)
}

// Logout takes a server's login out of its entry and out of the secret store.
func (m Manager) Logout(ctx context.Context, name string) (Result, error) {
	entry, err := m.Entry("", name)
	if err != nil {
		return Result{}, err
	}
	own, _ := m.grantOf(ctx, entry) // one that cannot be read has no copies to find
	result, err := m.Save(ctx, Request{Edits: []Edit{Change(name, func(entry *live.Entry) error {
		entry.Login.State, entry.Proxy.Login = "", ""
		return nil
	})}})
	// Unwrap leaves its secret behind, for undo, under the name that the server had then.
	kept, users := m.NewSecrets().Store, m.SecretUsers()
	stored, _ := kept.Names() // doctor reports a store that cannot be read
	for _, secret := range stored {
		isNamed := secret == entry.Proxy.Login || secret == secrets.SuggestName(name, loginKey)
		if err != nil || len(users[secret]) > 0 || !isNamed && !strings.Contains(secret, "."+loginKey) {
			continue
		}
		text, missing := kept.Get(ctx, secret)
		other, _ := login.Decode(text)
		if missing == nil && login.IsGrant(text) && (isNamed || own.IsCopyOf(other)) {
			_, err = kept.Remove(ctx, secret)
		}
	}
	return result, err
}

// HasLogin reports whether an entry's login is really there. Undo brings back the name of one that logout has deleted.
func HasLogin(env platform.Env, entry live.Entry) bool {
	if entry.Proxy.Login == "" || entry.Login.HasTokens() {
		return entry.IsLoggedIn()
	}
	missing, _ := secrets.Store{Env: env}.Missing(entry.Proxy.Login) // doctor reports a store that cannot be read
	return len(missing) == 0
}

const loginKey = "login"

// planLogins moves a login from Cline's keeping to the secret store, where the plan leaves its entry to the proxy.
func (m Manager) planLogins(plan *Plan) error {
	touched := plan.sync.readyNames()
	for _, edit := range plan.Edits {
		touched[edit.Name] = touched[edit.Name] || edit.change != nil
	}
	if !slices.Contains(slices.Collect(maps.Values(touched)), true) {
		return nil
	}
	after, err := m.foresee(plan)
	if err != nil {
		return err
	}
	for _, file := range after {
		for _, stored := range file.Doc.Entries {
			if !touched[stored.Name] || !stored.Login().HasTokens() {
				continue
			}
			if entry, _ := live.Decode(stored); entry.Type != config.Stdio && (entry.Wrapped || file.IsScope()) {
				touched[stored.Name], err = false, plan.moveLogin(entry, file)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (plan *Plan) moveLogin(entry live.Entry, file live.File) error {
	grant, err := login.FromEntry(entry.Login, entry.URL)
	if err != nil {
		return diag.Refuse("the login of %q cannot go to the proxy: %w", entry.Name, err).
			WithHint("drop it first: clinectl mcp logout %s", diag.Shell(entry.Name))
	}
	key := loginKey
	if file.IsScope() { // the name must stay this project's while its server is parked
		key += "-" + live.ProjectKey(plan.root)[:8]
	}
	secret := plan.Secrets.Name(entry.Name, key, entry.Proxy.Login)
	plan.Secrets.Put(secret, grant.Encode())
	plan.logins = append(plan.logins, secret)
	plan.addPersonal(Change(entry.Name, func(entry *live.Entry) error {
		entry.Login.State, entry.Wrapped, entry.Proxy.Login = "", true, secret
		return nil
	}))
	return nil
}
