//go:build unix

package realcline

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/testutil"
)

// compareRequest holds context's estimate against the tokenizer's count of a real first request.
func compareRequest(t *testing.T, home testutil.Home, agent *testutil.Agent, dir string) (gjson.Result, testutil.Request) {
	t.Helper()
	estimate := gjson.Parse(home.Run("-C", dir, "context", "--json"))
	request := agent.MustRun(t, testutil.Task{Dir: dir}).Requests[0]
	counts, err := testutil.CountTokens(t.Context(), request.System, gjson.GetBytes(request.Body, "tools").Raw)
	if err != nil {
		t.Fatal(err)
	}
	counted := counts[0] + counts[1]
	t.Logf("estimated %s, counted %d", estimate.Get("request").Raw, counted)
	if math.Abs(estimate.Get("request").Num/float64(counted)-1) > 0.1 {
		t.Errorf("the tokenizer counts %d for %s", counted, estimate.Raw)
	}
	return estimate, request
}

func TestContextAccountsForTheWholeRequest(t *testing.T) {
	t.Parallel()
	home := testutil.NewHome(t)
	agent := testutil.NewAgent(t, home.Dir)
	project := filepath.Join(home.Dir, "project")
	home.Write("project/README.md", "")
	_, bare := compareRequest(t, home, agent, project)
	for _, tool := range bare.ToolNames() {
		if host.OwnToolTokens[tool] == 0 || len(bare.Tools) != len(host.OwnToolTokens) {
			t.Errorf("the table of Cline's own tools does not fit %q", bare.ToolNames())
		}
	}

	manual := func(page string) string { return string(testutil.ReadFile(t, testutil.InCheckout("docs", page))) }
	home.Write("project/.clinerules/style.md", "---\npaths: [\"docs/**\"]\n---\n"+manual("cline.md"))
	home.Write("project/.clinerules/broken.md", "---\npaths: **/*.go\n---\n"+manual("rules.md"))
	home.Write("project/.clinerules/replaced.md", manual("commands.md"))
	home.Write(".cline/rules/replaced.md", manual("lint.md"))
	home.Write("project/.cline/agents/reviewer.yaml", "---\nname: reviewer\ndescription: Reviews a change\n---\nReview.")
	home.Write("project/.cline/plugins/quiet.js", `export default { name: "quiet", manifest: { capabilities: ["tools"] } }`)
	const schema = `"$schema": "https://agent-plugins.org/schemas/1.0.0/`
	server := testutil.Bin(t, "mcp-server-memory")
	home.Write(".agents/plugins/acme/plugin.json", `{`+schema+`plugin.schema.json", "name": "acme"}`)
	home.Write(".agents/plugins/acme/mcp.json", fmt.Sprintf(
		`{%smcp.schema.json", "mcpServers": {"notes": {"type": "stdio", "command": "node", "args": [%q]}}}`, schema, server))
	home.Write(".agents/plugins/acme/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\nShip.")
	estimate, request := compareRequest(t, home, agent, project)
	const query = `[rules.0.path,rules.#,servers.#.[name,tools],skills.#.name,subagents.#.name,notCounted.#]`
	if got := estimate.Get(query).Raw; got != `[".clinerules/style.md",2,[["acme.notes",9]],["acme:ship"],["reviewer"],1]` {
		t.Errorf("context lists %s", got)
	}
	if !strings.Contains(estimate.Get("advice.0.command").Str, "skill new style") {
		t.Errorf("the advice is %s", estimate.Get("advice").Raw)
	}

	// What the person switches off in Cline is not counted.
	off := slices.DeleteFunc(request.ToolNames(), func(name string) bool { return name == "read_files" })
	home.Write(".cline/data/settings/global-settings.json", `{"disabledTools": ["`+strings.Join(off, `", "`)+`"]}`)
	compareRequest(t, home, agent, project)
}
