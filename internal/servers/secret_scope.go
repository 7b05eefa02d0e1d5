package servers

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
)

// SecretChange is a secret that was set, shared or removed.
type SecretChange struct {
	Result
	ListedSecret
	// Apart is true if the person has a secret of this name too, which stays as it is.
	Apart bool
}

// secretPlace is where the secret of some name is kept.
type secretPlace struct {
	owner      secrets.Owner
	repository *repo.Repository // nil unless it is this one's
}

// placeOfSecret finds a secret in a scope. Without a scope it is this repository's if the repository
// has or names it, and otherwise the person's.
func (m Manager) placeOfSecret(in Scope, name string) (secretPlace, error) {
	person := secretPlace{owner: secrets.Person}
	if err := secrets.ValidateName(name); err != nil || in == User {
		return person, err
	}
	here, err := repo.Open(m.Env)
	if err != nil && (in == Local || !errors.Is(err, repo.ErrNone)) {
		return person, err
	}
	if here != nil {
		missing, err := m.NewSecrets().Store.For(here.Owner()).Missing(name)
		if err != nil || in == Local || len(missing) == 0 || namesSecret(here, name) {
			return secretPlace{owner: here.Owner(), repository: here}, err
		}
	}
	// A project that keeps its servers global may be the only one that uses the name.
	owners := map[string]bool{}
	for _, use := range m.globalUses() {
		if use.secret == name {
			owners[use.owner.Repository()] = true
		}
	}
	for id := range owners {
		if len(owners) == 1 && id != "" {
			return secretPlace{owner: secrets.OfRepository(id)}, nil
		}
	}
	return person, nil
}

// namesSecret looks at the text of the team's file too, so that a fault in it cannot send a value
// to the wrong owner.
func namesSecret(repository *repo.Repository, name string) bool {
	return bytes.Contains(repository.Team.Data, []byte(secrets.Reference(name))) ||
		slices.ContainsFunc(usesOf(repository), func(use secretUse) bool { return use.secret == name })
}

