package usage

import (
	"slices"
	"time"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/platform"
)

// Advice is a command that would make every request smaller.
type Advice struct {
	Command string `json:"command"`
	Saves   int    `json:"saves"` // tokens
	Effect  string `json:"effect"`
}

// advise returns the one or two commands that would save most. The records of use reach back to recorded.
func advise(env platform.Env, all []Server, recorded time.Time) []Advice {
	const worthIt, longAgo = 500, 14 * 24 * time.Hour
	var advice []Advice
	offer := func(effect, verb string, flags []string, saves func(Server) int) {
		var names []string
		total := 0
		for _, server := range all {
			if saved := saves(server); saved > 0 {
				names, total = append(names, server.Name), total+saved
			}
		}
		if len(names) > 3 && verb == "wrap" {
			names = []string{"--all"}
		}
		if total >= worthIt {
			advice = append(advice, Advice{diag.Shell(slices.Concat([]string{"clinectl", "mcp", verb}, names, flags)...), total, effect})
		}
	}
	as := func(form wrap.Form) func(Server) int {
		return func(server Server) int {
			server.entry.Proxy.Tools = form
			return server.Tokens - servers.CostOn(env, server.entry, server.tools).Tokens
		}
	}
	offer("the model gets each tool's name, and looks one up before its first use", "wrap", []string{"--on-demand", "--tools", "index"},
		as(wrap.Index))
	if !slices.ContainsFunc(all, func(server Server) bool { return server.entry.Proxy.Effective().Tools == wrap.Index }) {
		offer("every tool stays as it is, less the unused parts of its schema", "wrap", []string{"--on-demand", "--tools", "trim"},
			as(wrap.Trim))
	}
	if _, inProject := env.ProjectRoot(); inProject && !recorded.IsZero() && time.Since(recorded) > longAgo {
		offer("not used in two weeks; the CLI then leaves them out in this project", "disable", []string{"--scope", "local"},
			func(server Server) int {
				if !server.isGlobal || time.Since(server.LastUsed) < longAgo || time.Since(server.chosen) < longAgo {
					return 0
				}
				return server.Tokens
			})
	}
	slices.SortStableFunc(advice, func(a, b Advice) int { return b.Saves - a.Saves })
	return advice[:min(len(advice), 2)]
}
