package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
)

// registryItem is one version of a server in the registry's API.
type registryItem struct {
	Server struct {
		Name        string
		Title       string
		Description string
		Version     string
		WebsiteURL  string
		Repository  struct{ URL string }
		Packages    []registryPackage
		Remotes     []registryRemote
	}
	Meta struct {
		Official struct {
			Status   string
			IsLatest bool
		} `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
}

// The registry keeps a deleted server, usually spam or malware, so that mirrors learn of it.
const statusDeleted = "deleted"

func (c Catalog) serversURL() string {
	return strings.TrimSuffix(strings.TrimRight(c.RegistryURL, "/"), "/v0.1") + "/v0.1/servers"
}

// minSearch is the shortest text that the registry searches for.
const minSearch = 3

// searchRegistry returns the servers with the word in their name. It finds a word that is one
// character too short only where that starts or ends a part of the name, and a shorter one not at all.
func (c Catalog) searchRegistry(ctx context.Context, word string) ([]Listing, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	switch length := utf8.RuneCountInString(word); {
	case length >= minSearch:
		return c.readPages(ctx, word)
	case length < minSearch-1:
		return nil, nil
	}
	var listings []Listing
	for _, padded := range []string{"/" + word, "-" + word, word + "-", "_" + word, word + "_"} {
		found, err := c.readPages(ctx, padded)
		for _, listing := range found {
			if !slices.ContainsFunc(listings, func(known Listing) bool { return known.ID == listing.ID }) {
				listings = append(listings, listing)
			}
		}
		if err != nil {
			return listings, err
		}
	}
	return listings, nil
}

// readPages returns the pages of one search that arrived, also when a later one fails.
func (c Catalog) readPages(ctx context.Context, text string) ([]Listing, error) {
	query := url.Values{"version": {"latest"}, "limit": {"100"}, "search": {text}}
	var listings []Listing
	places := map[string]int{} // in listings, by name
	cursors := map[string]bool{}
	for range diag.MaxPages {
		var page struct {
			Servers  []json.RawMessage
			Metadata struct{ NextCursor string }
		}
		if err := fetch(ctx, c.serversURL()+"?"+query.Encode(), &page); err != nil {
			return listings, c.failure(Registry, err)
		}
		for _, item := range decodeEach[registryItem](page.Servers) {
			name := item.Server.Name
			if name == "" || item.Meta.Official.Status == statusDeleted {
				continue
			}
			i, seen := places[name]
			if !seen {
				places[name] = len(listings)
				listings = append(listings, item.listing())
			} else if item.Meta.Official.IsLatest { // a mirror may list every version
				listings[i] = item.listing()
			}
		}
		cursor := page.Metadata.NextCursor
		if cursor == "" {
			return listings, nil
		}
		if cursors[cursor] {
			return listings, c.failure(Registry, errors.New("its pages go round in a circle"))
		}
		cursors[cursor] = true
		query.Set("cursor", cursor)
	}
	return listings, c.failure(Registry, fmt.Errorf("it has more than %d pages", diag.MaxPages))
}

func (c Catalog) findInRegistry(ctx context.Context, id string) (Listing, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	name := id
	version := "latest"
	if at := strings.LastIndex(id, "@"); at > 0 {
		name = id[:at]
		version = id[at+1:]
	}
	// PathEscape leaves the + of a version's build part, which some servers read as a space.
	escapedVersion := strings.ReplaceAll(url.PathEscape(version), "+", "%2B")
	address := c.serversURL() + "/" + url.PathEscape(name) + "/versions/" + escapedVersion
	var item registryItem
	err := fetch(ctx, address, &item)
	search := diag.Shell("clinectl", "mcp", "search", draft.PlainName(name))
	switch {
	case errors.Is(err, errNotFound):
		return Listing{}, diag.Refuse("the MCP Registry has no server %q", id).
			WithHint("look for it with: %s", search)
	case err != nil:
		return Listing{}, c.failure(Registry, err)
	case !strings.EqualFold(item.Server.Name, name):
		return Listing{}, c.failure(Registry, fmt.Errorf("its reply does not describe %s", name))
	case item.Meta.Official.Status == statusDeleted:
		return Listing{}, diag.Refuse("%s was deleted from the MCP Registry, which is done to spam and malware", id).
			WithHint("look for another with: %s", search)
	}
	return item.listing(), nil
}

// listing offers the packages in their order, then the remotes with streamable HTTP first.
func (item registryItem) listing() Listing {
	server := item.Server
	listing := Listing{
		ID:          server.Name,
		Name:        draft.PlainName(server.Name),
		Source:      Registry,
		Title:       server.Title,
		Description: server.Description,
		Version:     server.Version,
		Homepage:    cmp.Or(server.WebsiteURL, server.Repository.URL),
		Deprecated:  item.Meta.Official.Status == "deprecated",
		Transports:  []config.Transport{},
	}
	for _, pkg := range server.Packages {
		way, err := pkg.draft(server.Version)
		if err != nil {
			listing.obstacle = err.Error()
			continue
		}
		listing.offer(way)
	}
	for _, wanted := range []config.Transport{config.StreamableHTTP, config.SSE} {
		for _, remote := range server.Remotes {
			if transport, _ := config.ParseTransport(remote.Type); transport == wanted {
				listing.offer(remote.draft(transport))
			}
		}
	}
	return listing
}
