package route

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil"
	"clinectl/internal/testutil/fakemcp"
	"clinectl/platform"
)

func TestALateServerIsOfferedFromMemoryAndOneThatFailedIsNot(t *testing.T) {
	t.Parallel()
	url, stop, err := fakemcp.Start("http", "-hang")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	home := t.TempDir()
	env := platform.Env{Vars: testutil.HomeEnv(home)}
	entries := []config.Server{{Name: "late", Type: config.StreamableHTTP, URL: url}}
	for i := range 10 {
		entries = append(entries, config.Server{Name: fmt.Sprint("gone", i), Type: config.Stdio, Command: filepath.Join(home, "gone")})
	}
	task := &task{env: env, within: 2 * time.Second, targets: map[string]target{}}
	lastTime := toolset.Parse(`[{"name":"old","inputSchema":{}}]`)
	for _, entry := range entries {
		remembered.Of(env.StateDir(), entry).SaveTools(`{"protocolVersion":"2025-11-25"}`, lastTime)
		s := newServer(env, home, definition{spec: wrap.Spec{Server: entry}}, proxy.Client{Hello: cliHello, Stderr: io.Discard})
		t.Cleanup(s.proxy.Close)
		task.servers = append(task.servers, s)
	}
	list, err := task.list(t.Context(), gjson.Result{})
	if got := gjson.Get(list, "tools.#.name").Raw; err != nil || got != `["late__old"]` {
		t.Errorf("the task gets %s, %v", got, err)
	}
}
