package servers

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// MoveOptions say which servers go to which scope.
type MoveOptions struct {
	Names    []string
	To       Scope
	NoVerify bool
}

// Moved is the result of Move.
type Moved struct {
	Result
	Names []string // those that were in another scope
}

// moving is one server on its way to another scope.
type moving struct {
	live.Entry // as it is to arrive
	from       Scope
}

// mover plans one move.
type mover struct {
	Manager
	plan    *Plan
	project *project.Project
	to      Scope
	servers []moving
}

// Move takes servers to another scope, with their secrets, login, filters and approvals.
func (m Manager) Move(ctx context.Context, opts MoveOptions) (Moved, error) {
	mv, err := m.newMover(opts)
	if err != nil {
		return Moved{}, err
	}
	if len(mv.servers) == 0 {
		return Moved{Result: m.unchanged()}, nil
	}
	if err := mv.planAll(ctx); err != nil {
		return Moved{}, m.hideInError(mv.plan.Hidden, err)
	}
	result, err := m.apply(ctx, mv.plan)
	return Moved{Result: result, Names: mv.names()}, err
}

func (m Manager) newMover(opts MoveOptions) (*mover, error) {
	p, err := project.Open(m.Env)
	if err != nil {
		return nil, err
	}
	plan := m.newPlan(Request{NoVerify: opts.NoVerify, Secrets: m.newSecretsIn(opts.To)})
	if plan.files, err = m.filesWith(p.Repository); err != nil {
		return nil, err
	}
	entries, err := m.Entries(Selection{Names: opts.Names})
	if err != nil {
		return nil, err
	}
	scopes, err := m.scopesOf(opts.Names...)
	if err != nil {
		return nil, err
	}
	mv := &mover{Manager: m, plan: plan, project: p, to: opts.To}
	for _, entry := range entries {
		if scopes[entry.Name] == opts.To {
			continue
		}
		if err := mv.checkFree(entry.Name); err != nil {
			return nil, err
		}
		mv.servers = append(mv.servers, moving{Entry: entry, from: scopes[entry.Name]})
	}
	return mv, nil
}

// checkFree refuses a move that would replace or hide another server.
func (mv *mover) checkFree(name string) error {
	taken := func(whose string) error {
		return diag.Refuse("%s a server named %q; nothing was changed", whose, name).
			WithHint("first give this one another name: clinectl mcp rename %s NEW", diag.Shell(name))
	}
	_, isLocal := mv.project.Record.Local[name]
	_, isDeclared := mv.project.Team.Doc.Lookup(name)
	switch {
	case mv.to == Local && isLocal:
		return taken("this project already has, among its local ones,")
	case mv.to == Project && isDeclared:
		return taken(project.FileName + " already has")
	case mv.to != User || !mv.plan.files.IsScoped(name):
		return nil
	}
	for _, other := range mv.project.OthersWith(name) {
		if !other.IsAway() {
			return taken("a global server would hide that of " + other.Root + ", which also has")
		}
	}
	return nil
}

func (mv *mover) names() (names []string) {
	for _, server := range mv.servers {
		names = append(names, server.Name)
	}
	return names
}

func (mv *mover) namesFrom(from Scope) (names []string) {
	for _, server := range mv.servers {
		if server.from == from {
			names = append(names, server.Name)
		}
	}
	return names
}

func (mv *mover) planAll(ctx context.Context) error {
	plan := mv.plan
	plan.adds = true
	users := mv.SecretUsers()
	for i := range mv.servers {
		mv.adapt(ctx, &mv.servers[i], users)
		// The later steps learn from the edits which servers the plan is about.
		plan.Edits = append(plan.Edits, Change(mv.servers[i].Name, func(*live.Entry) error { return nil }))
	}
	if err := mv.planLeaving(); err != nil {
		return err
	}
	var err error
	switch mv.to {
	case User:
		mv.planGlobal()
	case Local:
		err = mv.planLocal(ctx)
	default:
		err = mv.planTeam(ctx)
	}
	if err != nil {
		return err
	}
	return mv.planAcceptedTools()
}

