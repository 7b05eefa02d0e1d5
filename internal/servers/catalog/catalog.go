// Package catalog finds servers in Cline's marketplace and in the MCP Registry, and turns a listing
// into a draft entry.
package catalog

import (
	"cmp"
	"slices"
	"time"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
	"clinectl/platform"
)

// Source names a catalogue.
type Source string

// The catalogues.
const (
	Marketplace Source = "marketplace"
	Registry    Source = "registry"
)

// DefaultTimeout is how long a catalogue has to answer, all its pages included.
const DefaultTimeout = 10 * time.Second

// The variables that move the catalogues. Cline's hub reads the first too.
const (
	marketplaceVariable = "CLINE_MARKETPLACE_CATALOG_URL"
	registryVariable    = "CLINECTL_REGISTRY_URL"
)

// Catalog is both catalogues.
type Catalog struct {
	MarketplaceURL string // of the catalog.json itself
	RegistryURL    string // the base, above /v0.1
	Timeout        time.Duration
}

// New returns the catalogues that the environment names, or else the public ones.
func New(env platform.Env) Catalog {
	return Catalog{
		MarketplaceURL: cmp.Or(env.Get(marketplaceVariable), "https://cline.github.io/marketplace/catalog.json"),
		RegistryURL:    cmp.Or(env.Get(registryVariable), "https://registry.modelcontextprotocol.io"),
		Timeout:        DefaultTimeout,
	}
}

// Listing is one server in a catalogue.
type Listing struct {
	ID          string             `json:"id"`   // what Find takes
	Name        string             `json:"name"` // the entry's, unless the person gives another
	Source      Source             `json:"source"`
	Title       string             `json:"title"`
	Description string             `json:"description"`
	Version     string             `json:"version"` // the marketplace lists none
	Homepage    string             `json:"homepage"`
	Deprecated  bool               `json:"deprecated"`
	Transports  []config.Transport `json:"transports"` // empty when clinectl cannot install it

	ways     []draft.Draft // to run it, the preferred one first
	obstacle string        // why a way was left out
	keywords string        // more to search in
}

func (l *Listing) offer(way draft.Draft) {
	way.Server.Name = l.Name
	l.ways = append(l.ways, way)
	if !slices.Contains(l.Transports, way.Server.Type) {
		l.Transports = append(l.Transports, way.Server.Type)
	}
}

// Draft returns the entry that runs the listing over this transport, or without one in the
// preferred way.
func (l Listing) Draft(transport config.Transport) (draft.Draft, error) {
	if len(l.ways) == 0 {
		why := cmp.Or(l.obstacle, "it names no package and no URL")
		page := cmp.Or(l.Homepage, "it lists no page")
		return draft.Draft{}, diag.Refuse("%s cannot be installed from its listing: %s", l.ID, why).
			WithHint("follow its own instructions (%s), then run: clinectl mcp add NAME -- COMMAND", page)
	}
	i := slices.IndexFunc(l.ways, func(way draft.Draft) bool {
		return transport == "" || way.Server.Type == transport
	})
	if i < 0 {
		return draft.Draft{}, diag.Refuse("%s is not offered over %s, only over %v", l.ID, transport, l.Transports).
			WithHint("leave out --transport")
	}
	way := l.ways[i]
	way.Inputs = slices.Clone(way.Inputs)
	way.Findings = slices.Clone(way.Findings)
	if l.Deprecated {
		message := "its publisher has marked " + l.ID + " as deprecated"
		hint := "look for its successor with: " + diag.Shell("clinectl", "mcp", "search", l.Name)
		way.Findings = append(way.Findings, listingFinding(message, hint))
	}
	way.FindPlaceholders()
	return way, nil
}
