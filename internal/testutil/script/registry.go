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
	"testing"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// serveRegistry serves the npm package demo-server and the Python package demo-py at $REGISTRY,
// and points npm and pip there.
func serveRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	mux := http.NewServeMux()
	mux.HandleFunc("/demo-server", serveNPMVersions)
	mux.HandleFunc("/tar/{version}", serveNPMTarball)
	mux.HandleFunc("/picky-server", servePickyVersions)
	mux.HandleFunc("/simple/demo-py/", servePythonIndex)
	mux.HandleFunc("/private/demo-py/", servePrivatePythonIndex)
	mux.HandleFunc("/files/{file}", servePythonFile(testOf(ts)))
	server := httptest.NewServer(withSlowDownloads(mux))
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.URL)

	offline, stop := testutil.Offline()
	ts.Defer(stop)
	for _, variable := range offline {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}

	pipConf := "[global]\nindex-url = " + server.URL + "/simple\n"
	ts.Setenv("PIP_CONFIG_FILE", ts.MkAbs("pip.conf"))
	ts.Check(os.WriteFile(ts.MkAbs("pip.conf"), []byte(pipConf), 0o600))
	npmrc := "registry=" + server.URL + "\naudit=false\nupdate-notifier=false\n"
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".npmrc"), []byte(npmrc), 0o600))
}

// npmVersions holds the flags with which each version of demo-server runs fakemcp.
var npmVersions = map[string]string{
	"1.0.0": "-tools echo,add",
	"1.1.0": "-exit 1",
	"2.0.0": "-tools echo,search",
	"2.1.0": "-exit 1",
}

func serveNPMVersions(w http.ResponseWriter, r *http.Request) {
	const manifest = `%[1]q:{"name":"demo-server","version":%[1]q,"bin":{"demo-server":"run"},` +
		`"dist":{"tarball":"http://%[2]s/tar/%[1]s"}}`
	var versions []string
	for version := range npmVersions {
		versions = append(versions, fmt.Sprintf(manifest, version, r.Host))
	}
	const listing = `{"name":"demo-server","dist-tags":{"latest":"2.0.0"},"versions":{%s}}`
	fmt.Fprintf(w, listing, strings.Join(versions, ","))
}

func serveNPMTarball(w http.ResponseWriter, r *http.Request) {
	version := r.PathValue("version")
	const manifest = `{"name":"demo-server","version":%q,"bin":{"demo-server":"run"}}`
	program := "#!/bin/sh\nexec fakemcp " + npmVersions[version] + "\n"
	zipped := gzip.NewWriter(w)
	defer zipped.Close()
	archive := tar.NewWriter(zipped)
	defer archive.Close()
	_ = archive.AddFS(fstest.MapFS{
		"package/package.json": {Data: fmt.Appendf(nil, manifest, version)},
		"package/run":          {Data: []byte(program), Mode: 0o755},
	})
}

const wheelSuffix = "-py3-none-any.whl"

func servePythonIndex(w http.ResponseWriter, _ *http.Request) {
	for _, version := range []string{"1.0", "1.9", "1.10", "3.0rc1"} {
		linkPythonFile(w, version+wheelSuffix, "")
	}
	linkPythonFile(w, "2.1"+wheelSuffix, `data-requires-python="&gt;=3.14"`)
	linkPythonFile(w, "9.0.tar.gz", `data-yanked=""`)
}

// servePrivatePythonIndex has another release of demo-py, and wants a password.
func servePrivatePythonIndex(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != "index-password" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	linkPythonFile(w, "7.0.tar.gz", "")
}

func linkPythonFile(w http.ResponseWriter, file, attribute string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<a href="/files/demo_py-%[1]s" %[2]s>demo_py-%[1]s</a>`, file, attribute)
}

func servePythonFile(t testing.TB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		file := strings.TrimPrefix(r.PathValue("file"), "demo_py-")
		version, isWheel := strings.CutSuffix(file, wheelSuffix)
		if !isWheel {
			t.Errorf("the source package %s was fetched, so its code could run", version)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(pythonWheel(version)))
	}
}

func pythonWheel(version string) []byte {
	tools := "echo,search"
	if version == "1.0" {
		tools = "echo,add"
	}
	const program = "import os\ndef main(): os.execlp('fakemcp', 'fakemcp', '-tools', %q)"
	const metadata = "Metadata-Version: 2.1\nName: demo-py\nVersion: %s\n"
	const format = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
	info := "demo_py-" + version + ".dist-info/"
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	_ = archive.AddFS(fstest.MapFS{
		"demo_py.py":              {Data: fmt.Appendf(nil, program, tools)},
		info + "METADATA":         {Data: fmt.Appendf(nil, metadata, version)},
		info + "WHEEL":            {Data: []byte(format)},
		info + "entry_points.txt": {Data: []byte("[console_scripts]\ndemo-py = demo_py:main\n")},
		info + "RECORD":           {},
	})
	_ = archive.Close()
	return wheel.Bytes()
}