// SetSecret stores a value that the person gives.
func (m Manager) SetSecret(ctx context.Context, in Scope, name string) (SecretChange, error) {
	place, err := m.placeOfSecret(in, name)
	if err != nil {
		return SecretChange{}, err
	}
	if m.describeSecret(place, name).Login {
		return SecretChange{}, diag.Refuse("%s is a login, which cannot be set by hand; nothing was changed", name).
			WithHint("log in again with: clinectl mcp login NAME")
	}
	value, err := m.Prompter.Secret(ctx, name)
	if err != nil {
		return SecretChange{}, err
	}
	var servers []string
	for _, use := range m.globalUses() {
		server := use.owner.Server()
		if use.secret == name && server != "" && place.owner == secrets.Person && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	set, err := m.giveSecret(ctx, place, name, func(store secrets.Store) (secrets.Backend, error) {
		return store.Set(ctx, name, value, servers...)
	})
	if err == nil {
		id := m.NewSecrets().Store.For(place.owner).IDOf(name)
		m.maskRecords(ctx, map[string]string{id: value})
	}
	return set, err
}

// giveSecret runs a change of the store that gives a place a value.
func (m Manager) giveSecret(
	ctx context.Context, place secretPlace, name string, give func(secrets.Store) (secrets.Backend, error),
) (SecretChange, error) {
	store := m.NewSecrets().Store.For(place.owner)
	trial := store
	trial.DryRun = true
	if _, err := give(trial); err != nil { // a refusal must leave no trace in the repository
		return SecretChange{}, err
	}
	if err := m.register(ctx, place.repository); err != nil {
		return SecretChange{}, err
	}
	backend, err := give(store)
	if err != nil {
		return SecretChange{}, err
	}
	result, err := m.nameOwnerInCopies(ctx, place, name)
	change := m.describeSecret(place, name)
	change.Result = result
	change.Backend = backend
	return change, err
}

// RemoveSecret deletes a value. The servers that refer to it stop working, rather than get another.
func (m Manager) RemoveSecret(ctx context.Context, in Scope, name string) (SecretChange, error) {
	place, err := m.placeOfSecret(in, name)
	if err != nil {
		return SecretChange{}, err
	}
	removed := m.describeSecret(place, name)
	if removed.Backend == "" && removed.Apart {
		return removed, diag.Refuse("this project has no value for the secret %s; nothing was changed", name).
			WithHint("to delete the one of your global servers: clinectl secret remove %s --scope user", diag.Shell(name))
	}
	if removed.Backend, err = m.NewSecrets().Store.For(place.owner).Remove(ctx, name); err != nil {
		return removed, err
	}
	removed.Result, err = m.nameOwnerInCopies(ctx, place, name)
	return removed, err
}

// ShareOptions say which secret goes to whom.
type ShareOptions struct {
	Name string
	From string // the folder of a repository, or "user"; may be empty if only one has the secret
	With string // a global server; empty for this repository
}

// ShareSecret lets this repository, or a global server, have a secret that was stored for another.
func (m Manager) ShareSecret(ctx context.Context, opts ShareOptions) (SecretChange, error) {
	place, err := m.placeOfReceiver(opts)
	if err != nil {
		return SecretChange{}, err
	}
	from, err := m.holderOfSecret(opts, place.owner)
	if err != nil {
		return SecretChange{}, err
	}
	return m.giveSecret(ctx, place, opts.Name, func(store secrets.Store) (secrets.Backend, error) {
		return store.Share(ctx, opts.Name, from)
	})
}

func (m Manager) placeOfReceiver(opts ShareOptions) (secretPlace, error) {
	if opts.With == "" {
		return m.placeOfSecret(Local, opts.Name)
	}
	if _, err := m.Entry("", opts.With); err != nil {
		return secretPlace{}, err
	}
	owner := m.NewSecrets().OwnerOf(opts.With)
	if owner.Repository() != "" {
		return m.placeOfSecret(Local, opts.Name)
	}
	return secretPlace{owner: owner}, secrets.ValidateName(opts.Name)
}

func (m Manager) holderOfSecret(opts ShareOptions, receiver secrets.Owner) (secrets.Owner, error) {
	if opts.From == string(User) {
		return secrets.Person, nil
	}
	if opts.From != "" {
		identity, err := m.repositoryAt(opts.From, receiver)
		return identity.Owner(), err
	}
	holders, err := m.NewSecrets().Store.Holders(opts.Name)
	if err != nil {
		return "", err
	}
	holders = slices.DeleteFunc(holders, func(holder secrets.Owner) bool { return holder == receiver })
	switch len(holders) {
	case 0:
		return secrets.Person, nil // the store says what is wrong with the name
	case 1:
		return holders[0], nil
	}
	choices := make([]string, len(holders))
	for i, holder := range holders {
		choices[i] = "--from user"
		if id := holder.Repository(); id != "" {
			choices[i] = "--from " + diag.Shell(repo.RootOf(m.Env, id))
		}
	}
	return "", diag.Refuse("several values are stored as %s; nothing was changed", opts.Name).
		WithHint("choose one with: %s", strings.Join(choices, ", or "))
}

// describeSecret returns what the list says of a secret. Its Backend is empty if it has no value.
func (m Manager) describeSecret(place secretPlace, name string) SecretChange {
	change := SecretChange{Result: m.unchanged()}
	change.ListedSecret = ListedSecret{Info: secrets.Info{Name: name}, Scope: User, Servers: []string{}}
	if place.repository != nil {
		change.Scope = Local
		change.Project = place.repository.Root
	}
	stored, missing, _ := m.ListSecrets() // the change itself reports a store that cannot be read
	for _, listed := range slices.Concat(missing, stored) {
		switch {
		case listed.Name != name:
		case listed.Owner.Repository() == place.owner.Repository():
			change.ListedSecret = listed
		case listed.Scope == User && listed.Backend != "":
			change.Apart = true
		}
	}
	return change
}

// nameOwnerInCopies rewrites the global copies of a project's servers that name no owner, and so
// would go on reading the person's secret of this name.
func (m Manager) nameOwnerInCopies(ctx context.Context, place secretPlace, secret string) (Result, error) {
	isUnowned := func(use secretUse) bool { return use.owner == secrets.Person && strings.HasPrefix(use.secret, secret) }
	if place.repository == nil || !slices.ContainsFunc(m.globalUses(), isUnowned) {
		return m.unchanged(), nil
	}
	p, err := project.Open(m.Env)
	if err != nil {
		return Result{}, err
	}
	plan := m.newPlan(Request{NoVerify: true, MayScope: new(p.Record.NeedsPlugin())})
	if plan.files, err = m.filesOfProject(p); err != nil {
		return Result{}, err
	}
	status := func() []project.Item {
		return slices.DeleteFunc(p.Status(plan.files), func(it project.Item) bool {
			return len(it.GlobalOn) == 0 || !slices.Contains(wrap.SecretNames(it.Server), secret)
		})
	}
	if err := m.planSync(ctx, plan, p, status, SyncOptions{AcceptedOnly: true}); err != nil {
		return Result{}, err
	}
	return m.Commit(ctx, plan)
}
