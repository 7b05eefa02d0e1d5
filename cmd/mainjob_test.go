package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"clinectl/internal/testutil"
)

// TestMainJob adds a first server with a real binary, and has the real Cline call its tools.
// The binary is the one that CLINECTL_INSTALLED names, or else this checkout's.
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

	const entity = `{"entities":[{"name":"Ada","entityType":"person","observations":["wrote the first program"]}]}`
	agent := testutil.NewAgent(t, home, "npm_config_offline=true", "MEMORY_FILE_PATH="+filepath.Join(home, "memory.jsonl"))
	task := agent.MustRun(t, testutil.Task{Dir: home, Calls: []testutil.Call{
		{Tool: "memory__create_entities", Input: entity},
		{Tool: "memory__read_graph"},
	}})
	if !strings.Contains(task.Results[1], "wrote the first program") {
		t.Errorf("the model was offered %q, and its calls returned %q", task.Offered, task.Results)
	}
}
