package servers

import (
	"context"
	"maps"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// heldBack is what the secret store holds for one entry, and a plain entry must hold itself.
type heldBack struct {
	secrets map[string]string // by name
	unset   []string          // the secrets that have no value
	grant   *login.Grant      // nil without a stored login
}

// readSecretsOf fails if a value is there and cannot be read, as with a locked keychain.
func (m Manager) readSecretsOf(ctx context.Context, entry live.Entry) (heldBack, error) {
	store := m.NewSecrets().Store.For(wrap.OwnerOf(entry.Server))
	names := wrap.SecretNames(entry.Server)
	unset, err := store.Missing(names...)
	if err != nil {
		return heldBack{}, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unset, name) })
	values, err := store.Resolve(ctx, names)
	for name, value := range values { // the history must not keep them once they are in a file
		m.historyMasker().learn(map[string]string{store.IDOf(name): value})
	}
	return heldBack{secrets: values, unset: unset}, err
}

// readLoginOf returns nil for an entry whose login is not in the store.
func (m Manager) readLoginOf(ctx context.Context, entry live.Entry) (*login.Grant, error) {
	if entry.Proxy.Login == "" {
		return nil, nil
	}
	store := m.NewSecrets().Store.For(wrap.OwnerOf(entry.Server))
	if missing, err := store.Missing(entry.Proxy.Login); err != nil || len(missing) > 0 {
		return nil, err
	}
	text, err := store.Get(ctx, entry.Proxy.Login)
	if err != nil {
		return nil, err
	}
	m.historyMasker().learn(map[string]string{store.IDOf(entry.Proxy.Login): text})
	grant, err := login.Decode(text)
	return &grant, err
}

func (h heldBack) values() []string { return slices.Collect(maps.Values(h.secrets)) }

// makePlain takes an entry out of the proxy. Hosts are those that read its file.
func (h heldBack) makePlain(entry *live.Entry, hosts host.Set) {
	entry.Server = wrap.FillSecrets(entry.Server, h.secrets)
	entry.Wrapped = false
	entry.Proxy = wrap.Options{}
	// The legacy extension keeps logins elsewhere, so in its file the tokens would only lie about.
	if h.grant != nil && hosts.Overlaps(host.KeepsLoginInEntry) {
		entry.Login = h.grant.HandedToCline(entry.Login)
	}
}
