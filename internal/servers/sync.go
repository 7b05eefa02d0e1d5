package servers

import (
	"context"
	"slices"

	"clinectl/internal/diag"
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
}

// Synced is what a sync found and did.
type Synced struct {
	Result
	Root    string
	HasFile bool
	Servers []SyncedServer
}

// SyncedServer is how one server of the project stands after a sync.
type SyncedServer struct {
	Name  string        `json:"name"`
	State project.State `json:"state"`
	Was   project.State `json:"-"` // empty unless the sync changed the server
}

// Sync makes the live files match the project around the working folder.
func (r Road) Sync(ctx context.Context, opts SyncOptions) (Synced, error) {
	open := project.Open
	if opts.Remove {
		open = project.OpenEmpty
	}
	p, err := open(r.Env)
	if err != nil {
		return Synced{}, err
	}
	files, err := r.Files()
	if err != nil {
		return Synced{}, err
	}
	items, plan := p.Status(files), r.newPlan(Request{NoVerify: opts.NoVerify}, files)
	synced := Synced{Root: p.Root, HasFile: p.Exists(), Servers: make([]SyncedServer, len(items))}
	switch {
	case opts.Check:
		drift := p.Findings(items)
		synced.Result = Result{Changes: []store.Result{}, Findings: drift, Failed: len(drift) > 0}
	case opts.Remove:
		plan.writes = append(p.Sync(files, items), p.Forget())
		synced.Result, err = r.Commit(ctx, plan)
	default:
		r.planSync(plan, p, items, opts)
		synced.Result, err = r.carryOut(ctx, plan)
	}
	changed := plan.sync.readyNames()
	for i, it := range items {
		synced.Servers[i] = SyncedServer{Name: it.Name, State: it.State}
		if changed[it.Name] {
			synced.Servers[i].Was = it.State
		}
		if changed[it.Name] && it.State != project.Removed && !r.DryRun {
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
func (r Road) Unsynced() []string {
	p, err := project.Open(r.Env)
	if err != nil || r.File != "" {
		return nil
	}
	files, _ := r.Files()
	return slices.DeleteFunc(p.Files().Names(), func(name string) bool { return len(files.Holding(name)) > 0 })
}

// ExplainUnknown replaces the error for an unknown name when the project has that server.
func (r Road) ExplainUnknown(name string, unknown error) error {
	if !slices.Contains(r.Unsynced(), name) {
		return unknown
	}
	return diag.Refuse("the project's server %q is not live", name).WithHint("review and accept it with: clinectl mcp sync")
}
