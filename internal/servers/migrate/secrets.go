package migrate

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/store"
	"clinectl/platform"
)

// use is one owner's use of a stored value.
type use struct {
	owner secrets.Owner
	name  string // what the owner calls it from now on
	login bool
	who   string // for the person; empty if the use is no news to them
}

// uses holds the uses of each value, by its old name.
type uses map[string][]use

func (u uses) add(stored string, added use) {
	if !slices.Contains(u[stored], added) {
		u[stored] = append(u[stored], added)
	}
}

// assignSecrets gives each value to those who were using it, so that every server keeps what it had.
func (m *migration) assignSecrets(ctx context.Context) error {
	kept := secrets.Store{Env: m.env}
	unowned, _ := kept.Unowned() // a damaged store is left as it is
	if len(unowned) == 0 {
		return nil
	}
	current := uses{}
	m.findGlobalUses(current)
	for _, g := range m.groups {
		g.findUses(current, m.current)
	}
	earlier := m.findEarlierUses()
	var assignments []secrets.Assignment
	shared := map[string][]string{}
	for _, stored := range unowned {
		users := current[stored]
		if len(users) == 0 {
			users = earlier[stored] // undo may bring its server back
		}
		assignments = append(assignments, assign(stored, users)...)
		if who := sharers(current[stored]); len(who) > 1 {
			shared[stored] = who
		}
	}
	if err := noteShared(m.env, shared); err != nil {
		return err
	}
	return kept.Assign(ctx, assignments)
}

func (m *migration) findGlobalUses(found uses) {
	copiedBy := map[string][]*group{}
	for _, g := range m.groups {
		for name, team := range g.convert(m.current).Team {
			if len(team.Copies) > 0 {
				copiedBy[name] = append(copiedBy[name], g)
			}
		}
	}
	for _, file := range m.env.SettingsFiles() {
		data, _ := platform.ReadFile(file.Path) // the secrets of a file that cannot be read stay the person's
		doc := config.ParseLeniently(data)
		if doc == nil {
			continue
		}
		for _, entry := range doc.Entries {
			spec, _, _ := wrap.Read(entry.Server())
			user := use{owner: secrets.OfServer(entry.Name), who: "your server " + entry.Name}
			for _, g := range copiedBy[entry.Name] {
				if g.hasCopied(m.current, entry) {
					// Until its next sync the entry names no owner, and reads the person's secrets.
					user = use{owner: secrets.Person}
					g.addUses(found, spec, withoutSuffix)
				}
			}
			for _, stored := range spec.Secrets() {
				user.name = stored
				user.login = stored == spec.Options.Login
				found.add(stored, user)
			}
		}
	}
}

func (g *group) hasCopied(state oldState, entry config.Entry) bool {
	return slices.ContainsFunc(g.checkouts, func(c *checkout) bool {
		old := state.folder(g.env, c.key)
		for file := range old.Live {
			if _, isTeams := old.teamSide(file, entry); isTeams && file != scopeKey {
				return true
			}
		}
		return false
	})
}

func (g *group) findUses(found uses, state oldState) {
	for name, stored := range g.ownValues {
		found.add(stored, g.use(name, false))
	}
	for _, c := range g.checkouts {
		old := state.folder(g.env, c.key)
		for _, entry := range old.entries {
			spec, _, _ := wrap.Read(entry.Server())
			if _, isTeams := old.teamSide(scopeKey, entry); isTeams {
				g.addUses(found, spec, withoutSuffix)
			} else {
				g.addUses(found, spec, g.localName)
			}
		}
		for _, servers := range old.Live {
			for _, synced := range servers {
				if synced.Parked != nil {
					g.addNamed(found, synced.Parked.Secrets, synced.Parked.Proxy.Login, withoutSuffix)
				}
			}
		}
	}
}

func (g *group) addUses(found uses, spec wrap.Spec, newName func(string) string) {
	g.addNamed(found, wrap.SecretNames(spec.Server), spec.Options.Login, newName)
}

