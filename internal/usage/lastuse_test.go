package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"clinectl/internal/testutil"
	"clinectl/platform"
)

func TestLastUseCountsOnlyCallsThatReachedAServerFromThisProject(t *testing.T) {
	env, err := platform.Current()
	if err != nil {
		t.Fatal(err)
	}
	env.Dir = t.TempDir()
	logFile := filepath.Join(t.TempDir(), "hooks.jsonl")
	env.Vars = append(testutil.HomeEnv(t.TempDir()), "CLINE_HOOKS_LOG_PATH="+logFile)
	cases := []struct {
		server, project, time, failure string
		isUsed                         bool
	}{
		{"here", env.Dir, `"2020-01-02T10:00:00Z"`, "", true},
		{"failing", env.Dir, `"2020-01-02T10:00:00Z"`, "permission denied", true},
		{"elsewhere", t.TempDir(), `"2020-01-02T10:00:00Z"`, "", false},
		{"denied", env.Dir, `"2020-01-02T10:00:00Z"`, `Tool "denied__x" was denied by user`, false},
		{"hidden", env.Dir, `"2020-01-02T10:00:00Z"`, "Unknown tool: hidden__x", false},
		{"future", env.Dir, "999999999999999", "", false},
	}
	m := newMeasurement(env)
	var log []byte
	for _, c := range cases {
		const line = `{"ts":%s,"hookName":"tool_result","workspaceRoots":[%q],"tool_result":{"name":"%s__x","error":%q}}`
		log = fmt.Appendf(log, line+"\n", c.time, c.project, c.server, c.failure)
		m.Servers = append(m.Servers, Server{Name: c.server})
	}
	if err := os.WriteFile(logFile, log, 0o600); err != nil {
		t.Fatal(err)
	}
	m.addLastUse(t.Context())
	for i, c := range cases {
		if m.Servers[i].LastUsed.IsZero() == c.isUsed {
			t.Errorf("%s was last used at %v", c.server, m.Servers[i].LastUsed)
		}
	}
}
