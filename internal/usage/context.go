package usage

import (
	"context"
	"slices"
	"strings"
	"time"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Context is what the model gets with every request in one project. Its tokens are estimates.
type Context struct {
	Tokens   int            `json:"tokens"`
	Servers  []Server       `json:"servers"` // the costliest first
	Skills   []Skill        `json:"skills"`
	Indexes  []Skill        `json:"indexes"` // the skill indexes, by their paths
	Advice   []Advice       `json:"advice"`
	Findings []diag.Finding `json:"findings"`
}

// Server is a server that is active here.
type Server struct {
	Name string `json:"name"`
	servers.Cost
	Known    bool      `json:"known"` // false if it has never listed its tools
	LastUsed time.Time `json:"lastUsed,omitzero"`

	entry    live.Entry
	tools    toolset.List
	isGlobal bool
	chosen   time.Time
}

// Skill is a skill that the model is told of.
type Skill struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// Measure answers from remembered lists, and starts only the servers that it has not seen, or all of them with refresh.
func Measure(ctx context.Context, manager servers.Manager, refresh bool) (Context, error) {
	files, err := manager.Files()
	if err != nil {
		return Context{}, err
	}
	c := Context{Servers: []Server{}, Skills: []Skill{}, Indexes: []Skill{}, Findings: diag.List(files.Blocked(manager.Env.Lookup))}
	if err := c.addServers(ctx, manager, files, refresh); err != nil {
		return Context{}, err
	}
	c.addSkills(manager.Env)
	for _, server := range c.Servers {
		c.Tokens += server.Tokens
	}
	for _, skill := range slices.Concat(c.Skills, c.Indexes) {
		c.Tokens += skill.Tokens
	}
	recordedSince := c.addLastUse(ctx, manager.Env)
	c.Advice = diag.List(advise(manager.Env, c.Servers, recordedSince))
	return c, ctx.Err()
}

func (c *Context) addServers(ctx context.Context, manager servers.Manager, files live.Files, refresh bool) error {
	var unseen []live.Entry
	var places []int
	for _, name := range files.Names() {
		entry, _ := files.Entry(name) // a damaged one fails to start, and says why
		if !files.IsOn(name) || files.IsStray(name) || entry.Command == "" && entry.URL == "" {
			continue
		}
		server := Server{Name: name, entry: entry, isGlobal: !files.Holding(name)[0].IsScope()}
		server.chosen = servers.AcceptedAt(manager.Env, files, name)
		if server.tools, server.Known = servers.Remembered(manager.Env, entry); !server.Known || refresh {
			unseen, places = append(unseen, entry), append(places, len(c.Servers))
		}
		c.Servers = append(c.Servers, server)
	}
	results, err := manager.List(ctx, unseen)
	for i, result := range results {
		server := &c.Servers[places[i]]
		if server.tools, server.Known = nil, result.Listing != nil; server.Known {
			server.tools = result.Listing.Tools
			manager.Remember(server.entry, result.Listing)
			continue
		}
		for _, finding := range result.Findings {
			finding.Server, finding.Message = server.Name, server.Name+": "+finding.Message
			c.Findings = append(c.Findings, finding)
		}
	}
	for i, server := range c.Servers {
		c.Servers[i].Cost = servers.CostOn(manager.Env, server.entry, server.tools)
	}
	slices.SortStableFunc(c.Servers, func(a, b Server) int { return b.Tokens - a.Tokens })
	return err
}

// addLastUse returns how far back the records that it read go.
func (c *Context) addLastUse(ctx context.Context, env platform.Env) (oldest time.Time) {
	const budget = 16 << 20
	var names []string
	for _, server := range c.Servers {
		names = append(names, server.Name)
	}
	known, last := namesOf(names), map[string]time.Time{}
	tasks.Calls(ctx, env, tasks.Query{Budget: budget, Keep: func(call tasks.Call) bool {
		if name, _ := known.split(call.Tool); call.Time.After(last[name]) {
			last[strings.Clone(name)] = call.Time
		}
		if oldest.IsZero() || call.Time.Before(oldest) {
			oldest = call.Time
		}
		return false
	}})
	for i, server := range c.Servers {
		c.Servers[i].LastUsed = last[server.Name]
	}
	return oldest
}
