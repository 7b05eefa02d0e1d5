package project

import (
	"testing"

	"clinectl/config"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

func TestPortable(t *testing.T) {
	root := t.TempDir()
	outside := t.TempDir()
	p, err := Open(platform.Env{OS: "linux", Dir: root, Vars: []string{"HOME=" + t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{
		root: repo.RootVariable, "--dir=" + root + "/a": "--dir=" + repo.RootVariable + "/a",
		root + "/d:/data": repo.RootVariable + "/d:/data",
		"src/a.js":        "src/a.js", "/tmp": "/tmp", "https://example.com/usr/bin/x": "https://example.com/usr/bin/x",
		"file://" + outside: "refused", "-v" + outside: "refused", outside + "/a/b/c": "refused", "/no-such-top/x": "/no-such-top/x",
		root + "-other": "refused", outside + "/new.db": "refused", "--token=abc123": "refused", `-vC:\data:/data`: "refused",
	} {
		server, err := p.Portable(config.Server{Name: "s", Type: config.Stdio, Command: "x", Args: []string{arg}, Cwd: root})
		if (err != nil) != (want == "refused") || err == nil && (server.Args[0] != want || server.Cwd != "") {
			t.Errorf("%s: got %+v, %v", arg, server, err)
		}
	}
}
