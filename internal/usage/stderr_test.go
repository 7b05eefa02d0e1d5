package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clinectl/config"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/servers/live"
	"clinectl/internal/testutil"
	"clinectl/platform"
)

func TestStderrOfOneCommandGoesToTheServerThatWasCalled(t *testing.T) {
	env, err := platform.Current()
	if err != nil {
		t.Fatal(err)
	}
	logFile := filepath.Join(t.TempDir(), "hooks.jsonl")
	env.Vars = append(testutil.HomeEnv(t.TempDir()), "CLINE_HOOKS_LOG_PATH="+logFile)
	doc, err := config.Parse([]byte(`{"mcpServers": {"dev": {"command": "db"}, "prod": {"command": "db"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	started := time.Now()
	fmt.Fprintln(remembered.Of(env.StateDir(), doc.Entries[0].Server()).StderrWriter(), "no such table")
	const line = `{"ts":%d,"hookName":"tool_result","tool_result":{"name":"%s__query","error":%q,"durationMs":%d}}` + "\n"
	log := fmt.Appendf(nil, line, started.Add(-time.Hour).UnixMilli(), "dev", "", 5)
	log = fmt.Appendf(log, line, time.Now().UnixMilli(), "prod", "failed", time.Since(started).Milliseconds())
	log = fmt.Appendf(log, line, int64(999999999999999), "dev", "from the year 33658", 5)
	if err := os.WriteFile(logFile, log, 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(options LogOptions) string {
		options.Limit = 10
		found, err := ReadLog(t.Context(), env, live.Files{{Doc: doc, Whole: doc}}, options)
		if err != nil {
			t.Fatal(err)
		}
		var servers []string
		for _, stderr := range found.Stderr {
			servers = append(servers, stderr.Server)
		}
		return fmt.Sprint(len(found.Calls), " ", strings.Join(servers, ","))
	}
	for options, want := range map[LogOptions]string{
		{}:                          "2 prod",
		{Name: "prod"}:              "1 prod",
		{Name: "dev"}:               "1 ",
		{Name: "dev", Failed: true}: "0 ",
	} {
		if got := read(options); got != want {
			t.Errorf("%+v gives the calls and stderr %q, not %q", options, got, want)
		}
	}
}
