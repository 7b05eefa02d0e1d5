package realcline

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/internal/testutil"
)

// TestMainJob adds a first server with a real binary, and has the real Cline call its tools.
func TestMainJob(t *testing.T) {
	t.Parallel()
	home := testutil.DirWithModules(t)
	binary := testutil.Clinectl(t)

	add := exec.CommandContext(t.Context(), binary, "mcp", "add", "memory", "--", "npx", "-y",
		"@modelcontextprotocol/server-memory@2026.8.31")
	add.Dir = home
	add.Env = append(testutil.HomeEnv(home), "npm_config_offline=true")
	if out, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", add, err, out)
	}

	const entity = `{"entities":[{"name":"Ada","entityType":"person",` +
		`"observations":["wrote the first program"]}]}`
	memoryFile := "MEMORY_FILE_PATH=" + filepath.Join(home, "memory.jsonl")
	agent := testutil.NewAgent(t, home, "npm_config_offline=true", memoryFile)
	task := agent.MustRun(t, testutil.Task{Dir: home, Calls: []testutil.Call{
		{Tool: "memory__create_entities", Input: entity},
		{Tool: "memory__read_graph"},
	}})
	if !strings.Contains(task.Results[1], "wrote the first program") {
		t.Errorf("the model was offered %q, and its calls returned %q", task.Offered, task.Results)
	}
}
