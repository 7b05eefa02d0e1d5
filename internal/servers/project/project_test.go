package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

func TestMergeKeepsWhatThePersonChanged(t *testing.T) {
	project := config.Server{Type: config.Stdio, Command: "x", Timeout: 60, AutoApprove: []string{"a", "b"}}
	current, wrote := merge(synced{}, config.Server{}, project)
	current.Disabled, current.Timeout, current.AutoApprove = true, 90, []string{"b", "mine"}

	project.Disabled, project.AutoApprove = true, []string{"a", "c"}
	current, wrote = merge(wrote, current, project)
	project.Disabled, project.Command = false, "y"
	current, _ = merge(wrote, current, project)

	if !current.Disabled || current.Timeout != 90 || current.Command != "y" || !slices.Equal(current.AutoApprove, []string{"mine", "c"}) {
		t.Errorf("got %+v", current)
	}
}

func TestMergeFollowsTheProjectsOwnSwitch(t *testing.T) {
	current, wrote := config.Server{}, synced{}
	for _, disabled := range []bool{false, true, false} {
		if current, wrote = merge(wrote, current, config.Server{Disabled: disabled}); current.Disabled != disabled {
			t.Errorf("the project said disabled=%v, and the live entry says %v", disabled, current.Disabled)
		}
	}
}

func TestPortable(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	p, err := Open(platform.Env{OS: "linux", Dir: root, Vars: []string{"HOME=" + t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{
		root: workspaceFolder, "--dir=" + root + "/a": "--dir=" + workspaceFolder + "/a", root + "/d:/data": workspaceFolder + "/d:/data",
		"src/a.js": "src/a.js", "/tmp": "/tmp", "https://example.com/usr/bin/x": "https://example.com/usr/bin/x",
		"file://" + outside: "refused", "-v" + outside: "refused", outside + "/a/b/c": "refused", "/no-such-top/x": "/no-such-top/x",
		root + "-other": "refused", outside + "/new.db": "refused", "--token=abc123": "refused", `-vC:\data:/data`: "refused",
	} {
		server, err := p.Portable(config.Server{Name: "s", Type: config.Stdio, Command: "x", Args: []string{arg}, Cwd: root})
		if (err != nil) != (want == "refused") || err == nil && (server.Args[0] != want || server.Cwd != "") {
			t.Errorf("%s: got %+v, %v", arg, server, err)
		}
	}
}

// The digests in a stored record must mean the same in every later release.
func TestAVersion1RecordStillOwnsItsEntry(t *testing.T) {
	state := t.TempDir()
	record := fmt.Sprintf(`{"version":1,"root":"/gone","accepted":{},"live":{"/live.json":{"a":{"launch":%q,"timeout":60}}}}`,
		digest(`{"type":"stdio","command":"x","args":["y"],"cwd":"/gone","env":{"A":"1","B":"&"}}`))
	if err := errors.Join(os.Mkdir(filepath.Join(state, "projects"), 0o700),
		os.WriteFile(filepath.Join(state, "projects", "p.json"), []byte(record), 0o600)); err != nil {
		t.Fatal(err)
	}
	records, err := ReadRecords(platform.Env{OS: "linux", Vars: []string{"CLINECTL_HOME=" + state}})
	doc, _ := config.Parse([]byte(`{"mcpServers":{"a":{"disabled":true,"transport":{"env":{"B":"\u0026","A":"1"},"cwd":"/gone",` +
		`"args":["y"],"command":"x","type":"stdio"}}}}`))
	if err != nil || records.Owner(platform.SettingsFile{Path: "/live.json"}, doc.Entries[0]) != "/gone" {
		t.Fatalf("the entry is not recognised: %v", err)
	}
	files := live.Files{{SettingsFile: platform.SettingsFile{Path: "/live.json"}, Doc: doc, Whole: doc}}
	if orphans := records.Orphans(platform.Env{}, files); len(orphans) != 1 {
		t.Errorf("got %d orphans", len(orphans))
	}
}
