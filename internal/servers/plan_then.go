package servers

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
)

// Then returns a plan that makes the changes of an earlier one, and then those of a request.
// Its check compares each server with what the earlier plan leaves. New servers become global, and
// no edit reaches a project's file.
func (m Manager) Then(earlier *Plan, request Request) (*Plan, error) {
	files, err := m.foresee(earlier)
	if err != nil {
		return nil, err
	}
	request.Secrets = earlier.Secrets
	plan := m.newPlan(request)
	plan.earlier = earlier
	plan.ofWholeFiles = true
	plan.files = files
	plan.awaitingConsent = slices.Clone(earlier.awaitingConsent)
	plan.writes = m.changes(earlier)
	var added []Edit
	for _, edit := range request.Edits {
		if edit.put != nil {
			added = append(added, edit)
		} else {
			plan.addPersonal(edit)
		}
	}
	if len(added) > 0 {
		add := func(_ live.File, data []byte) ([]byte, error) { return Apply(m.Env, data, added...) }
		plan.writes = append(plan.writes, files.Global().Edit(add)...)
	}
	return plan, m.planLogins(plan)
}

// AlsoWrite adds changes of files that hold no servers.
func (plan *Plan) AlsoWrite(changes ...store.Change) { plan.writes = append(plan.writes, changes...) }

// FilesAfter returns the settings files as a plan would leave them.
func (m Manager) FilesAfter(plan *Plan) (live.Files, error) { return m.foresee(plan) }

// Unstarted reports whether the check has passed over a server because nobody had agreed to it yet.
func (plan *Plan) Unstarted() bool { return len(plan.awaitingConsent) > 0 }

// Importable is what another client has for every project, and Cline lacks.
type Importable struct {
	Client  importer.Client
	Servers []config.Server
}

// FindImportable returns the servers of other clients that could be added as they are. Those of a
// project, and those that need an answer, are left to mcp import.
func (m Manager) FindImportable(files live.Files) []Importable {
	var all []Importable
	taken := map[string]bool{}
	for _, name := range files.Names() {
		taken[name] = true
	}
	for _, found := range importer.Discover(m.Env) {
		offer := Importable{Client: found.Client}
		for _, d := range found.Servers {
			name := d.Server.Name
			needsAnswers := len(d.Missing()) > 0 || d.Login.Client != ""
			if taken[name] || files.IsScoped(name) || found.Projects[name] != "" || needsAnswers {
				continue
			}
			if server, err := m.normalise(d.Fill(nil)); err == nil && server.Validate() == nil {
				offer.Servers = append(offer.Servers, server)
				taken[name] = true
			}
		}
		if len(offer.Servers) > 0 {
			all = append(all, offer)
		}
	}
	return all
}

// PutImported returns the edit that adds an importable server in a plan that follows this one.
func (m Manager) PutImported(ctx context.Context, earlier *Plan, server config.Server, storeCredentials bool) (Edit, error) {
	if storeCredentials {
		server = earlier.withSecretsStored(ctx, server)
	}
	server, err := wrap.IfNeeded(m.Env, withTimeout(server))
	return Put(server), err
}
