package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
)

// Results is the answer to a search.
type Results struct {
	Servers  []Listing      `json:"servers"`  // the best match first
	Findings []diag.Finding `json:"findings"` // a catalogue that did not answer, or not in full
}

// Search asks both catalogues for the listings that have every word of the query.
// It fails only if neither answers.
func (c Catalog) Search(ctx context.Context, query string) (Results, error) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return Results{}, diag.Usage("QUERY is empty")
	}
	// The registry looks for one substring of the name. The longest word narrows it most.
	longest := slices.MaxFunc(words, func(a, b string) int {
		return utf8.RuneCountInString(a) - utf8.RuneCountInString(b)
	})
	var market, registry []Listing
	var marketErr, registryErr error
	var group sync.WaitGroup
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

	matching := slices.DeleteFunc(slices.Concat(market, registry), func(l Listing) bool {
		return !l.matches(words)
	})
	// The sort is stable, so among equals the marketplace, which is reviewed, stays first.
	slices.SortStableFunc(matching, func(a, b Listing) int { return cmp.Compare(a.rank(words), b.rank(words)) })
	return Results{
		Servers:  diag.List(matching),
		Findings: diag.List(whyIncomplete(longest, marketErr, registryErr)),
	}, nil
}

// whyIncomplete returns the reasons for which a search for this word may have missed listings.
func whyIncomplete(word string, failures ...error) []diag.Finding {
	var findings []diag.Finding
	add := func(reason, hint string) {
		findings = append(findings, ruleUnavailable.Finding(nil, "results may be missing: "+reason, hint))
	}
	for _, err := range failures {
		if failure, ok := errors.AsType[*diag.Error](err); ok {
			add(failure.Error(), failure.Hint)
		}
	}
	if utf8.RuneCountInString(word) < minSearch {
		const reason = "the MCP Registry searches for %d characters or more, so it does not find %q within a word"
		add(fmt.Sprintf(reason, minSearch, word), "give a longer word")
	}
	return findings
}

func (l Listing) matches(words []string) bool {
	return hasAll(strings.Join([]string{l.ID, l.Title, l.Description, l.keywords}, " "), words)
}

// rank is lower for a better match.
func (l Listing) rank(words []string) int {
	switch {
	case l.Deprecated:
		return 3
	case l.Name == strings.Join(words, "-"):
		return 0
	case hasAll(l.Name+" "+l.Title, words):
		return 1
	}
	return 2
}

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Find returns one listing. An ID with a slash is the registry's and may end in @VERSION.
// Any other is the marketplace's.
func (c Catalog) Find(ctx context.Context, id string) (Listing, error) {
	id = strings.TrimSpace(id)
	if strings.Contains(id, "/") {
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
	failure, isDown := errors.AsType[*diag.Error](err)
	if !isDown {
		failure = diag.UnknownName("marketplace server", id, ids, diag.Shell("clinectl", "mcp", "search", id))
	}
	// Anyone can publish under a short name in the registry, so a match there is only offered.
	others, _ := c.searchRegistry(ctx, strings.ToLower(id))
	for _, other := range others {
		if other.Name == draft.PlainName(id) {
			command := diag.Shell("clinectl", "mcp", "add", "--from", other.ID)
			return Listing{}, failure.WithHint("the MCP Registry has one of that name: %s", command)
		}
	}
	return Listing{}, failure
}
