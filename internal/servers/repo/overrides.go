package repo

import (
	"cmp"
	"encoding/json"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

// Overrides are what the person has set on top of a server's entry.
type Overrides struct {
	Timeout  float64      `json:"timeout,omitempty"`
	Disabled *bool        `json:"disabled,omitempty"`
	Approve  []string     `json:"approve,omitempty"`
	Revoke   []string     `json:"revoke,omitempty"`  // of the approvals in the entry
	Wrapped  bool         `json:"wrapped,omitempty"` // it runs through the proxy even if nothing requires that
	Proxy    wrap.Options `json:"proxy,omitzero"`

	// A login, in Proxy or in the two fields below, goes to this origin and to no other.
	Origin      string          `json:"origin,omitempty"`
	OAuth       json.RawMessage `json:"oauth,omitempty"`
	OAuthClient json.RawMessage `json:"oauthClient,omitempty"`
}

// IsZero reports whether the person has set nothing.
func (o Overrides) IsZero() bool {
	return o.Timeout == 0 && o.Disabled == nil && len(o.Approve)+len(o.Revoke) == 0 && !o.Wrapped &&
		o.Proxy.IsZero() && o.OAuth == nil && o.OAuthClient == nil
}

// Apply returns the server with the overrides on top.
func (o Overrides) Apply(base Server) Server {
	server := base
	launch := base.Spec.Server.Clone()
	launch.Timeout = cmp.Or(o.Timeout, launch.Timeout)
	if o.Disabled != nil {
		launch.Disabled = *o.Disabled
	}
	launch.AutoApprove = without(launch.AutoApprove, o.Revoke)
	launch.Approve(o.Approve...)
	server.Spec.Server = launch

	server.Spec.Options = o.Proxy
	if base.FromTeam {
		server.Spec.Options.Team = base.Spec.Options.Team
	}
	if o.Origin == config.Origin(launch.URL) {
		server.Login = config.Login{State: string(o.OAuth), Client: string(o.OAuthClient)}
	} else {
		server.Spec.Options.Login = ""
	}
	server.Spec.Token = server.Login.AccessToken()
	server.Wrapped = base.Wrapped || o.Wrapped || !server.Spec.Options.IsZero()
	return server
}

// Follow returns the overrides that make base into the edited entry. What the edit has left alone
// stays as it is, so a server that the person disabled before the team did stays off after it.
func (o Overrides) Follow(base Server, edited config.Entry) (Overrides, error) {
	spec, wrapped, err := wrap.Read(edited.Server())
	if err != nil {
		return o, err
	}
	o = o.followPanel(base, spec.Server)
	if !base.Wrapped {
		o.Wrapped = wrapped
	}
	o.Proxy = spec.Options
	if base.FromTeam {
		o.Proxy.Team = nil
	}
	o.setLogin(edited.Login(), spec.Server.URL)
	return o, nil
}

// followPanel is Follow for the timeout, the switch and the approved tools.
func (o Overrides) followPanel(base Server, now config.Server) Overrides {
	plain := base.Spec.Server
	was := o.Apply(base).Spec.Server

	if timeout := cmp.Or(now.Timeout, plain.Timeout); timeout == plain.Timeout && timeout != was.Timeout {
		o.Timeout = 0
	} else if timeout != was.Timeout {
		o.Timeout = timeout
	}
	if now.Disabled != was.Disabled {
		o.Disabled = nil
		if now.Disabled != plain.Disabled {
			o.Disabled = new(now.Disabled)
		}
	}

	added := without(now.AutoApprove, was.AutoApprove)
	removed := without(was.AutoApprove, now.AutoApprove)
	o.Approve = append(without(o.Approve, removed), without(added, plain.AutoApprove)...)
	o.Revoke = append(without(o.Revoke, added), common(removed, plain.AutoApprove)...)
	return o
}

func (o *Overrides) setLogin(login config.Login, url string) {
	o.Origin = ""
	o.OAuth = rawOrNil(login.State)
	o.OAuthClient = rawOrNil(login.Client)
	if login != (config.Login{}) || o.Proxy.Login != "" {
		o.Origin = config.Origin(url)
	}
}

// Rebase returns the overrides that are to go with a new form of the team's entry. Once the team
// has enabled a server, the person's own enabling is over, and a later disabling holds.
func (o Overrides) Rebase(base Server) Overrides {
	if o.Disabled != nil && !*o.Disabled && !base.Spec.Server.Disabled {
		o.Disabled = nil
	}
	if o.Origin != config.Origin(base.Spec.Server.URL) {
		o.Proxy.Login = ""
		o.setLogin(config.Login{}, "")
	}
	return o
}

func rawOrNil(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

// without returns the items that are not among unwanted, in their order.
func without(items, unwanted []string) (kept []string) {
	for _, item := range items {
		if !slices.Contains(unwanted, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// common returns the items that are among others too, in their order.
func common(items, others []string) []string { return without(items, without(items, others)) }
