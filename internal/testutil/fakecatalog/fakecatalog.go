// Package fakecatalog serves both catalogues for tests, as their specifications describe them.
package fakecatalog

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// MarketplacePath is where the marketplace's file is served. The registry's base is the root.
const MarketplacePath = "/catalog.json"

// pageSize is small, so that every test pages.
const pageSize = 2

// Handler serves marketplace as it is, and registry, a JSON list of API items, through the
// registry's API. A catalogue whose text is empty is down.
func Handler(marketplace, registry string) http.Handler {
	mux := http.NewServeMux()
	items := gjson.Parse(registry).Array()
	handle := func(pattern, source string, reply func(*http.Request) (body string, found bool)) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			switch body, found := reply(r); {
			case source == "":
				w.WriteHeader(http.StatusServiceUnavailable)
			case r.FormValue("search") != "" && len(r.FormValue("search")) < 3:
				w.WriteHeader(http.StatusUnprocessableEntity)
			case !found:
				w.WriteHeader(http.StatusNotFound)
			default:
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, body)
			}
		})
	}
	handle(MarketplacePath, marketplace, func(*http.Request) (string, bool) {
		return marketplace, true
	})
	handle("/v0.1/servers", registry, func(r *http.Request) (string, bool) {
		return page(items, r.FormValue("search"), r.FormValue("cursor")), true
	})
	handle("/v0.1/servers/{name}/versions/{version}", registry, func(r *http.Request) (string, bool) {
		for _, item := range items {
			version := r.PathValue("version")
			hasVersion := version == "latest" || version == item.Get("server.version").Str
			if hasVersion && item.Get("server.name").Str == r.PathValue("name") {
				return item.Raw, true
			}
		}
		return "", false
	})
	return mux
}

func page(items []gjson.Result, search, cursor string) string {
	const opaque = "a/b+c&" // a client must encode the cursor
	var matches []string
	for _, item := range items {
		if strings.Contains(strings.ToLower(item.Get("server.name").Str), strings.ToLower(search)) {
			matches = append(matches, item.Raw)
		}
	}
	start, _ := strconv.Atoi(strings.TrimPrefix(cursor, opaque)) // no cursor is the first page
	end := min(start+pageSize, len(matches))
	next := ""
	if end < len(matches) {
		next = opaque + strconv.Itoa(end)
	}
	const form = `{"servers": [%s], "metadata": {"count": %d, "nextCursor": %q}}`
	return fmt.Sprintf(form, strings.Join(matches[start:end], ","), end-start, next)
}
