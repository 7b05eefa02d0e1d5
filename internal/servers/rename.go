package servers

import (
	"context"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// Rename gives a server another name in the scope that it has. Its place, approvals, secrets and login stay.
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

func nameTaken(name, path string) error {
	return diag.Refuse("a server named %q is already in %s", name, path).WithHint("choose another name")
}
