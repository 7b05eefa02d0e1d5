package realcline

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// The CLI on Windows hands a command to cmd.exe with nothing quoted. The real one must agree with
// each verdict on that.
func TestMainJobWithSpacesInPaths(t *testing.T) {
	t.Parallel()
	testutil.NPM(t) // so that -short skips at once
	home := testutil.NewHome(t)
	home.Write("my servers/fakemcp.exe", string(testutil.ReadFile(t, testutil.Require(t, "fakemcp"))))
	home.Write("my project/.git/HEAD", "")
	server := filepath.Join(home.Dir, "my servers", "fakemcp.exe")
	project := filepath.Join(home.Dir, "my project")

	command := strings.ReplaceAll(server, `\`, `\\`)
	home.Write(testutil.SettingsFile, `{"mcpServers":{"plain":{"command":"`+command+`","timeout":60}}}`)
	report, err := home.Command("mcp", "verify", "plain", "--json").Output()
	got := gjson.GetBytes(report, "servers.0.hosts.[cli,extension]").Raw
	if err == nil || got != "[false,true]" {
		t.Errorf("the verdicts are %s (%v):\n%s", got, err, report)
	}
	home.Run("mcp", "add", "wrapped", "--", server, "a b&c")
	home.Run("-C", project, "mcp", "add", "scoped", "--project", "--yes", "--", "fakemcp", "a b&c")

	agent := testutil.NewAgent(t, home.Dir)
	task := agent.MustRun(t, testutil.Task{Dir: project, Calls: []testutil.Call{
		{Tool: "wrapped__inspect"}, {Tool: "scoped__inspect"},
	}})
	if slices.Contains(task.Offered, "plain__inspect") {
		t.Error("Cline started a server that verify says it cannot")
	}
	for _, result := range task.Results {
		text := gjson.Get(result, "content.0.text").Str
		if !strings.HasPrefix(text, "cwd="+project+"\n"+`args=["a b&c"]`) {
			t.Errorf("the model was offered %q, and a call returned %.300s", task.Offered, result)
		}
	}
}
