package servers

import (
	"context"
	"slices"

	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// SyncOptions say how a project's servers are made live.
type SyncOptions struct {
	Check        bool // change nothing, and fail if anything is out of step
	Remove       bool // take them out of the live files
	TakeOver     bool // replace another project's servers of the same name
	AcceptedOnly bool // leave what has no consent, without asking
	NoVerify     bool
	Everywhere   *bool // keep them global from now on, or no longer; nil leaves that as it is
}

// Synced is what a sync found and did.
type Synced struct {
	Result
	Root    string
	HasFile bool
	Scoped  bool
	Servers []SyncedServer
}

// SyncedServer is how one server of the project stands after a sync.
type SyncedServer struct {
	Name  string        `json:"name"`
	State project.State `json:"state"`
	Was   project.State `json:"-"`               // empty unless the sync changed the server
	Moved bool          `json:"moved,omitempty"` // from the global files to the project's scope, or back
}

// Sync makes the live files match the project around the working folder.
func (m Manager) Sync(ctx context.Context, opts SyncOptions) (Synced, error) {
	open := project.Open
	if opts.Remove {
		open = project.OpenEmpty
	}
	p, err := open(m.Env)
	if err == nil && !opts.Remove {
		p.Policy, err = m.policy()
	}
	if err != nil {
		return Synced{}, err
	}
	plan := m.newPlan(Request{NoVerify: opts.NoVerify})
	if opts.Everywhere != nil {
		plan.writes = []store.Change{p.KeepGlobal(*opts.Everywhere)}
	}
	if plan.files, err = m.filesOfProject(p); err != nil {
		return Synced{}, err
	}
	items, synced := p.Status(plan.files), Synced{Root: p.Root, HasFile: p.Exists()}
	switch plan.root = p.Root; {
	case opts.Check:
		synced.Result, synced.Findings = m.unchanged(), p.Findings(items)
		synced.Failed = len(synced.Findings) > 0
	case opts.Remove:
		plan.writes = append(p.Sync(plan.files, items), p.WithdrawConsent())
		synced.Result, err = m.Commit(ctx, plan)
	default:
		if items, err = m.planSync(ctx, plan, p, func() []project.Item { return p.Status(plan.files) }, opts); err == nil {
			synced.Result, err = m.apply(ctx, plan)
		}
	}
	changed := plan.sync.readyNames()
	synced.Scoped, synced.Servers = p.Scoped, make([]SyncedServer, len(items))
	for i, it := range items {
		synced.Servers[i] = SyncedServer{Name: it.Name, State: it.State}
		if changed[it.Name] {
			synced.Servers[i].Was, synced.Servers[i].Moved = it.State, it.Moves
		}
		if changed[it.Name] && it.State != project.Removed && !m.DryRun {
			synced.Servers[i].State = project.Live
		}
	}
	return synced, err
}

func (s *syncPlan) readyNames() map[string]bool {
	names := map[string]bool{}
	for i := 0; s != nil && i < len(s.ready); i++ {
		names[s.ready[i].Name] = true
	}
	return names
}

// Unsynced returns the project's servers that are in no live file. It serves hints, so a project that cannot be read has none.
func (m Manager) Unsynced() []string {
	p, err := project.Open(m.Env)
	if err != nil || m.File != "" {
		return nil
	}
	files, _ := m.Files()
	return slices.DeleteFunc(p.Files().Names(), func(name string) bool { return len(files.Holding(name)) > 0 })
}
