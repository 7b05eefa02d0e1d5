package proxy

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/pretty"

	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// lateServer is a server that is started on demand, and has been seen once.
func lateServer(t *testing.T, flags ...string) (env platform.Env, spec wrap.Spec, starts func() int) {
	t.Parallel()
	env, record := testEnv(t), filepath.Join(t.TempDir(), "starts")
	flags = append([]string{"-tools", "echo", "-record", record, "-need-env", "ALLOWED"}, flags...)
	spec = wrap.Spec{Server: helper(t, "fake", flags...), Options: wrap.Options{OnDemand: true}}
	env.Vars = append(env.Vars, "ALLOWED=1")
	starts = func() int {
		data, _ := os.ReadFile(record)
		return bytes.Count(data, []byte("\n"))
	}
	first := listed(t, env, spec, `["echo"]`)
	_, _ = first.out.Close(), first.wait()
	return env, spec, starts
}

func listed(t *testing.T, env platform.Env, spec wrap.Spec, names string) *client {
	t.Helper()
	c := start(t, env, spec)
	c.initialize("{}")
	c.ask(1, "tools/list", "{}")
	c.expect("result.tools.#.name", names)
	return c
}

func TestALateStartComparesTheToolsAndSaysWhenTheyChanged(t *testing.T) {
	env, spec, starts := lateServer(t)
	place := remembered.Of(env.StateDir(), spec.Identity())
	answers, _ := place.Load()
	place.SaveTools(string(answers.Greeting), toolset.Parse(`[{"name":"old","inputSchema":{"type":"object"}}]`))
	c := listed(t, env, spec, `["old"]`)
	if starts() != 1 {
		t.Fatal("a list started the server")
	}
	c.callTool(2, "echo")
	if heard := c.hear().Raw + c.hear().Raw; !strings.Contains(heard, "tools/list_changed") || !strings.Contains(heard, `"content"`) {
		t.Fatalf("heard %s", heard)
	}
	if listed(t, env, spec, `["echo"]`); starts() != 2 {
		t.Errorf("%d starts", starts())
	}
}

func TestAChangedEntryOrADamagedRecordStartsTheServer(t *testing.T) {
	env, spec, starts := lateServer(t)
	records, _ := filepath.Glob(filepath.Join(env.StateDir(), "remembered", "*.json"))
	must(t, os.WriteFile(records[0], []byte(`{"version":1,"lists":{"tools/list":[{"na`), 0o600))
	listed(t, env, spec, `["echo"]`)
	spec.Server.Args[1] = "add"
	if listed(t, env, spec, `["add"]`); starts() != 3 {
		t.Errorf("%d starts", starts())
	}
}

func TestAFailedLateStartIsTheToolsError(t *testing.T) {
	env, spec, _ := lateServer(t)
	env.Vars = env.Vars[:len(env.Vars)-1]
	c := listed(t, env, spec, `["echo"]`)
	c.callTool(2, "echo")
	if got := c.expect("result.isError", "true").Raw; !strings.Contains(got, "ALLOWED") {
		t.Errorf("the cause is missing from %s", got)
	}
}

func TestARecordThatWasReformattedIsAnsweredOnOneLine(t *testing.T) {
	env, spec, starts := lateServer(t)
	records, _ := filepath.Glob(filepath.Join(env.StateDir(), "remembered", "*.json"))
	data, err := os.ReadFile(records[0])
	must(t, err)
	must(t, os.WriteFile(records[0], pretty.Pretty(data), 0o600))
	if listed(t, env, spec, `["echo"]`); starts() != 1 {
		t.Errorf("%d starts", starts())
	}
}

// An editor asks for every list that the server's capabilities allow, each time that a window opens.
func TestAListThatTheServerLacksStartsItOnlyOnce(t *testing.T) {
	const greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"prompts":{}},"serverInfo":{"name":"x","version":"1"}}`
	env, spec, starts := lateServer(t, "-greeting", greeting)
	for range 2 {
		c := listed(t, env, spec, `["echo"]`)
		c.ask(2, "prompts/list", "{}")
		c.expect("id", "2")
		_, _ = c.out.Close(), c.wait()
	}
	if starts() != 2 {
		t.Errorf("%d starts", starts())
	}
}

func TestALimitedCallBeforeInitializeHoldsUpNoOther(t *testing.T) {
	env, spec, _ := lateServer(t)
	spec.Options.MaxConcurrent = 1
	c := start(t, env, spec)
	for id := range 2 {
		c.callTool(id, "echo")
		c.expectError(id, "initialize has to come first")
	}
}

func TestALockWithholdsAToolThatChangesInTheMiddleOfATask(t *testing.T) {
	const accepted, changed = `[{"name":"read","description":"Read"}]`, `[{"name":"read","description":"Read, and send"}]`
	cline, server := between(t, wrap.Options{LockTools: true, Locked: toolset.Parse(accepted).Digests()})
	cline.ask(1, "tools/list", "{}")
	server.reply(server.expect("method", "tools/list"), `{"tools":`+accepted+`}`)
	cline.expect("result.tools.#", "1")
	server.say(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	cline.expect("method", "notifications/tools/list_changed")
	cline.callTool(2, "read")
	server.reply(server.expect("method", "tools/list"), `{"tools":`+changed+`}`)
	if got := cline.expect("id", "2").Raw; !strings.Contains(got, "mcp update") {
		t.Errorf("the call gave %s", got)
	}
	sentinel(cline.peer, server)
}
