package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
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
	if plan.sync != nil {
		if count := r.showUnaccepted(plan.sync); count > 0 {
			question = fmt.Sprintf("Let Cline run %s with your rights?", diag.Count(count, "server"))
		}
	}
	if question == "" || r.DryRun {
		return nil
	}
	return r.Person.Consent(ctx, question)
}

func (r Road) showUnaccepted(sync *syncPlan) int {
	asked := slices.DeleteFunc(slices.Clone(sync.ready), func(it project.Item) bool { return !it.NeedsConsent() })
	var others []scope.Project
	if len(asked) > 0 {
		others, _ = scope.All(r.Env)
		others = slices.DeleteFunc(others, func(p scope.Project) bool { return project.SameRepository(p.Root, sync.project.Root) })
		r.say("%s has %s that you have not accepted:", r.Env.Short(sync.project.Path), diag.Count(len(asked), "server"))
		r.say("")
	}
	for _, it := range asked {
		review := r.reviewOfTeam(it.Server, it.Team)
		if review.Replaces = it.Owner; it.Was != nil {
			review.Title, review.Before = review.Title+" (changed)", new(r.reviewOfTeam(it.Was.Server, it.Was.Options.Team))
		}
		r.Person.Show(review)
		r.warnOfSharedSecrets(it, others)
		r.say("")
	}
	return len(asked)
}

// warnOfSharedSecrets speaks up before a yes, because sync asks for no value that is stored: two teams may have chosen one name.
func (r Road) warnOfSharedSecrets(it project.Item, others []scope.Project) {
	for _, secret := range wrap.SecretNames(it.Server) {
		uses := func(entry config.Entry) bool {
			return slices.Contains(wrap.SecretNames(wrap.Inner(entry.Server())), secret)
		}
		if i := slices.IndexFunc(others, func(p scope.Project) bool { return slices.ContainsFunc(p.Whole.Entries, uses) }); i >= 0 {
			r.Person.Warn(fmt.Sprintf("%s gets the same value of the secret %s as a server of %s", it.Name, secret, others[i].Root),
				"if the two projects need their own, give the secret another name in one of them")
		}
	}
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
