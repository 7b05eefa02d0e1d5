package servers

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
)

// planTeam puts what the team can share into its file. The approvals, the switch, the login, a
// lock and a log stay the person's own.
func (mv *mover) planTeam(ctx context.Context) (err error) {
	plan := mv.plan
	p := mv.project
	if p.Policy, err = mv.policy(); err != nil {
		return err
	}
	overrides := map[string]repo.Overrides{}
	change, err := p.EditFile(func(data []byte) (_ []byte, err error) {
		for _, server := range mv.servers {
			if data, overrides[server.Name], err = mv.declare(data, server.Entry); err != nil {
				return nil, err
			}
		}
		return data, nil
	})
	if err != nil {
		return err
	}
	plan.writes = append(plan.writes, change)
	mv.editRecord(func(record *repo.Record) {
		for name, own := range overrides {
			record.Team[name] = repo.TeamServer{Accepted: record.Team[name].Accepted, Overrides: own}
		}
	})
	left, err := mv.foresee(plan)
	if err != nil {
		return err
	}
	status := func() []project.Item {
		items := slices.DeleteFunc(p.Status(left), func(it project.Item) bool {
			_, moves := overrides[it.Name]
			return !moves
		})
		for i := range items {
			items[i].Accepted = true // it has been the person's own until now
		}
		return items
	}
	if err := mv.planSync(ctx, plan, p, status, SyncOptions{}); err != nil {
		return err
	}
	if unsynced := p.Findings(plan.sync.left); len(unsynced) > 0 {
		return diag.Explained{Findings: unsynced, Err: diag.Refuse("the project cannot take it; nothing was changed")}
	}
	return nil
}

// declare adds a server to the team's file, and returns what is left of it for the person's overrides.
func (mv *mover) declare(data []byte, server live.Entry) ([]byte, repo.Overrides, error) {
	declared, err := mv.project.Portable(server.Server)
	if err != nil {
		return nil, repo.Overrides{}, err
	}
	declared.Disabled = false
	declared.AutoApprove = nil
	form := repo.Form{Server: declared}
	shared, personal := splitOptions(server.Proxy)
	if !shared.IsZero() {
		form.Options = &shared
	}
	server.Proxy = personal
	entry, err := mv.asEntry(server)
	if err != nil {
		return nil, repo.Overrides{}, err
	}
	overrides, err := repo.Overrides{}.Follow(mv.project.Base(form), entry)
	if err != nil {
		return nil, overrides, err
	}
	setting := config.Setting{Key: server.Name, Raw: string(form.Entry())}
	data, err = config.Set(data, []string{config.ServersKey}, setting)
	return data, overrides, err
}

// splitOptions parts what a team can share from what belongs to one person or machine.
func splitOptions(options wrap.Options) (shared, personal wrap.Options) {
	personal = wrap.Options{Log: options.Log, LockTools: options.LockTools, Locked: options.Locked, Login: options.Login}
	shared = options
	shared.Log = ""
	shared.LockTools = false
	shared.Locked = nil
	shared.Login = ""
	return shared, personal
}
