package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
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
func (r Road) Review(entry config.Server, hidden redact.Known) Review {
	inner := wrap.Inner(entry)
	review := r.review(inner, inner.MapText(masker(hidden)).ForReview())
	if wrap.IsWrapped(entry) {
		review.Through = entry.ForReview().Target()
	}
	return review
}

func (r Road) review(server, masked config.Server) Review {
	if r.Store.Reveal {
		masked = server
	}
	return Review{
		Title: server.Name, Server: masked, Masked: !masked.SameLaunch(server),
		Secrets: wrap.SecretNames(server), Variables: wrap.EnvNames(server),
	}
}

// askConsent comes before anything is started. A dry run needs no yes, because it starts nothing that lacks one.
func (r Road) askConsent(ctx context.Context, plan *Plan) error {
	if plan.Consent != "" && r.DryRun {
		plan.NoVerify = true
	}
	question := plan.Consent
	var shared []sharedSecret
	if plan.sync != nil {
		if count := r.showUnaccepted(plan.sync); count > 0 {
			question = fmt.Sprintf("Let Cline run %s with your rights?", diag.Count(count, "server"))
		}
		shared = r.sharedSecrets(plan.sync)
	}
	if r.DryRun || !r.Person.CanAsk() {
		r.warnOfSharing(shared)
		shared = nil
	}
	if question != "" && !r.DryRun {
		if err := r.Person.Consent(ctx, question); err != nil {
			return err
		}
	}
	if len(shared) == 0 {
		return nil
	}
	return r.offerLocalSecrets(ctx, plan.sync, shared)
}

func (r Road) showUnaccepted(sync *syncPlan) int {
	asked := slices.DeleteFunc(slices.Clone(sync.ready), func(it project.Item) bool { return !it.NeedsConsent() })
	if len(asked) > 0 {
		r.say("%s has %s that you have not accepted:", r.Env.Short(sync.project.Path), diag.Count(len(asked), "server"))
		r.say("")
	}
	for _, it := range asked {
		review := r.reviewOfTeam(it.Server, it.Team)
		if review.Replaces = it.Owner; it.Was != nil {
			review.Title, review.Before = review.Title+" (changed)", new(r.reviewOfTeam(it.Was.Server, it.Was.Options.Team))
		}
		r.Person.Show(review)
		r.say("")
	}
	return len(asked)
}

func (r Road) reviewOfTeam(server config.Server, options *wrap.Options) Review {
	review := r.review(server, project.ForConsent(server))
	if options != nil {
		review.Options = diag.Shell(options.Flags()...)
	}
	return review
}

func (r Road) say(format string, args ...any) {
	r.Person.Say(diag.Plain.Of(fmt.Sprintf(format, args...)))
}
