package wrap

import (
	"cmp"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
)

// Panel is what a person can set on an entry in an editor's panel. Its JSON is a stored format.
type Panel struct {
	Disabled bool     `json:"disabled,omitempty"`
	Timeout  float64  `json:"timeout,omitempty"`
	Approved []string `json:"approved,omitempty"`
}

// PanelOf returns those settings of a server. An editor spells the default timeout out when it
// saves, which is no change.
func PanelOf(server config.Server) Panel {
	return Panel{
		Disabled: server.Disabled,
		Timeout:  cmp.Or(server.Timeout, host.DefaultTimeout),
		Approved: server.AutoApprove,
	}
}

// Equal ignores the order of the approved tools.
func (p Panel) Equal(other Panel) bool {
	sameTools := slices.Equal(slices.Sorted(slices.Values(p.Approved)), slices.Sorted(slices.Values(other.Approved)))
	return p.Disabled == other.Disabled && p.Timeout == other.Timeout && sameTools
}

// PanelChange is a change of a panel's settings.
type PanelChange struct{ From, To Panel }

// IsZero reports whether nothing has changed.
func (c PanelChange) IsZero() bool { return c.From.Equal(c.To) }

// ApplyTo makes the same change to a server, and leaves its other settings alone.
func (c PanelChange) ApplyTo(server *config.Server) {
	if c.From.Disabled != c.To.Disabled {
		server.Disabled = c.To.Disabled
	}
	if c.From.Timeout != c.To.Timeout {
		server.Timeout = c.To.Timeout
	}
	server.AutoApprove = slices.DeleteFunc(slices.Clone(server.AutoApprove), func(tool string) bool {
		return slices.Contains(c.From.Approved, tool) && !slices.Contains(c.To.Approved, tool)
	})
	for _, tool := range c.To.Approved {
		if !slices.Contains(c.From.Approved, tool) {
			server.Approve(tool)
		}
	}
}