func (g *group) addNamed(found uses, names []string, login string, newName func(string) string) {
	for _, stored := range names {
		name := newName(stored)
		if own := g.ownValues[name]; own == "" || own == stored {
			found.add(stored, g.use(name, false))
		}
	}
	if login != "" {
		found.add(login, g.use(login, true))
	}
}

func (g *group) use(name string, isLogin bool) use {
	main := g.checkouts[0]
	return use{owner: main.Owner(), name: name, login: isLogin, who: "the project " + main.Root}
}

// findEarlierUses returns, for each value, the last repository that the history shows using it.
func (m *migration) findEarlierUses() uses {
	last := uses{}
	state := maps.Clone(m.current)
	for _, record := range m.history {
		found := uses{}
		for _, step := range record.oldSteps {
			state[step.Path] = step.Before.data()
		}
		for _, step := range record.oldSteps {
			if g := m.groupOf[keyOf(step.Path)]; g != nil {
				g.findUses(found, state)
			}
		}
		for stored, users := range found {
			if last[stored] == nil {
				last[stored] = users[:1]
			}
		}
	}
	return last
}

var loginName = lazy.Pattern(`\.login(-[0-9a-f]{8})?(-\d+)?$`)

// assign returns who is to have one value.
func assign(stored string, users []use) (assignments []secrets.Assignment) {
	isLogin := len(users) == 0 && loginName().MatchString(stored) ||
		slices.ContainsFunc(users, func(u use) bool { return u.login })
	// What --secret stores is named after its server. What secret set stores is for whoever names it.
	isGeneral := !isLogin && !ownSuffix().MatchString(stored)
	owners := map[secrets.Owner]bool{}
	for _, u := range users {
		if u.login == isLogin {
			owners[u.owner] = true
			assignments = append(assignments, secrets.Assignment{ID: stored, Name: u.name, Owner: u.owner})
		}
		if u.owner.Server() == "" || strings.HasPrefix(stored, secrets.SuggestName(u.owner.Server(), "")) {
			isGeneral = false
		}
	}
	if len(owners) != 1 {
		assignments = append(assignments, secrets.Assignment{ID: stored, Name: stored, Owner: secrets.Person})
	}
	for i := range assignments {
		assignments[i].Login = isLogin
		assignments[i].General = isGeneral
	}
	return assignments
}

// sharers names who has a value in common, unless they are all global servers.
func sharers(users []use) (who []string) {
	if !slices.ContainsFunc(users, func(u use) bool { return u.owner.Repository() != "" }) {
		return nil
	}
	for _, u := range users {
		if u.who != "" && !u.login {
			who = append(who, u.who)
		}
	}
	slices.Sort(who)
	return slices.Compact(who)
}

// sharedNote is the stored format of what doctor has yet to say.
type sharedNote struct {
	Version int                 `json:"version"`
	Secrets map[string][]string `json:"secrets"`
}

func sharedNotePath(env platform.Env) string {
	return filepath.Join(env.StateDir(), "shared-secrets.json")
}

func noteShared(env platform.Env, shared map[string][]string) error {
	if len(shared) == 0 {
		return nil
	}
	data, _ := json.Marshal(sharedNote{Version: 1, Secrets: shared}) // strings always encode
	return store.WriteCache(sharedNotePath(env), data)
}

// SharedSecrets returns who has a value in common since before the migration, by the secret's name.
func SharedSecrets(env platform.Env) map[string][]string {
	var note sharedNote
	data, _ := platform.ReadFile(sharedNotePath(env))
	_ = json.Unmarshal(data, &note) // it is only a note, and is usually not there
	return note.Secrets
}

// ForgetSharedSecrets empties SharedSecrets, once the person has been told.
func ForgetSharedSecrets(env platform.Env) {
	_ = os.Remove(sharedNotePath(env)) // at worst they are told again
}
