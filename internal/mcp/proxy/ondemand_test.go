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
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// lateServer is a server that is started on demand, and has been seen once.
func lateServer(t *testing.T, flags ...string) (env platform.Env, spec wrap.Spec, starts func() int) {
	t.Parallel()
	env = testEnv(t)
	record := filepath.Join(t.TempDir(), "starts")
	flags = append([]string{"-tools", "echo", "-record", record, "-need-env", "ALLOWED"}, flags...)
	spec = wrap.Spec{Server: helper(t, "fake", flags...), Options: wrap.Options{OnDemand: true}}
	env.Vars = append(env.Vars, "ALLOWED=1")
	starts = func() int { return countLines(record) }
	listed(t, env, spec, `["echo"]`).hangUp()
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
	conditions := remembered.ConditionsNow(t.Context(), env, spec)
	answers, _ := place.Recall(conditions)
	answers.SetList(methodListTools, []byte(`[{"name":"old","inputSchema":{"type":"object"}}]`))
	place.Record(conditions, answers)
	c := listed(t, env, spec, `["old"]`)
	if starts() != 1 {
		t.Fatal("a list started the server")
	}
	c.callTool(2, "echo")
	if heard := c.hear().Raw + c.hear().Raw; !strings.Contains(heard, "tools/list_changed") || !strings.Contains(heard, `"content"`) {
		t.Fatalf("heard %s", heard)
	}
	listed(t, env, spec, `["echo"]`)
	if starts() != 2 {
		t.Errorf("%d starts", starts())
	}
}

func TestAChangedEntryOrADamagedRecordStartsTheServer(t *testing.T) {
	env, spec, starts := lateServer(t)
	records, _ := filepath.Glob(filepath.Join(env.StateDir(), "remembered", "*.json"))
	must(t, os.WriteFile(records[0], []byte(`{"version":1,"lists":{"tools/list":[{"na`), 0o600))
	listed(t, env, spec, `["echo"]`)
	spec.Server.Args[1] = "add"
	listed(t, env, spec, `["add"]`)
	if starts() != 3 {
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
	listed(t, env, spec, `["echo"]`)
	if starts() != 1 {
		t.Errorf("%d starts", starts())
	}
}

// An editor asks for every list that the server's capabilities allow, each time that a window opens.
func TestAnEditorsListsDoNotStartTheServer(t *testing.T) {
	const greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"resources":{},"prompts":{}}}`
	env, spec, starts := lateServer(t, "-greeting", greeting, "-refuse", "resources/templates/list")
	c := listed(t, env, spec, `["echo"]`)
	c.ask(2, "resources/list", "{}")
	if c.expect("id", "2").Get("result.resources.#").Int() == 0 {
		t.Error("the resources were not remembered")
	}
	c.ask(3, "resources/templates/list", "{}")
	c.expect("result.resourceTemplates", "[]")
	c.ask(4, "prompts/list", "{}")
	c.expect("result.prompts", "[]")
	if starts() != 1 {
		t.Errorf("%d starts", starts())
	}
}

func TestAListFromAnotherFolderOrSecretIsNotServed(t *testing.T) {
	t.Parallel()
	env := testEnv(t)
	record := filepath.Join(t.TempDir(), "starts")
	server := helper(t, "fake", "-tools", "${secret:tool}", "-record", record)
	spec := wrap.Spec{Server: server, Options: wrap.Options{OnDemand: true}}
	task := func(tool string, wantStarts int) {
		t.Helper()
		_, err := secrets.Store{Env: env}.Set(t.Context(), "tool", tool)
		must(t, err)
		listed(t, env, spec, `["`+tool+`"]`).hangUp()
		if starts := countLines(record); starts != wantStarts {
			t.Fatalf("%d starts, want %d", starts, wantStarts)
		}
	}
	task("first-secret", 1)
	task("first-secret", 1)
	task("second-secret", 2)
	env.Dir = t.TempDir()
	task("second-secret", 3)
	task("second-secret", 3)

	records, _ := filepath.Glob(filepath.Join(env.StateDir(), "remembered", "*.json"))
	data, err := os.ReadFile(records[0])
	must(t, err)
	if bytes.Contains(data, []byte("-secret")) {
		t.Errorf("a secret is remembered in %s", data)
	}
}

func TestAnEmptyListIsNotServed(t *testing.T) {
	t.Parallel()
	env := testEnv(t)
	record := filepath.Join(t.TempDir(), "starts")
	server := helper(t, "fake", "-tools-json", `{"tools":[]}`, "-record", record)
	for range 2 {
		listed(t, env, wrap.Spec{Server: server, Options: wrap.Options{OnDemand: true}}, "[]").hangUp()
	}
	if starts := countLines(record); starts != 2 {
		t.Errorf("%d starts", starts)
	}
}

func countLines(path string) int {
	data, _ := os.ReadFile(path)
	return bytes.Count(data, []byte("\n"))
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
