package cmd

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// TestMainJob adds a first server with a real binary: the one that CLINECTL_INSTALLED names, or else this checkout's.
func TestMainJob(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("npx needs cmd /c on Windows")
	}
	t.Parallel()
	binary := os.Getenv("CLINECTL_INSTALLED")
	if binary == "" {
		binary = testutil.Clinectl(t)
	}
	home := t.TempDir()
	testutil.LinkModules(t, home)

	add := exec.CommandContext(t.Context(), binary, "mcp", "add", "memory", "--", "npx", "-y", "@modelcontextprotocol/server-memory@2026.8.31")
	add.Dir, add.Env = home, append(testutil.HomeEnv(home), "npm_config_offline=true")
	if out, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", add, err, out)
	}

	listed := testutil.Cline(t, home, home, "config", "mcp", "--json")
	if names := gjson.GetBytes(listed, "#.name").Raw; names != `["memory"]` {
		t.Errorf("Cline lists %s, want the memory server alone:\n%s", names, listed)
	}
}
