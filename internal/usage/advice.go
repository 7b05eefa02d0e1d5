package usage

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/tokens"
	"clinectl/skills"
)

// Advice is a command that would make every request smaller.
type Advice struct {
	Command string `json:"command"`
	Saves   int    `json:"saves"` // tokens
	Effect  string `json:"effect"`
}

const longAgo = 14 * 24 * time.Hour

// adviseOnServers returns the one or two commands that would save most.
func (m *measurement) adviseOnServers(known records) []Advice {
	const worthIt = 500
	advice := []Advice{
		m.adviseForm(wrap.Index, "the model gets each tool's name, and looks one up before its first use"),
		m.adviseDisabling(known),
	}
	hasIndex := func(server Server) bool { return server.entry.Proxy.Effective().Tools == wrap.Index }
	if !slices.ContainsFunc(m.Servers, hasIndex) {
		advice = append(advice, m.adviseForm(wrap.Brief, "every tool keeps its name, in far fewer words"))
	}
	advice = slices.DeleteFunc(advice, func(a Advice) bool { return a.Saves < worthIt })
	slices.SortStableFunc(advice, func(a, b Advice) int { return b.Saves - a.Saves })
	return advice[:min(len(advice), 2)]
}

// savings returns the servers on which something saves tokens, and how many in all.
func (m *measurement) savings(saves func(Server) int) (names []string, total int) {
	for _, server := range m.Servers {
		if server.Plugin != "" { // it is not in the settings, so no command changes it
			continue
		}
		if saved := saves(server); saved > 0 {
			names = append(names, server.Name)
			total += saved
		}
	}
	return names, total
}

func (m *measurement) adviseForm(form wrap.Form, effect string) Advice {
	const mostNamed = 3
	names, total := m.savings(func(server Server) int {
		server.entry.Proxy.Tools = form
		return server.Tokens - m.costOf(server).Tokens
	})
	if len(names) > mostNamed {
		names = []string{"--all"}
	}
	flags := []string{"--on-demand", "--tools", string(form)}
	command := slices.Concat([]string{"clinectl", "mcp", "wrap"}, names, flags)
	return Advice{Command: diag.Shell(command...), Saves: total, Effect: effect}
}

func (m *measurement) adviseDisabling(known records) Advice {
	isLongAgo := func(at time.Time) bool { return !at.IsZero() && time.Since(at) > longAgo }
	isRecent := func(at time.Time) bool { return time.Since(at) < longAgo }
	if _, inProject := m.env.ProjectRoot(); !inProject || !isLongAgo(known.oldest) {
		return Advice{}
	}
	names, total := m.savings(func(server Server) int {
		lastUsed := server.LastUsed
		if !isLongAgo(known.oldestHere) { // in a new project every server would look unused
			lastUsed = known.lastAnywhere[server.Name]
		}
		if !server.isGlobal || isRecent(lastUsed) || isRecent(server.chosen) {
			return 0
		}
		return server.Tokens
	})
	command := slices.Concat([]string{"clinectl", "mcp", "disable"}, names, []string{"--scope", "local"})
	return Advice{
		Command: diag.Shell(command...),
		Saves:   total,
		Effect:  "not used here in two weeks; the CLI then leaves them out in this project",
	}
}

// adviseOnRules names the largest rules that were meant for some files only.
func (m *measurement) adviseOnRules() []Advice {
	const mostNamed = 3
	var advice []Advice
	for _, rule := range m.Rules {
		name := cmp.Or(skills.Slug(rule.item.Name), "rule")
		saves := rule.Tokens - tokens.Estimate(", "+name)
		if len(m.Skills) == 0 && len(advice) == 0 {
			saves -= host.SkillsToolTokens // the first skill brings the tool that opens it
		}
		if !rule.item.HasPaths || saves <= 0 || len(advice) == mostNamed {
			continue
		}
		command := []string{"clinectl", "skill", "new", name, "--description", "Use when working on " + name}
		if !rule.item.InProject {
			command = append(command, "--global")
		}
		effect := fmt.Sprintf("the rule %s is meant for some paths, but is sent always; "+
			"move its text into a skill, which is read only when needed", m.env.Short(rule.item.Path))
		advice = append(advice, Advice{Command: diag.Shell(command...), Saves: saves, Effect: effect})
	}
	return advice
}
