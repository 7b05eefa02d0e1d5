package usage

import (
	"context"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/switches"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/platform"
)

// Context is what the model gets with every request of the CLI, started in the working folder.
// Its tokens are estimates.
type Context struct {
	Request    int            `json:"request"` // the whole first request, without the task's own text
	Own        int            `json:"own"`     // Cline's prompt and tools
	Tokens     int            `json:"tokens"`  // all that the person and the project add
	Servers    []Server       `json:"servers"` // the costliest first
	Rules      []Rule         `json:"rules"`   // the costliest first
	Skills     []Named        `json:"skills"`
	Indexes    []Named        `json:"indexes"` // the skill indexes, by their paths
	Subagents  []Named        `json:"subagents"`
	NotCounted []string       `json:"notCounted"` // what cannot be known without running it
	Advice     []Advice       `json:"advice"`
	Findings   []diag.Finding `json:"findings"`
}

// Named is a skill, an index or a subagent that the model is told of.
type Named struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// Total adds up the tokens of a list.
func Total(list []Named) (tokens int) {
	for _, item := range list {
		tokens += item.Tokens
	}
	return tokens
}

// measurement is a Context that is being filled in.
type measurement struct {
	Context
	env     platform.Env
	root    string // of the project; the working folder outside one
	places  *addons.Places
	plugins []plugins.Plugin
	off     switches.Switches
}

// Measure answers from remembered lists. It starts only the servers that it has not seen, or all of
// them with refresh.
func Measure(ctx context.Context, manager servers.Manager, refresh bool) (Context, error) {
	files, err := manager.Files()
	if err != nil {
		return Context{}, err
	}
	m := newMeasurement(manager.Env)
	m.Findings = diag.List(files.Blocked(m.env.Lookup))
	if err := m.addServers(ctx, manager, files, refresh); err != nil {
		return Context{}, err
	}
	m.addRules()
	m.addSkills()
	m.addSubagents()
	m.addCodePlugins()
	m.addUp()
	records := m.addLastUse(ctx)
	m.Advice = diag.List(append(m.adviseOnServers(records), m.adviseOnRules()...))
	return m.Context, ctx.Err()
}

func newMeasurement(env platform.Env) *measurement {
	m := &measurement{env: env, root: env.Dir, places: addons.NewPlaces(env), off: switches.Read(env)}
	m.plugins = plugins.Load(m.places)
	if root, inProject := env.ProjectRoot(); inProject {
		m.root = root
	}
	m.Context = Context{
		Servers: []Server{}, Rules: []Rule{}, Skills: []Named{}, Indexes: []Named{},
		Subagents: []Named{}, NotCounted: []string{},
	}
	return m
}

func (m *measurement) isOff(tool string) bool { return slices.Contains(m.off.DisabledTools, tool) }

func (m *measurement) addUp() {
	m.Own = host.OwnPromptTokens
	for tool, tokens := range host.OwnToolTokens {
		if !m.isOff(tool) {
			m.Own += tokens
		}
	}
	if len(m.Skills) > 0 {
		m.Own += host.SkillsToolTokens
	}
	m.Tokens = Total(m.Skills) + Total(m.Indexes) + Total(m.Subagents)
	for _, server := range m.Servers {
		m.Tokens += server.Tokens
	}
	for _, rule := range m.Rules {
		m.Tokens += rule.Tokens
	}
	m.Request = m.Own + m.Tokens
}
