package servers

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"clinectl/config"
	"clinectl/platform"
)

func TestRecordFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"src/index.ts": {}, "notes.py": {}, "package.json": {}, "bin/server": {}}); err != nil {
		t.Fatal(err)
	}
	env := platform.Env{OS: runtime.GOOS, Dir: dir}
	for line, recordsFolder := range map[string]bool{
		"npx tsx src/index.ts": true, "x --config=notes.py": true, "x .": true, "x src": true, "fastmcp run notes.py:app": true,
		"python -m notes": true, "npm start --silent": true,
		"npx -y @example/src": false, "x docs": false, "python -m other": false, "uv run thing": false, "./bin/server": false,
	} {
		words := strings.Fields(line)
		server := config.Server{Type: config.Stdio, Command: words[0], Args: words[1:]}
		if err := RecordFolder(env, &server); err != nil || (server.Cwd == dir) != recordsFolder {
			t.Errorf("%s: got cwd %q, %v", line, server.Cwd, err)
		}
		if line == "./bin/server" && server.Command != filepath.Join(dir, "bin", "server") {
			t.Errorf("the command stayed %s", server.Command)
		}
	}
	if err := RecordFolder(env, &config.Server{Type: config.Stdio, Command: "x", Cwd: "missing"}); err == nil {
		t.Error("a missing folder was accepted")
	}
}
