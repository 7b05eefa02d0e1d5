package cmd

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["registry"] = serveRegistry }

// serveRegistry serves the npm package demo-server and the Python package demo-py at $REGISTRY, and points npm and pip there.
func serveRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	flags := map[string]string{"1.0.0": "-tools echo,add", "1.1.0": "-exit 1", "2.0.0": "-tools echo,search"}
	mux := http.NewServeMux()
	mux.HandleFunc("/demo-server", func(w http.ResponseWriter, r *http.Request) {
		var versions []string
		for version := range flags {
			const manifest = `%[1]q:{"name":"demo-server","version":%[1]q,"bin":{"demo-server":"run"},` +
				`"dist":{"tarball":"http://%[2]s/tar/%[1]s"}}`
			versions = append(versions, fmt.Sprintf(manifest, version, r.Host))
		}
		fmt.Fprintf(w, `{"name":"demo-server","dist-tags":{"latest":"2.0.0"},"versions":{%s}}`, strings.Join(versions, ","))
	})
	mux.HandleFunc("/tar/{version}", func(w http.ResponseWriter, r *http.Request) {
		version, zipped := r.PathValue("version"), gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		_ = archive.AddFS(fstest.MapFS{
			"package/package.json": {Data: fmt.Appendf(nil, `{"name":"demo-server","version":%q,"bin":{"demo-server":"run"}}`, version)},
			"package/run":          {Data: []byte("#!/bin/sh\nexec fakemcp " + flags[version] + "\n"), Mode: 0o755},
		})
		_, _ = archive.Close(), zipped.Close()
	})
	mux.HandleFunc("/simple/demo-py/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for _, version := range []string{"1.0", "1.9", "1.10", "2.1", "3.0rc1"} {
			fmt.Fprintf(w, `<a href="demo_py-%[1]s-py3-none-any.whl">demo_py-%[1]s-py3-none-any.whl</a>`, version)
		}
		fmt.Fprint(w, `<a href="demo_py-9.0.tar.gz" data-yanked="">demo_py-9.0.tar.gz</a>`)
	})
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.URL)
	ts.Setenv("PIP_CONFIG_FILE", ts.MkAbs("pip.conf"))
	ts.Check(os.WriteFile(ts.MkAbs("pip.conf"), []byte("[global]\nindex-url = "+server.URL+"/simple\n"), 0o600))
	npmrc := "registry=" + server.URL + "\naudit=false\nupdate-notifier=false\n"
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".npmrc"), []byte(npmrc), 0o600))
}
