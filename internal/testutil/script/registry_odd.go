package script

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// servePickyVersions lists picky-server, of whose releases npm passes over the newest. Its
// tarballs are those of demo-server.
func servePickyVersions(w http.ResponseWriter, r *http.Request) {
	const longAgo = "2020-01-01T00:00:00Z"
	anHourAgo := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	var manifests, times []string
	for _, release := range []struct{ version, published, fields string }{
		{"3.0.0-beta.9", longAgo, ""},
		{"3.0.0-beta.10", longAgo, ""},
		{"3.0.0", longAgo, ""},
		{"3.1.0", anHourAgo, ""},
		{"3.2.0", longAgo, `"deprecated":"it loses data",`},
		{"3.3.0", longAgo, `"engines":{"node":">=999"},`},
	} {
		const manifest = `%[1]q:{"name":"picky-server","version":%[1]q,"bin":{"picky-server":"run"},%[2]s` +
			`"dist":{"tarball":"http://%[3]s/tar/%[1]s"}}`
		manifests = append(manifests, fmt.Sprintf(manifest, release.version, release.fields, r.Host))
		times = append(times, fmt.Sprintf("%q:%q", release.version, release.published))
	}
	const listing = `{"name":"picky-server","dist-tags":{"latest":"3.3.0"},"versions":{%s},"time":{%s}}`
	fmt.Fprintf(w, listing, strings.Join(manifests, ","), strings.Join(times, ","))
}

// withSlowDownloads lets a script make each later download take longer, by a GET of /slow/DURATION.
func withSlowDownloads(registry *http.ServeMux) http.Handler {
	var delay atomic.Int64
	registry.HandleFunc("/slow/{duration}", func(_ http.ResponseWriter, r *http.Request) {
		duration, _ := time.ParseDuration(r.PathValue("duration"))
		delay.Store(int64(duration))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isDownload := strings.HasPrefix(r.URL.Path, "/tar/") || strings.HasPrefix(r.URL.Path, "/files/")
		if isDownload {
			select {
			case <-time.After(time.Duration(delay.Load())):
			case <-r.Context().Done():
				return
			}
			// As at the real registries, a file never changes, so it may be cached.
			w.Header().Set("Cache-Control", "max-age=3600, immutable")
		}
		registry.ServeHTTP(w, r)
	})
}
