//go:build unix

package ownership

import (
	"fmt"
	"maps"
	"slices"
)

// teamServer is the name that every repository commits, with a reference to a secret of the same name.
const teamServer = "db"

// server is all that the model knows of one.
type server struct {
	mark     string // an argument that no other server has
	token    string // the secret that was stored for it; empty if it takes none
	denied   bool   // the person has denied its tool "add"
	approved bool   // the person has approved its tool "echo"
	disabled bool
}

// teamEntry is the server in a repository's .cline/mcp.json.
type teamEntry struct {
	mark   string
	denied bool // the team has denied its tool "echo"
}

// repository is one clone.
type repository struct {
	folders  []string // the first, and then its worktrees
	local    map[string]server
	team     *teamEntry // nil while the file has none
	accepted *teamEntry // what the last sync took
	own      server     // the person's secret and overrides for the team's server
}

// model is what the person has asked for so far.
type model struct {
	global       map[string]server
	repositories []*repository
}

// isDue reports whether the team's file has something that waits for consent.
func (r *repository) isDue() bool {
	return r.team != nil && (r.accepted == nil || r.accepted.mark != r.team.mark)
}

func (r *repository) isSynced() bool {
	if r.team == nil || r.accepted == nil {
		return r.team == r.accepted
	}
	return *r.team == *r.accepted
}

// runsTeamServer is true once the person has accepted the entry and given its secret, for as long as the team keeps it.
func (r *repository) runsTeamServer() bool {
	return r.team != nil && r.accepted != nil && r.own.token != ""
}

// expected describes each server that a task in the repository gets, by its name.
func (m *model) expected(r *repository) map[string]string {
	servers := map[string]string{}
	for name, s := range m.ownServers(r) {
		if !s.disabled {
			servers[name] = describe(s.mark, s.token, s.tools(false))
		}
	}
	if r.runsTeamServer() && !r.own.disabled {
		teamDenies := r.team.denied || r.accepted.denied
		servers[teamServer] = describe(r.accepted.mark, r.own.token, r.own.tools(teamDenies))
	}
	return servers
}

// approved returns the sorted names of the servers whose tool "echo" is approved.
func (m *model) approved(r *repository) []string {
	var names []string
	for name, s := range m.ownServers(r) {
		if s.approved {
			names = append(names, name)
		}
	}
	if r.runsTeamServer() && r.own.approved {
		names = append(names, teamServer)
	}
	slices.Sort(names)
	return names
}

func (m *model) ownServers(r *repository) map[string]server {
	servers := maps.Clone(m.global)
	maps.Copy(servers, r.local)
	return servers
}

// holders counts the scopes that have a server of this name.
func (m *model) holders(name string) int {
	count := 0
	if _, found := m.global[name]; found {
		count++
	}
	for _, r := range m.repositories {
		if _, found := r.local[name]; found {
			count++
		}
	}
	return count
}

func (s server) tools(teamDenies bool) []string {
	var tools []string
	if !s.denied {
		tools = append(tools, "add")
	}
	if !teamDenies {
		tools = append(tools, "echo")
	}
	return append(tools, "inspect")
}

func describe(mark, token string, tools []string) string {
	return fmt.Sprintf("%s with the secret %q and the tools %v", mark, token, tools)
}
