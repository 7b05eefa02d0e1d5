package repo

import (
	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

// Copy is what sync last wrote into one of Cline's files, where it holds in every project. Cline
// and the person edit it there, so this keeps enough to tell their changes from the team's.
type Copy struct {
	Root        string    `json:"root"`             // the checkout that it runs in
	Launch      string    `json:"launch,omitempty"` // a digest of what it starts or dials
	Timeout     float64   `json:"timeout,omitempty"`
	Disabled    bool      `json:"disabled,omitempty"`
	AutoApprove []string  `json:"autoApprove,omitempty"`
	Overrides   Overrides `json:"overrides,omitzero"`
	Removed     bool      `json:"removed,omitempty"` // it is no longer in the file
}

// CopyOf describes a server of the team's that is written with these overrides on top.
func (id Identity) CopyOf(base Server, overrides Overrides) Copy {
	server := base.Spec.Server
	return Copy{
		Root:        id.Root,
		Launch:      LaunchDigest(server),
		Timeout:     server.Timeout,
		Disabled:    server.Disabled,
		AutoApprove: server.AutoApprove,
		Overrides:   overrides,
	}
}

// TeamSide returns the form that the team's entry had when it was copied. Its paths are resolved.
func (c Copy) TeamSide(entry config.Entry) Form {
	spec, _, _ := wrap.Read(entry.Server()) // a damaged one is not recognised as a copy
	form := Form{Server: spec.Server, Options: spec.Options.Team}
	form.Server.Timeout = c.Timeout
	form.Server.Disabled = c.Disabled
	form.Server.AutoApprove = c.AutoApprove
	return form
}

// ReadBack returns what the person has set on a copy, up to the entry that it is now.
func (id Identity) ReadBack(written Copy, entry config.Entry) (Overrides, error) {
	return written.Overrides.Follow(id.Base(written.TeamSide(entry)), entry)
}

// LaunchDigest identifies what a server starts or dials. It survives Cline's rewrites of the entry.
func LaunchDigest(server config.Server) string {
	server.Timeout = 0
	server.Disabled = false
	server.AutoApprove = nil
	return digest(config.Encode(server))
}
