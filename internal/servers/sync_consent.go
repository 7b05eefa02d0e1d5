package servers

import (
	"fmt"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/project"
)

// syncQuestions returns what the person must answer before a project's servers may run.
func (m Manager) syncQuestions(sync *syncPlan) []Question {
	var unaccepted []project.Item
	var names []string
	for _, it := range sync.ready {
		if it.NeedsConsent() {
			unaccepted = append(unaccepted, it)
			names = append(names, it.Name)
		}
	}
	if len(unaccepted) == 0 {
		return nil
	}
	return []Question{{
		Kind:    Consent,
		Text:    fmt.Sprintf("Let Cline run %s with your rights?", diag.Count(len(names), "server")),
		Explain: func() { m.showUnaccepted(sync, unaccepted) },
		Starts:  names,
	}}
}

func (m Manager) showUnaccepted(sync *syncPlan, items []project.Item) {
	path := m.Env.Short(sync.project.Team.Path)
	m.say("%s has %s that you have not accepted:", path, diag.Count(len(items), "server"))
	m.say("")
	for _, it := range items {
		review := m.reviewOfTeam(it.Server, it.Team)
		review.Replaces = it.Owner
		if it.Was != nil {
			review.Title += " (changed)"
			review.Before = new(m.reviewOfTeam(it.Was.Server, it.Was.Options.Team))
		}
		m.Prompter.Show(review)
		m.say("")
	}
}

func (m Manager) reviewOfTeam(server config.Server, options *wrap.Options) Review {
	review := m.review(server, project.ForConsent(server))
	if options != nil {
		review.Options = diag.Shell(options.Flags()...)
	}
	return review
}