// adapt gives a server the form that it has in its new scope, and takes its secrets there.
func (mv *mover) adapt(ctx context.Context, server *moving, users map[string][]string) {
	owner := mv.project.Owner()
	if mv.to == User {
		owner = secrets.OfServer(server.Name)
	}
	from := ownerOfEntry(server.Entry)
	newNames := map[string]string{}
	for _, name := range secretsOfEntry(server.Entry) {
		staysInUse := len(without(users[name], mv.names())) > 0 ||
			server.from == Project && mv.project.DeclaredElsewhere()[server.Name]
		if from != owner {
			newNames[name] = mv.plan.Secrets.Carry(ctx, from, name, owner, name, staysInUse && from.Repository() != "")
		}
	}
	renameSecrets(&server.Entry, owner, newNames)
	server.Disabled = !mv.plan.files.IsOn(server.Name)
	server.Proxy = repo.Flatten(server.Proxy)

	atRoot := mv.Env
	atRoot.Dir = mv.project.Root
	if mv.to != User { // there it runs through clinectl anyway, so its credentials go to the store
		server.Server = mv.plan.Secrets.Extract(ctx, server.Server, nil)
	} else if server.Cwd == atRoot.Dir && !needsFolder(atRoot, server.Server) {
		server.Cwd = ""
	}
}

// planLeaving takes each server out of the scope that it is in.
func (mv *mover) planLeaving() error {
	plan := mv.plan
	p := mv.project
	if global := mv.namesFrom(User); len(global) > 0 {
		switches := map[string]string{}
		for _, name := range global {
			switches[name] = ""
		}
		remove := func(_ live.File, data []byte) ([]byte, error) { return config.Remove(data, global...) }
		plan.writes = slices.Concat(plan.writes, plan.files.Global().Edit(remove), mv.renameSwitches(switches))
	}
	if team := mv.namesFrom(Project); len(team) > 0 {
		change, err := p.EditFile(func(data []byte) ([]byte, error) { return config.Remove(data, team...) })
		if err != nil {
			return err
		}
		left := slices.DeleteFunc(p.Status(plan.files), func(it project.Item) bool { return !slices.Contains(team, it.Name) })
		plan.writes = slices.Concat(plan.writes, []store.Change{change}, p.Sync(plan.files, left))
	}
	if local := mv.namesFrom(Local); len(local) > 0 {
		mv.editRecord(func(record *repo.Record) {
			for _, name := range local {
				delete(record.Local, name)
			}
		})
	}
	return nil
}

// editRecord plans a change of the record, and lets the rest of the planning see it.
func (mv *mover) editRecord(change func(*repo.Record)) {
	change(&mv.project.Record)
	mv.plan.writes = append(mv.plan.writes, mv.project.Edit(func(record *repo.Record) error {
		change(record)
		return nil
	})...)
}

// asEntry returns a server as Cline's settings would hold it.
func (mv *mover) asEntry(server live.Entry) (config.Entry, error) {
	outer := server.Server
	if server.Wrapped || wrap.Needed(mv.Env, outer) {
		var err error
		if outer, err = wrap.Outer(mv.Env, wrap.Spec{Server: outer, Options: server.Proxy}); err != nil {
			return config.Entry{}, err
		}
	}
	raw := server.Login.AddTo(config.Encode(outer))
	return config.Entry{Name: server.Name, Member: config.Member{Value: gjson.Parse(raw)}}, nil
}

func (mv *mover) planGlobal() {
	add := func(file live.File, data []byte) ([]byte, error) {
		var settings []config.Setting
		for _, server := range mv.servers {
			if !file.Hosts.Overlaps(host.KeepsLoginInEntry) {
				server.Login.State = "" // the legacy extension would not read it
			}
			entry, err := mv.asEntry(server.Entry)
			if err != nil {
				return nil, err
			}
			settings = append(settings, config.Setting{Key: server.Name, Raw: entry.Value.Raw})
		}
		return config.Set(data, []string{config.ServersKey}, settings...)
	}
	mv.plan.writes = append(mv.plan.writes, mv.plan.files.Global().Edit(add)...)
}

func (mv *mover) planLocal(ctx context.Context) error {
	if err := mv.requirePlugin(ctx, mv.plan, "--scope local", ""); err != nil {
		return err
	}
	mv.plan.writes = append(mv.plan.writes, mv.project.Edit(func(record *repo.Record) error {
		for _, server := range mv.servers {
			entry, err := mv.asEntry(server.Entry)
			if err != nil {
				return err
			}
			if err := mv.project.SetLocal(*record, entry); err != nil {
				return err
			}
		}
		return nil
	})...)
	return mv.planLogins(mv.plan)
}

// planAcceptedTools keeps the tools that a later change of each server is measured against.
func (mv *mover) planAcceptedTools() error {
	after, err := mv.foresee(mv.plan)
	if err != nil {
		return err
	}
	for _, server := range mv.servers {
		from := acceptedPath(mv.Env, mv.plan.files, server.Name)
		to := acceptedPath(mv.Env, after, server.Name)
		mv.plan.writes = append(mv.plan.writes, moveAccepted(from, to)...)
	}
	return nil
}
