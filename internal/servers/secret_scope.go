package servers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
)

// outsideUsers returns, by secret, a server that refers to it and is not of this repository.
func (m Manager) outsideUsers(p *project.Project) map[string]string {
	files, _ := m.Files()
	records, _ := project.ReadRecords(m.Env)
	users := map[string]string{}
	add := func(root, name string, names []string) {
		user := "your server " + name
		if root != "" {
			user = name + " in " + m.Env.Short(root)
		}
		if len(names) > 0 && (root == "" || !project.SameRepository(root, p.Root)) {
			for _, secret := range names {
				users[secret] = user
			}
		}
	}
	for _, file := range files.Global() {
		for _, entry := range file.Whole.Entries {
			add(records.Owner(file.SettingsFile, entry), entry.Name, wrap.SecretNames(entry.Server()))
		}
	}
	records.EachParked(add)
	others, _ := scope.All(m.Env)
	for _, other := range others {
		for _, entry := range other.Whole.Entries {
			add(other.Root, entry.Name, wrap.SecretNames(entry.Server()))
		}
	}
	return users
}

// sharedSecret is one that a sync would newly give to a server, and that a server from elsewhere uses too.
type sharedSecret struct{ name, server, otherUser string }

func (m Manager) sharedSecrets(sync *syncPlan) (shared []sharedSecret) {
	var users map[string]string
	for _, it := range sync.ready {
		for _, name := range it.NewSecrets() {
			if users == nil {
				users = m.outsideUsers(sync.project)
			}
			if users[name] != "" {
				shared = append(shared, sharedSecret{name, it.Name, users[name]})
				delete(users, name)
			}
		}
	}
	return shared
}

func (m Manager) warnOfSharing(shared []sharedSecret) {
	for _, secret := range shared {
		m.Prompter.Warn(fmt.Sprintf("%s gets the same value of the secret %s as %s", secret.server, secret.name, secret.otherUser),
			fmt.Sprintf("to give it its own: clinectl secret set %s --scope local", secret.name))
	}
}

// offerLocalSecrets asks whether each secret is meant to be shared. Check then asks for the new values.
func (m Manager) offerLocalSecrets(ctx context.Context, sync *syncPlan, shared []sharedSecret) error {
	for _, secret := range shared {
		wanted, err := m.wantsLocalSecret(ctx, secret.name, secret.otherUser)
		if err != nil {
			return err
		}
		if wanted {
			sync.project.Secrets.Choose(secret.name)
		}
	}
	for i, it := range sync.ready {
		sync.ready[i].Server = sync.project.Secrets.Bind(it.Server)
	}
	return nil
}

func (m Manager) wantsLocalSecret(ctx context.Context, name, otherUser string) (bool, error) {
	if otherUser == "" {
		return false, nil
	}
	m.say("The secret %s is also used by %s.", name, otherUser)
	return m.Prompter.Confirm(ctx, "Give this project a value of its own?", true)
}

// SecretChange is a secret that was set or removed, and what that changed in the live files.
type SecretChange struct {
	Result
	secrets.Info
}

// locateSecret returns the name under which a secret is kept in a scope. With no scope it is the one that this project's
// servers get. The project is nil unless its file can be read, and refers to the secret.
func (m Manager) locateSecret(in Scope, name string) (stored string, user *project.Project, err error) {
	root, inProject := live.ScopeRoot(m.Env)
	if err := secrets.ValidateName(name); err != nil || in == User || !inProject && in != Local {
		return name, nil, err
	}
	atRoot := m.Env
	atRoot.Dir = cmp.Or(root, m.Env.Dir)
	p, unreadable := project.Open(atRoot)
	if unreadable == nil && p.RefersTo(name) {
		user = p
	}
	switch own := project.SecretsOf(m.Env, root); {
	case own.For(name) != name, len(m.SecretUsers()[own.Name(name)]) > 0, in == Local && user != nil:
		return own.Name(name), user, nil
	case in != Local:
		return name, user, nil
	case unreadable != nil:
		return "", nil, unreadable
	}
	return "", nil, diag.Refuse("no server in %s refers to the secret %s; nothing was changed", m.Env.Short(p.Path), name).
		WithHint("give a server of your own its secret with: clinectl mcp set NAME --secret KEY")
}

// SetSecret stores a value that the person gives. One for this repository alone reaches its live servers in the same step.
func (m Manager) SetSecret(ctx context.Context, in Scope, name string) (set SecretChange, err error) {
	set.Result = m.unchanged()
	var p *project.Project
	if set.Name, p, err = m.locateSecret(in, name); err != nil {
		return set, err
	}
	if p != nil && set.Name == name && m.Prompter.CanAsk() {
		wanted, err := m.wantsLocalSecret(ctx, name, m.outsideUsers(p)[name])
		if err != nil {
			return set, err
		}
		if wanted {
			set.Name = p.Secrets.Name(name)
		}
	}
	value, err := m.Prompter.Secret(ctx, set.Name)
	if err != nil {
		return set, err
	}
	pending := m.NewSecrets()
	if p == nil || set.Name == name {
		set.Backend, err = pending.Store.Set(ctx, set.Name, value)
		return set, err
	}
	p.Secrets.Choose(name)
	pending.Put(set.Name, value)
	stored, err := pending.Commit(ctx, func() (err error) {
		set.Result, err = m.syncUsersOf(ctx, p, set.Name)
		return err
	})
	if err == nil {
		set.Info = stored[0].Info
	}
	return set, err
}

// RemoveSecret deletes a value. The servers that refer to it stop working, rather than get another.
func (m Manager) RemoveSecret(ctx context.Context, in Scope, name string) (removed SecretChange, err error) {
	removed.Result = m.unchanged()
	if removed.Name, _, err = m.locateSecret(in, name); err == nil {
		removed.Backend, err = m.NewSecrets().Store.Remove(ctx, removed.Name)
	}
	return removed, err
}

// syncUsersOf brings the accepted, live servers that refer to a secret in step, where they are.
func (m Manager) syncUsersOf(ctx context.Context, p *project.Project, secret string) (_ Result, err error) {
	plan := m.newPlan(Request{NoVerify: true, MayScope: new(scope.IsSetUp(m.Env))})
	if plan.files, err = m.filesOfProject(p); err != nil {
		return Result{}, err
	}
	status := func() []project.Item {
		return slices.DeleteFunc(p.Status(plan.files), func(it project.Item) bool {
			return it.State != project.Outdated || !slices.Contains(wrap.SecretNames(it.Server), secret)
		})
	}
	plan.root = p.Root
	if _, err := m.planSync(ctx, plan, p, status, SyncOptions{AcceptedOnly: true}); err != nil {
		return Result{}, err
	}
	return m.Commit(ctx, plan)
}
