package servers

import (
	"context"
	"slices"
	"strings"
	"sync"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
)

// This file decides who gets the secrets that a plan stores or names.

// NewSecrets starts the batch in which a command gathers the secrets that it means to store.
func (m Manager) NewSecrets() *secrets.Batch { return m.newSecretsIn("") }

// newSecretsIn is NewSecrets for the servers of one scope.
func (m Manager) newSecretsIn(in Scope) *secrets.Batch {
	here := sync.OnceValue(func() secrets.Owner {
		identity, _ := repo.Locate(m.Env) // the plan reports the error
		return identity.Owner()
	})
	files := sync.OnceValue(func() live.Files {
		files, _ := m.Files() // the plan reports the error
		return files
	})
	ownerOf := func(server string) secrets.Owner {
		if in == Local || in == Project {
			return here()
		}
		if holders := files().Holding(server); in == "" && len(holders) > 0 {
			if holders[0].IsScope() {
				return here()
			}
			entry, _ := holders.Entry(server) // a damaged one is a global server like any other
			return ownerOfEntry(entry)
		}
		return secrets.OfServer(server)
	}
	store := secrets.Store{Env: m.Env, DryRun: m.DryRun, Attended: m.Prompter.CanAsk()}
	return &secrets.Batch{Store: store, Users: m.SecretUsers, OwnerOf: ownerOf}
}

// storeLocally has a batch name the secrets of some of its servers among this repository's.
func (m Manager) storeLocally(pending *secrets.Batch, isLocal map[string]bool) {
	usualOwner := pending.OwnerOf
	localOwner := m.newSecretsIn(Local).OwnerOf
	pending.OwnerOf = func(server string) secrets.Owner {
		if isLocal[server] {
			return localOwner(server)
		}
		return usualOwner(server)
	}
}

// offerGeneralSecrets gives the changed servers the secrets that were stored for no particular
// server, if the person has named them. A name in a file that someone else wrote never counts.
func (m Manager) offerGeneralSecrets(ctx context.Context, plan *Plan, entries []changedEntry) {
	if plan.Require == Nothing {
		return
	}
	isFromElsewhere := slices.ContainsFunc(plan.request.Questions, func(q Question) bool { return q.Kind == Consent })
	described := map[string]bool{}
	for _, edit := range plan.Edits {
		described[edit.Name] = described[edit.Name] || edit.put != nil
	}
	for _, entry := range entries {
		owner := wrap.OwnerOf(entry.Server)
		// The person has written a reference into Cline's settings, and now makes it work.
		isOwnPlainEntry := entry.before != nil && !wrap.IsWrapped(entry.before.Server) && owner.Server() != ""
		for _, name := range wrap.SecretNames(entry.Server) {
			typed := !isFromElsewhere && (described[entry.Name] || isOwnPlainEntry || m.isTyped(name))
			plan.Secrets.OfferGeneral(ctx, owner, name, typed)
		}
	}
}

// isTyped reports whether the command line refers to a secret.
func (m Manager) isTyped(secret string) bool {
	return slices.ContainsFunc(m.Args, func(arg string) bool { return strings.Contains(arg, secrets.Reference(secret)) })
}

// withUnsavedOwner returns a server that is about to be saved, with the secrets that it will get then.
func (m Manager) withUnsavedOwner(ctx context.Context, request Request, server config.Server) config.Server {
	if server.Owner == "" {
		server.Owner = string(request.Secrets.OwnerOf(server.Name))
	}
	for _, name := range wrap.SecretNames(server) {
		request.Secrets.OfferGeneral(ctx, wrap.OwnerOf(server), name, m.isTyped(name))
	}
	return server
}

// claimSecrets gives each new value to the servers that the plan changes, and that refer to it.
// A server that the plan leaves alone gets nothing by naming it.
func (m Manager) claimSecrets(ctx context.Context, plan *Plan) error {
	if len(plan.Secrets.Values) == 0 {
		return nil
	}
	after, err := m.foresee(plan)
	if err != nil {
		return err
	}
	edited := plan.sync.readyNames()
	for _, edit := range plan.allEdits() {
		edited[edit.Name] = true
	}
	for i, file := range after {
		for _, stored := range file.Doc.Entries {
			was, _ := plan.files[i].Whole.Lookup(stored.Name)
			isElsewhere := plan.Scope == Local && !file.IsScope()
			if edited[stored.Name] && !isElsewhere || was.Value.Raw != stored.Value.Raw {
				spec, _, _ := wrap.Read(stored.Server()) // a damaged description names no secret
				claim(plan.Secrets, spec)
			}
		}
	}
	var repository *repo.Repository
	if view, found := plan.files.Scope(); found {
		repository = view.Repo
	}
	if plan.sync != nil {
		repository = plan.sync.project.Repository
		for _, edit := range plan.Edits { // an edit of the team's file need not be synced yet
			entry, _ := plan.sync.project.Entry(edit.Name)
			claim(plan.Secrets, wrap.Spec{Server: entry.Server})
		}
	}
	return m.register(ctx, repository)
}

func claim(pending *secrets.Batch, spec wrap.Spec) {
	owner := wrap.OwnerOf(spec.Server)
	for _, name := range spec.Secrets() {
		pending.Claim(owner, name, name == spec.Options.Login)
	}
}

// register makes a repository known before a value is stored for it. After a kill in between, the
// next folder at its path could otherwise get its id, and with that the value.
func (m Manager) register(ctx context.Context, repository *repo.Repository) error {
	if repository == nil || m.DryRun {
		return nil
	}
	_, err := m.Store.Apply(ctx, "", repository.Register()...)
	return err
}
