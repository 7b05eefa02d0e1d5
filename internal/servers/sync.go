package servers

import (
	"context"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// SyncOptions say how a project's servers are made live.
type SyncOptions struct {
	Check        bool // change nothing, and fail if anything is out of step
	Remove       bool // take them out of the live files
	TakeOver     bool // replace another project's servers of the same name
	AcceptedOnly bool // leave what has no consent, without asking
	NoVerify     bool
	Everywhere   *bool // keep them global from now on, or no longer; nil leaves that as it is
	// Adopt names the folder of an earlier clone, whose servers, consent and secrets this one takes over.
	Adopt string
	// Rest makes it the whole of clinectl sync, with one review and one undo. It is nil for mcp sync.
	Rest *RestOfSync
}

// Synced is what a sync found and did.
type Synced struct {
	Result
	Root    string
	HasFile bool
	Scoped  bool
	Servers []SyncedServer
	// Restored names the servers that had been deleted in an editor, and that editors get again.
	Restored []string
}

// SyncedServer is how one server of the project stands after a sync.
type SyncedServer struct {
	Name  string        `json:"name"`
	State project.State `json:"state"`
	Was   project.State `json:"-"`               // empty unless the sync changed the server
	Moved bool          `json:"moved,omitempty"` // from the global files to the project's scope, or back
}

// Sync gives Cline the servers of the project around the working folder, as its file has them.
func (m Manager) Sync(ctx context.Context, opts SyncOptions) (Synced, error) {
	if !opts.Check && !opts.Remove {
		adopted, isDone, err := m.offerAdoption(ctx, opts)
		if err != nil || isDone {
			return adopted, err
		}
	}
	p, err := m.openForSync(opts)
	if err != nil {
		return Synced{}, err
	}
	plan := m.newPlan(Request{NoVerify: opts.NoVerify})
	if opts.Everywhere != nil {
		plan.writes = p.KeepGlobal(*opts.Everywhere)
	}
	if plan.files, err = m.filesOfProject(p); err != nil {
		return Synced{}, err
	}
	status := func() []project.Item { return p.Status(plan.files) }
	items := status()
	synced := Synced{Root: p.Root, HasFile: p.Exists()}
	switch {
	case opts.Check:
		synced.Result = m.unchanged()
		synced.Findings = append(p.Findings(items), m.teamsDeletedInEditor(plan.files, p)...)
		if opts.Rest != nil {
			synced.Findings = append(synced.Findings, m.unsetSecrets(plan.files, p)...)
		}
		synced.Failed = len(synced.Findings) > 0
	case opts.Remove:
		plan.writes = slices.Concat(p.Sync(plan.files, items), p.WithdrawConsent())
		synced.Result, err = m.Commit(ctx, plan)
	case opts.Rest != nil:
		synced.Result, err = m.syncAll(ctx, plan, p, status, opts)
		if err != nil {
			return Synced{}, err
		}
		items = plan.sync.all
	default:
		if err := m.planSync(ctx, plan, p, status, opts); err != nil {
			return Synced{}, err
		}
		items = plan.sync.all
		synced.Result, err = m.apply(ctx, plan)
	}
	if !opts.Check && !opts.Remove {
		for _, deleted := range m.teamsDeletedInEditor(plan.files, p) {
			synced.Restored = append(synced.Restored, deleted.Server)
		}
	}
	synced.Scoped = p.Scoped
	synced.Servers = m.syncedServers(items, plan.sync.readyNames())
	return synced, err
}

func (m Manager) teamsDeletedInEditor(files live.Files, p *project.Project) []diag.Finding {
	return slices.DeleteFunc(DeletedInEditor(m.Env, files), func(finding diag.Finding) bool {
		return !p.Record.Team[finding.Server].IsSynced()
	})
}

func (m Manager) openForSync(opts SyncOptions) (*project.Project, error) {
	if opts.Remove {
		return project.OpenEmpty(m.Env)
	}
	p, err := project.Open(m.Env)
	if err != nil {
		return nil, err
	}
	p.Policy, err = m.policy()
	return p, err
}

func (m Manager) syncedServers(items []project.Item, changed map[string]bool) []SyncedServer {
	servers := make([]SyncedServer, len(items))
	for i, it := range items {
		servers[i] = SyncedServer{Name: it.Name, State: it.State}
		if !changed[it.Name] {
			continue
		}
		servers[i].Was = it.State
		servers[i].Moved = it.Moves
		if it.State != project.Removed && !m.DryRun {
			servers[i].State = project.Live
		}
	}
	return servers
}

// Unsynced returns the project's servers that Cline does not get. It serves hints, so a project
// that cannot be read has none.
func (m Manager) Unsynced() []string {
	p, err := project.Open(m.Env)
	if err != nil || m.File != "" {
		return nil
	}
	files, _ := m.Files()
	return slices.DeleteFunc(p.Files().Names(), func(name string) bool { return len(files.Holding(name)) > 0 })
}
