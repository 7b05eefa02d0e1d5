package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

func TestPortableTakesEachSpellingOfAWindowsPath(t *testing.T) {
	root := filepath.Join(t.TempDir(), "My Proj")
	if err := os.MkdirAll(filepath.Join(root, "tools", "db"), 0o700); err != nil {
		t.Fatal(err)
	}
	p, err := Open(platform.Env{OS: "windows", Dir: root, Vars: []string{"USERPROFILE=" + t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{
		`tools\db`: "tools/db", `--dir=C:\users\x`: "refused", `file://C:\x`: "refused",
		filepath.ToSlash(root) + "/a.js": repo.RootVariable + "/a.js", strings.ToLower(root) + `\a.js`: repo.RootVariable + "/a.js",
	} {
		server, err := p.Portable(config.Server{Name: "s", Type: config.Stdio, Command: "node.exe", Args: []string{arg}})
		if (err != nil) != (want == "refused") || err == nil && (server.Args[0] != want || server.Command != "node") {
			t.Errorf("%s: got %+v, %v", arg, server, err)
		}
	}
}
