package script

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// serveRegistry serves the npm package demo-server and the Python package demo-py at $REGISTRY, and points npm and pip there.
func serveRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	flags := map[string]string{"1.0.0": "-tools echo,add", "1.1.0": "-exit 1", "2.0.0": "-tools echo,search", "2.1.0": "-exit 1"}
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
	servePythonIndexes(ts, mux)
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.URL)
	offline, stop := testutil.Offline()
	ts.Defer(stop)
	for _, variable := range offline {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	ts.Setenv("PIP_CONFIG_FILE", ts.MkAbs("pip.conf"))
	ts.Check(os.WriteFile(ts.MkAbs("pip.conf"), []byte("[global]\nindex-url = "+server.URL+"/simple\n"), 0o600))
	npmrc := "registry=" + server.URL + "\naudit=false\nupdate-notifier=false\n"
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".npmrc"), []byte(npmrc), 0o600))
}

// servePythonIndexes serves demo-py at /simple, and another release of it at /private, which wants a password.
func servePythonIndexes(ts *testscript.TestScript, mux *http.ServeMux) {
	link := func(w http.ResponseWriter, file, attribute string) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<a href="/files/demo_py-%[1]s" %[2]s>demo_py-%[1]s</a>`, file, attribute)
	}
	const wheel = "-py3-none-any.whl"
	mux.HandleFunc("/simple/demo-py/", func(w http.ResponseWriter, _ *http.Request) {
		for _, version := range []string{"1.0", "1.9", "1.10", "3.0rc1"} {
			link(w, version+wheel, "")
		}
		link(w, "2.1"+wheel, `data-requires-python="&gt;=3.14"`)
		link(w, "9.0.tar.gz", `data-yanked=""`)
	})
	mux.HandleFunc("/private/demo-py/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "index-password" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		link(w, "7.0.tar.gz", "")
	})
	t := testOf(ts)
	mux.HandleFunc("/files/{file}", func(w http.ResponseWriter, r *http.Request) {
		version, isWheel := strings.CutSuffix(strings.TrimPrefix(r.PathValue("file"), "demo_py-"), wheel)
		if !isWheel {
			t.Errorf("the source package %s was fetched, so its code could run", version)
			return
		}
		tools, info := "echo,search", "demo_py-"+version+".dist-info/"
		if version == "1.0" {
			tools = "echo,add"
		}
		const program = "import os\ndef main(): os.execlp('fakemcp', 'fakemcp', '-tools', %q)"
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		_ = archive.AddFS(fstest.MapFS{
			"demo_py.py":              {Data: fmt.Appendf(nil, program, tools)},
			info + "METADATA":         {Data: []byte("Metadata-Version: 2.1\nName: demo-py\nVersion: " + version + "\n")},
			info + "WHEEL":            {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")},
			info + "entry_points.txt": {Data: []byte("[console_scripts]\ndemo-py = demo_py:main\n")},
			info + "RECORD":           {},
		})
		_ = archive.Close()
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file.Bytes()))
	})
}
