// Package catalog finds servers in Cline's marketplace and in the MCP Registry, and turns a listing into a draft entry.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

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

// Draft returns the entry that runs the listing over this transport, or, if that is empty, in the preferred way.
func (l Listing) Draft(transport config.Transport) (draft.Draft, error) {
	if len(l.ways) == 0 {
		return draft.Draft{}, diag.Refuse("%s cannot be installed from its listing: %s", l.ID,
			cmp.Or(l.obstacle, "it names no package and no URL")).
			WithHint("follow its own instructions (%s), then run: clinectl mcp add", cmp.Or(l.Homepage, "it lists no page"))
	}
	i := slices.IndexFunc(l.ways, func(way draft.Draft) bool { return transport == "" || way.Server.Type == transport })
	if i < 0 {
		return draft.Draft{}, diag.Refuse("%s is not offered over %s, only over %v", l.ID, transport, l.Transports).
			WithHint("leave out --transport")
	}
	way := l.ways[i]
	way.Inputs, way.Findings = slices.Clone(way.Inputs), slices.Clone(way.Findings)
	if l.Deprecated {
		way.Findings = append(way.Findings,
			listingFinding("its publisher has marked "+l.ID+" as deprecated", "look for its successor with: clinectl mcp search "+l.Name))
	}
	way.FindPlaceholders()
	return way, nil
}

// Results is the answer to a search.
type Results struct {
	Servers  []Listing      `json:"servers"`  // the best match first
	Findings []diag.Finding `json:"findings"` // a catalogue that did not answer, or not in full
}

// Search asks both catalogues for the listings that have every word of the query. It fails only if neither answers.
func (c Catalog) Search(ctx context.Context, query string) (Results, error) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return Results{}, diag.Usage("QUERY is empty")
	}
	// The registry looks for one substring of the name. The longest word narrows it most.
	longest := slices.MaxFunc(words, func(a, b string) int { return utf8.RuneCountInString(a) - utf8.RuneCountInString(b) })
	var (
		market, registry       []Listing
		marketErr, registryErr error
		group                  sync.WaitGroup
	)
	group.Go(func() { market, marketErr = c.marketplace(ctx) })
	group.Go(func() { registry, registryErr = c.searchRegistry(ctx, longest) })
	group.Wait()
	if ctx.Err() != nil {
		return Results{}, ctx.Err()
	}
	if marketErr != nil && registryErr != nil && len(registry) == 0 {
		return Results{}, diag.Fail("neither catalogue answered\n%w", errors.Join(marketErr, registryErr)).
			WithHint("check the connection, or name mirrors in %s and %s", marketplaceVariable, registryVariable)
	}
	results := Results{Findings: []diag.Finding{}}
	for _, err := range []error{marketErr, registryErr} {
		if failure, ok := errors.AsType[*diag.Error](err); ok {
			results.Findings = append(results.Findings,
				ruleUnavailable.Finding(nil, fmt.Sprintf("results may be missing: %v", err), failure.Hint))
		}
	}
	if utf8.RuneCountInString(longest) < minSearch {
		message := fmt.Sprintf("results may be missing: the MCP Registry searches for %d characters or more, "+
			"so it does not find %q within a word", minSearch, longest)
		results.Findings = append(results.Findings, ruleUnavailable.Finding(nil, message, "give a longer word"))
	}
	results.Servers = diag.List(slices.DeleteFunc(slices.Concat(market, registry), func(l Listing) bool { return !l.matches(words) }))
	slices.SortStableFunc(results.Servers, func(a, b Listing) int { return cmp.Compare(a.rank(words), b.rank(words)) })
	return results, nil
}

func (l Listing) matches(words []string) bool {
	return hasAll(strings.Join([]string{l.ID, l.Title, l.Description, l.keywords}, " "), words)
}

// rank is lower for a better match. Among equals the marketplace, which is reviewed, stays first.
func (l Listing) rank(words []string) int {
	return slices.Index([]bool{
		!l.Deprecated && l.Name == strings.Join(words, "-"),
		!l.Deprecated && hasAll(l.Name+" "+l.Title, words),
		!l.Deprecated,
		true,
	}, true)
}

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Find returns one listing. An ID with a slash is the registry's and may end in @VERSION; any other is the marketplace's.
func (c Catalog) Find(ctx context.Context, id string) (Listing, error) {
	if id = strings.TrimSpace(id); strings.Contains(id, "/") {
		return c.findInRegistry(ctx, id)
	}
	listings, err := c.marketplace(ctx)
	var ids []string
	for _, listing := range listings {
		if strings.EqualFold(listing.ID, id) {
			return listing, nil
		}
		ids = append(ids, listing.ID)
	}
	failure, down := errors.AsType[*diag.Error](err)
	if !down {
		failure = diag.UnknownName("marketplace server", id, ids, diag.Shell("clinectl", "mcp", "search", id))
	}
	// Anyone can publish under a short name in the registry, so a match is only offered.
	others, _ := c.searchRegistry(ctx, strings.ToLower(id))
	if i := slices.IndexFunc(others, func(l Listing) bool { return l.Name == draft.PlainName(id) }); i >= 0 {
		failure.Hint = fmt.Sprintf("the MCP Registry has one of that name: %s",
			diag.Shell("clinectl", "mcp", "add", "--from", others[i].ID))
	}
	return Listing{}, failure
}
