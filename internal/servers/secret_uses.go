package servers

import (
	"cmp"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
)

// secretUse is a server's reference to a secret, or its login.
type secretUse struct {
	secret, server string
	owner          secrets.Owner
	isLogin        bool
	isDormant      bool // the server does not run: it is not synced, or not on this branch
	isGlobal       bool // its entry is in one of Cline's files
}

func usesIn(spec wrap.Spec, template secretUse) (uses []secretUse) {
	template.server = spec.Server.Name
	template.owner = wrap.OwnerOf(spec.Server)
	for _, name := range spec.Secrets() {
		template.secret = name
		template.isLogin = name == spec.Options.Login
		uses = append(uses, template)
	}
	return uses
}

// globalUses returns those of the entries in Cline's files, whichever file the command works on.
// A file that cannot be read has none.
func (m Manager) globalUses() (uses []secretUse) {
	selected := m.Env.LiveFiles()
	if m.isNarrowed() {
		named, _ := live.Select(m.Env, m.File, m.Target)
		selected = append(selected, named...)
	}
	files, _, _ := live.LoadReadable(m.Env, selected)
	for _, file := range files {
		for _, entry := range file.Whole.Entries {
			spec, _, _ := wrap.Read(entry.Server())
			uses = append(uses, usesIn(spec, secretUse{isGlobal: true})...)
		}
	}
	return uses
}

func usesOf(repository *repo.Repository) (uses []secretUse) {
	for _, server := range repository.Servers() {
		uses = append(uses, usesIn(server.Spec, secretUse{})...)
	}
	dormant := func(server config.Server, login string) {
		server.Owner = string(repository.Owner())
		spec := wrap.Spec{Server: server, Options: wrap.Options{Login: login}}
		uses = append(uses, usesIn(spec, secretUse{isDormant: true})...)
	}
	for _, entry := range repository.Team.Doc.Entries {
		dormant(entry.Server(), "")
	}
	for name, team := range repository.Record.Team {
		synced, _ := team.LastSynced(name)
		synced.Server.Name = name
		dormant(synced.Server, team.Overrides.Proxy.Login)
	}
	return uses
}

// SecretUsers returns the global servers and this repository's, by the names of the secrets that
// they refer to. Another repository has names of its own, so its servers are not among them.
func (m Manager) SecretUsers() map[string][]string {
	uses := m.globalUses()
	here, err := repo.Open(m.Env)
	if err == nil {
		uses = append(uses, usesOf(here)...)
	}
	users := map[string][]string{}
	for _, use := range uses {
		isElsewhere := use.owner.Repository() != "" && (here == nil || use.owner != here.Owner())
		if !isElsewhere && !slices.Contains(users[use.secret], use.server) {
			users[use.secret] = append(users[use.secret], use.server)
		}
	}
	return users
}

// ListedSecret is a secret without its value.
type ListedSecret struct {
	secrets.Info
	Scope   Scope    `json:"scope"`             // User or Local
	Project string   `json:"project,omitempty"` // the root of the repository that it is for
	Servers []string `json:"servers"`           // those that get it, or that lack it
}

// secretKey tells apart the secrets of one name. The person's have no repository.
type secretKey struct{ repository, name string }

// ListSecrets returns the secrets of all owners, and those that a server needs and does not have.
func (m Manager) ListSecrets() (stored, missing []ListedSecret, err error) {
	pending := m.NewSecrets()
	infos, err := pending.Store.List()
	if err != nil {
		return nil, nil, err
	}
	here, _ := repo.Locate(m.Env) // in the home folder every repository is another
	l := secretLister{Manager: m, here: here, roots: map[string]string{here.ID: here.Root}, places: map[secretKey]int{}}
	stored = []ListedSecret{}
	for i, info := range infos {
		l.places[secretKey{info.Owner.Repository(), info.Name}] = i
		stored = append(stored, l.listed(info))
	}
	missing = []ListedSecret{}
	missingPlaces := map[secretKey]int{}
	for _, use := range m.runningUses(here) {
		key := secretKey{use.owner.Repository(), use.secret}
		i, isStored := l.places[key]
		if unresolved, _ := pending.Missing(use.owner, use.secret); isStored && (use.isLogin || len(unresolved) == 0) {
			l.addUser(&stored[i], use)
			if shared, isShared := l.places[secretKey{name: stored[i].SharedAs}]; isShared {
				l.addUser(&stored[shared], use)
			}
			continue
		}
		if _, isListed := missingPlaces[key]; !isListed {
			missingPlaces[key] = len(missing)
			missing = append(missing, l.listed(secrets.Info{Name: use.secret, Owner: use.owner}))
		}
		l.addUser(&missing[missingPlaces[key]], use)
	}
	slices.SortStableFunc(missing, func(a, b ListedSecret) int { return cmp.Compare(a.Name, b.Name) })
	return stored, missing, nil
}

// runningUses returns those of the servers that run in any project.
func (m Manager) runningUses(here repo.Identity) []secretUse {
	uses := m.globalUses()
	repositories, _ := repo.All(m.Env) // doctor reports the damaged ones
	for _, repository := range repositories {
		if repository.ID == here.ID {
			if checkout, err := repo.Open(m.Env); err == nil {
				repository = checkout
			}
		}
		uses = append(uses, usesOf(repository)...)
	}
	return slices.DeleteFunc(uses, func(use secretUse) bool { return use.isDormant })
}

type secretLister struct {
	Manager
	here   repo.Identity
	roots  map[string]string // by the id of a repository
	places map[secretKey]int // in the list of the stored ones
}

func (l secretLister) rootOf(owner secrets.Owner) string {
	id := owner.Repository()
	if _, isKnown := l.roots[id]; !isKnown && id != "" {
		l.roots[id] = repo.RootOf(l.Env, id)
	}
	return l.roots[id]
}

func (l secretLister) listed(info secrets.Info) ListedSecret {
	if info.Owner.Repository() == "" {
		return ListedSecret{Info: info, Scope: User, Servers: []string{}}
	}
	return ListedSecret{Info: info, Scope: Local, Project: l.rootOf(info.Owner), Servers: []string{}}
}

// addUser names another project's server with that project, so that it never passes for this one's.
func (l secretLister) addUser(secret *ListedSecret, use secretUse) {
	user := use.server
	if id := use.owner.Repository(); id != "" && id != l.here.ID {
		user += " (in " + l.Env.Short(l.rootOf(use.owner)) + ")"
	}
	if !slices.Contains(secret.Servers, user) {
		secret.Servers = append(secret.Servers, user)
	}
}
