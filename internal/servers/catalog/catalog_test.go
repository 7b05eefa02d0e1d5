package catalog

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"clinectl/internal/testutil/fakecatalog"
)

const (
	marketplaceFile = `{"entries": [
		{"id": "notes-pro", "type": "mcp", "tagline": "Team notes", "install": {"args": ["notes-pro", "--", "x"]}},
		{"id": "wiki", "type": "mcp", "description": "Shared notes", "install": {"args": ["wiki", "--", "x"]}},
		{"id": "notes-skill", "type": "skill"}, {"id": 7}]}`
	official      = `"_meta": {"io.modelcontextprotocol.registry/official": `
	registryItems = `[
		{"server": {"name": "com.old/notes", "version": "1"}, ` + official + `{"status": "deprecated"}}},
		{"server": {"name": "com.spam/notes", "version": "1"}, ` + official + `{"status": "deleted"}}},
		{"server": {"name": "com.odd/notes", "packages": 7}},
		{"server": {"name": "com.acme/notes-mcp", "version": "1+b", "description": "For a team"}},
		{"server": {"name": "com.acme/notes-mcp", "version": "2", "description": "For a team"}, ` + official + `{"isLatest": true}}},
		{"server": {"name": "com.acme/clock", "version": "1"}}]`
)

func serve(t *testing.T, marketplace, registry http.Handler) Catalog {
	first := httptest.NewServer(marketplace)
	second := httptest.NewServer(registry)
	t.Cleanup(first.Close)
	t.Cleanup(second.Close)
	return Catalog{MarketplaceURL: first.URL + fakecatalog.MarketplacePath, RegistryURL: second.URL + "/", Timeout: time.Minute}
}

func ids(results Results) []string {
	var ids []string
	for _, listing := range results.Servers {
		ids = append(ids, strings.TrimSpace(listing.ID+" "+listing.Version))
	}
	return ids
}

func TestSearch(t *testing.T) {
	both := fakecatalog.Handler(marketplaceFile, registryItems)
	catalog := serve(t, both, both)
	for query, want := range map[string][]string{
		"Notes":      {"com.acme/notes-mcp 2", "notes-pro", "wiki", "com.old/notes 1"},
		"team notes": {"notes-pro", "com.acme/notes-mcp 2"},
		"a&b=c":      nil,
	} {
		results, err := catalog.Search(t.Context(), query)
		if got := ids(results); err != nil || len(results.Findings) > 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v, %v", query, got, results.Findings, err)
		}
	}
}

func TestOneCatalogueAnswersWhenTheOtherFails(t *testing.T) {
	reply := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	good := fakecatalog.Handler(marketplaceFile, registryItems)
	for cause, bad := range map[string]http.Handler{
		"503 Service Unavailable": fakecatalog.Handler("", ""),
		"404 Not Found":           http.NotFoundHandler(),
		"reply is empty":          reply(""),
		"not the JSON":            reply("<html>Log in to the network</html>"),
		"over the limit":          reply(strings.Repeat(" ", 17<<20)),
	} {
		for want, catalog := range map[string]Catalog{"notes-pro": serve(t, good, bad), "com.acme/notes-mcp 2": serve(t, bad, good)} {
			results, err := catalog.Search(t.Context(), "notes")
			if err != nil || !slices.Contains(ids(results), want) || len(results.Findings) != 1 ||
				!strings.Contains(results.Findings[0].Message, cause) {
				t.Errorf("%s: got %q, %v, %v", cause, ids(results), results.Findings, err)
			}
		}
		if _, err := serve(t, bad, bad).Search(t.Context(), "notes"); err == nil || strings.Count(err.Error(), cause) != 2 {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	circle := reply(`{"servers": [{"server": {"name": "a/notes"}}], "metadata": {"nextCursor": "again"}}`)
	if results, err := serve(t, reply("{}"), circle).Search(t.Context(), "notes"); err != nil || len(results.Servers) != 1 ||
		len(results.Findings) != 1 {
		t.Errorf("endless pages: got %+v, %v", results, err)
	}
}

func TestASilentCatalogueTimesOutWithoutShowingItsPassword(t *testing.T) {
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	catalog := serve(t, silent, silent)
	catalog.Timeout = 20 * time.Millisecond
	catalog.RegistryURL = strings.Replace(catalog.RegistryURL, "//", "//ann:hunter2@", 1)
	_, err := catalog.Search(t.Context(), "notes")
	if err == nil || strings.Count(err.Error(), "within 20ms") != 2 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestFind(t *testing.T) {
	both := fakecatalog.Handler(marketplaceFile, registryItems)
	catalog := serve(t, both, both)
	for id, want := range map[string]string{
		"WIKI":                   "wiki ",
		"com.acme/notes-mcp@2":   "notes 2",
		"com.acme/notes-mcp@1+b": "notes 1+b",
		"com.acme/notes-mcp@3":   "has no server",
		"com.spam/notes":         "was deleted",
		"notes-skill":            "no marketplace server",
		"clock":                  "no marketplace server",
	} {
		listing, err := catalog.Find(t.Context(), id)
		if got := fmt.Sprint(listing.Name, " ", listing.Version, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
