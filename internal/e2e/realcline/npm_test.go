//go:build unix

package realcline

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/internal/testutil"
)

// TestNPMProject needs a project that has installed the npm tarballs, as .ci/run makes one. It
// deletes that install.
func TestNPMProject(t *testing.T) {
	project := os.Getenv("CLINECTL_NPM_PROJECT")
	if project == "" {
		t.Skip("the packages stage of .ci/run builds what this test needs")
	}
	home := t.TempDir()
	run := func(words ...string) {
		c := exec.CommandContext(t.Context(), words[0], words[1:]...)
		c.Dir = project
		c.Env = testutil.HomeEnv(home)
		if output, err := c.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c, err, output)
		}
	}
	const installed = "node_modules/.bin/clinectl"
	run(installed, "init", "--yes")
	workflow := string(testutil.ReadFile(t, filepath.Join(project, ".github/workflows/clinectl.yml")))
	run("sh", "-c", workflow[strings.LastIndex(workflow, "run: ")+len("run: "):])
	run(installed, "mcp", "add", "demo", "--", testutil.Bin(t, "mcp-server-everything"))
	run(installed, "mcp", "wrap", "demo", "--on-demand")

	run("rm", "-r", "node_modules")
	call := testutil.Call{Tool: "demo__echo", Input: `{"message":"without npm"}`}
	got := testutil.NewAgent(t, home).MustRun(t, testutil.Task{Dir: home, Calls: []testutil.Call{call}})
	if !strings.Contains(got.Results[0], "Echo:") {
		t.Errorf("the call gave %q", got.Results)
	}
}
