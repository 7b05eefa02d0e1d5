package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/project"
)

// Review is all that decides what a server runs or where it sends data, as the person may see it.
type Review struct {
	Title              string
	Server             config.Server
	Masked             bool   // Server hides something
	Through            string // the proxy's command line, if the entry is wrapped
	Secrets, Variables []string
	Replaces           string  // the project whose server of this name gives way
	Options            string  // the team's, as flags of the proxy
	Before             *Review // the form that the person accepted last, if this is a change of it
}

// Review describes an entry that someone else wrote.
func (m Manager) Review(entry config.Server, hidden redact.Known) Review {
	inner := wrap.Inner(entry)
	review := m.review(inner, inner.MapText(masker(hidden)).ForReview())
	if wrap.IsWrapped(entry) {
		review.Through = entry.ForReview().Target()
	}
	return review
}

func (m Manager) review(server, masked config.Server) Review {
	if m.Store.Reveal {
		masked = server
	}
	return Review{
		Title: server.Name, Server: masked, Masked: !masked.SameLaunch(server),
		Secrets: wrap.SecretNames(server), Variables: wrap.EnvNames(server),
	}
}

// askConsent comes before anything is started. A dry run needs no yes, because it starts nothing that lacks one.
func (m Manager) askConsent(ctx context.Context, plan *Plan) error {
	if plan.Consent != "" && m.DryRun {
		plan.NoVerify = true
	}
	question := plan.Consent
	var shared []sharedSecret
	if plan.sync != nil {
		if count := m.showUnaccepted(plan.sync); count > 0 {
			question = fmt.Sprintf("Let Cline run %s with your rights?", diag.Count(count, "server"))
		}
		shared = m.sharedSecrets(plan.sync)
	}
	if m.DryRun || !m.Prompter.CanAsk() {
		m.warnOfSharing(shared)
		shared = nil
	}
	if question != "" && !m.DryRun {
		if err := m.Prompter.Consent(ctx, question); err != nil {
			return err
		}
	}
	if len(shared) == 0 {
		return nil
	}
	return m.offerLocalSecrets(ctx, plan.sync, shared)
}

func (m Manager) showUnaccepted(sync *syncPlan) int {
	asked := slices.DeleteFunc(slices.Clone(sync.ready), func(it project.Item) bool { return !it.NeedsConsent() })
	if len(asked) > 0 {
		m.say("%s has %s that you have not accepted:", m.Env.Short(sync.project.Path), diag.Count(len(asked), "server"))
		m.say("")
	}
	for _, it := range asked {
		review := m.reviewOfTeam(it.Server, it.Team)
		if review.Replaces = it.Owner; it.Was != nil {
			review.Title, review.Before = review.Title+" (changed)", new(m.reviewOfTeam(it.Was.Server, it.Was.Options.Team))
		}
		m.Prompter.Show(review)
		m.say("")
	}
	return len(asked)
}

func (m Manager) reviewOfTeam(server config.Server, options *wrap.Options) Review {
	review := m.review(server, project.ForConsent(server))
	if options != nil {
		review.Options = diag.Shell(options.Flags()...)
	}
	return review
}

func (m Manager) say(format string, args ...any) {
	m.Prompter.Say(diag.Plain.Of(fmt.Sprintf(format, args...)))
}
