package servers

import (
	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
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
