package servers

import (
	"context"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/project"
)

// Rename gives a server another name in the scope that it has. Its place, approvals, secrets and login stay.
func (r Road) Rename(ctx context.Context, scope Scope, from, to string) (Result, error) {
	if err := config.ValidateName(to); err != nil {
		return Result{}, diag.Usage("%w", err)
	}
	files, err := r.Files()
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
		if scope, err = r.scopeOf(from); err != nil {
			return Result{}, err
		}
	}
	result, err := r.Save(ctx, Request{Scope: scope, Edits: []Edit{Rename(from, to)}})
	if err != nil {
		return result, err
	}
	// Only the name is new, so only what is said of it is news.
	named := config.Server{Name: to, Type: config.Stdio, Command: "server", Timeout: host.DefaultTimeout}
	for _, finding := range r.heedConfig(config.Warnings(named, config.LintOptions{Hosts: files.Hosts()})) {
		result.Findings = append(result.Findings, aboutServer(to, finding))
	}
	return result, nil
}

func nameTaken(name, path string) error {
	return diag.Refuse("a server named %q is already in %s", name, path).WithHint("choose another name")
}

// scopeOf says whose a server is. Another project's can be edited only from there.
func (r Road) scopeOf(name string) (Scope, error) {
	files, err := r.Files()
	if err != nil {
		return "", err
	}
	records, err := project.ReadRecords(r.Env)
	if err != nil {
		return "", err
	}
	here, notHere := project.Open(r.Env)
	holders := files.Holding(name)
	if len(holders) == 0 {
		if notHere == nil && r.File == "" && len(here.Files().Holding(name)) > 0 {
			return Project, nil
		}
		return "", nil
	}
	entry, _ := holders.Find(name)
	switch owner := records.Owner(holders[0].SettingsFile, entry); {
	case owner == "" && holders[0].IsScope():
		return Local, nil
	case owner == "":
		return User, nil
	case notHere == nil && owner == here.Root:
		return Project, nil
	default:
		return "", diag.Refuse("%q belongs to the project %s", name, owner).WithHint("run the command with -C %s", diag.Shell(owner))
	}
}
