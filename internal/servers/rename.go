package servers

import (
	"cmp"
	"context"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
)

// Rename gives a server another name in the scope that it has. All else that it has goes along.
func (m Manager) Rename(ctx context.Context, scope Scope, from, to string) (Result, error) {
	if err := config.ValidateName(to); err != nil {
		return Result{}, diag.Usage("%w", err)
	}
	files, err := m.Files()
	if err != nil {
		return Result{}, err
	}
	if holders := files.Holding(to); len(holders) > 0 {
		return Result{}, nameTaken(to, holders[0].Path)
	}
	if holders := files.Holding(from); files.IsScoped(to) && len(holders) > 0 && !holders[0].IsScope() {
		return Result{}, diag.Refuse("a project has a server named %q, which a global one would hide", to).WithHint("choose another name")
	}
	if scope == "" {
		scopes, err := m.scopesOf(from)
		if err != nil {
			return Result{}, err
		}
		scope = scopes[from]
	}
	result, err := m.Save(ctx, Request{Scope: scope, Edits: []Edit{Rename(from, to)}})
	if err != nil {
		return result, err
	}
	// Only the name is new, so only what is said of it is news.
	named := config.Server{Name: to, Type: config.Stdio, Command: "server", Timeout: host.DefaultTimeout}
	for _, finding := range m.heedConfig(config.Warnings(named, config.LintOptions{Hosts: files.Hosts()})) {
		result.Findings = append(result.Findings, aboutServer(to, finding))
	}
	return result, nil
}

// carrySecretsOfRenamed gives a renamed server its secrets and its login. Those that are named after
// it, and that no other server uses, take the new name too. A team's server keeps the names in its
// entry, since each teammate has stored a value under them.
func (m Manager) carrySecretsOfRenamed(ctx context.Context, plan *Plan) {
	for _, edit := range plan.Edits {
		if edit.renameTo == "" {
			continue
		}
		entry, err := plan.files.Entry(edit.Name)
		if err != nil || entry.Owner == "" {
			continue // it has none
		}
		from := ownerOfEntry(entry)
		to := from
		if from.Repository() == "" {
			to = secrets.OfServer(edit.renameTo)
		}
		users := m.SecretUsers()
		newNames := map[string]string{}
		for _, name := range secretsOfEntry(entry) {
			isShared := m.isNarrowed() || len(without(users[name], []string{edit.Name})) > 0
			wanted := name
			if key, isNamedAfterIt := strings.CutPrefix(name, secrets.SuggestName(edit.Name, "")); isNamedAfterIt && !isShared {
				wanted = secrets.SuggestName(edit.renameTo, key)
			}
			newNames[name] = name
			if wanted != name || to != from {
				newNames[name] = plan.Secrets.Carry(ctx, from, name, to, wanted, m.isNarrowed())
			}
		}
		plan.addPersonal(Change(edit.renameTo, func(entry *live.Entry) error {
			renameSecrets(entry, to, newNames)
			return nil
		}))
	}
}

// ownerOfEntry is wrap.OwnerOf, but takes an entry that names no owner for the global server it is.
func ownerOfEntry(entry live.Entry) secrets.Owner {
	if owner := wrap.OwnerOf(entry.Server); owner != secrets.Person {
		return owner
	}
	return secrets.OfServer(entry.Name)
}

func secretsOfEntry(entry live.Entry) []string {
	return wrap.Spec{Server: entry.Server, Options: entry.Proxy}.Secrets()
}

// renameSecrets points an entry at its secrets and its login under their new owner and names.
func renameSecrets(entry *live.Entry, owner secrets.Owner, newNames map[string]string) {
	newName := func(name string) string { return cmp.Or(newNames[name], name) }
	entry.Server = wrap.RenameSecrets(entry.Server, newName)
	entry.Proxy.Login = newName(entry.Proxy.Login)
	entry.Owner = string(owner)
}

func nameTaken(name, path string) error {
	return diag.Refuse("a server named %q is already in %s", name, path).WithHint("choose another name")
}
