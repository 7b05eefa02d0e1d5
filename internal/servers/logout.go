package servers

import (
	"context"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
)

// Logout takes a server's login out of its entry and out of the secret store.
func (m Manager) Logout(ctx context.Context, name string) (Result, error) {
	entry, err := m.Entry("", name)
	if err != nil {
		return Result{}, err
	}
	edit := Change(name, func(entry *live.Entry) error {
		entry.Login.State = ""
		entry.Proxy.Login = ""
		return nil
	})
	m.forgetLoginInHistory(ctx, name)
	result, err := m.Save(ctx, Request{Edits: []Edit{edit}})
	if err != nil {
		return Result{}, err
	}
	m.maskRecords(ctx, nil)
	_, err = m.forgetLogin(ctx, entry)
	return result, err
}

// forgetRemovedLogins deletes the stored logins of the servers that a saved plan has removed.
func (m Manager) forgetRemovedLogins(ctx context.Context, plan *Plan) {
	for _, edit := range plan.Edits {
		if !edit.remove {
			continue
		}
		entry, err := plan.files.Entry(edit.Name)
		if err != nil || !entry.IsLoggedIn() {
			continue
		}
		forgotten, err := m.forgetLogin(ctx, entry)
		if err != nil {
			m.Prompter.Warn("the login of "+entry.Name+" is still in the secret store: "+err.Error(),
				"find it with: clinectl secret list")
		} else if forgotten && entry.Proxy.Login != "" {
			m.say("Forgot the login of %s. After an undo, log in again: clinectl mcp login %s",
				entry.Name, diag.Shell(entry.Name))
		}
	}
}

// loginOwner also knows the owner of an entry that has left the proxy, and names none.
func (m Manager) loginOwner(entry live.Entry) secrets.Owner {
	if entry.Owner != "" {
		return secrets.Owner(entry.Owner)
	}
	return m.NewSecrets().OwnerOf(entry.Name)
}

// forgetLogin deletes each stored copy of the login that an entry had, unless a server uses it.
// There can be several: unwrap leaves one behind for undo, under the name that the server had then.
func (m Manager) forgetLogin(ctx context.Context, was live.Entry) (forgotten bool, err error) {
	owner := m.loginOwner(was)
	if owner.Server() != "" { // a copy may belong to a name that the server has lost
		owner = secrets.Person
	}
	store := m.NewSecrets().Store.For(owner)
	users := m.SecretUsers()
	own, _ := m.grantOf(ctx, was) // one that cannot be read has no copies to find
	names, _ := store.Names()     // doctor reports a store that cannot be read
	for _, name := range names {
		isNamedAfterIt := name == was.Proxy.Login || name == secrets.SuggestName(was.Name, loginKey)
		mayBeALogin := isNamedAfterIt || strings.Contains(name, "."+loginKey)
		if !mayBeALogin || len(users[name]) > 0 {
			continue
		}
		text, err := store.Get(ctx, name)
		if err != nil && name == was.Proxy.Login {
			return forgotten, err
		}
		stored, err := login.Decode(text)
		if err != nil || !isNamedAfterIt && !own.IsCopyOf(stored) {
			continue
		}
		if _, err := store.Remove(ctx, name); err != nil {
			return forgotten, err
		}
		forgotten = true
	}
	return forgotten, nil
}
