package proxy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil/seeded"
	"clinectl/platform"
)

// wordyTool returns a definition that is long enough for an index to be the shorter form.
func wordyTool(name, moreFields string) string {
	description := quote("Does " + name + ". " + strings.Repeat("It does it well. ", 40))
	schema := `{"type":"object","properties":{"a":{"type":"string","description":"The secret rule"}}}`
	return fmt.Sprintf(`{"name":%q,"description":%s,"inputSchema":%s%s}`, name, description, schema, moreFields)
}

const readOnlyFields = `,"annotations":{"readOnlyHint":true}`

// listThrough has the server list tools, and returns what Cline gets.
func listThrough(cline *client, server *peer, tools ...string) toolset.List {
	cline.t.Helper()
	cline.ask(1, methodListTools, "{}")
	server.reply(server.expect("method", methodListTools), `{"tools":`+list(tools)+"}")
	return toolset.Parse(cline.expect("id", "1").Get("result.tools").Raw)
}

func callWith(cline *client, tool, input string) {
	cline.t.Helper()
	cline.ask(2, methodCallTool, `{"name":`+quote(tool)+`,"arguments":`+input+"}")
}

// expectRefusal hears a tool's error with this text, and shows that the server heard nothing.
func expectRefusal(cline *client, server *peer, text string) {
	cline.t.Helper()
	if got := cline.expect("result.isError", "true"); !strings.Contains(got.Get("result.content.0.text").Str, text) {
		cline.t.Fatalf("want a refusal with %q, got %s", text, got.Raw)
	}
	sentinel(cline.peer, server)
}

func drawArguments(t *rapid.T, depth int) string {
	keys := rapid.SampledFrom([]string{"a", "name", "arguments", "dryRun", "", "a.b", "é\n"})
	values := []string{"19.99", "null", "9007199254740993", "1e400", `"{\"a\": 1}"`, `" two  words "`, "[]", "true"}
	var fields []string
	for _, key := range rapid.SliceOfNDistinct(keys, 0, 3, rapid.ID).Draw(t, "keys") {
		value := rapid.SampledFrom(values).Draw(t, "value")
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			value = drawArguments(t, depth-1)
		}
		fields = append(fields, quote(key)+":"+value)
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func drawInputSchema(t *rapid.T) string {
	property := rapid.SampledFrom([]string{
		`{"type":"number","multipleOf":0.01}`, `{"type":"string","nullable":true}`, `{"type":"int"}`,
		`{"$ref":"#"}`, `{"$ref":"#/properties/a"}`, `{"$ref":"#/nowhere"}`, `{"type":"array"}`, "false",
		`{"anyOf":[{"$ref":"#/properties/a"},{"$ref":"#/properties/name"}]}`, `{"pattern":"(?<=a)"}`, "7",
	})
	rest := rapid.SampledFrom([]string{
		"", `,"required":["a","gone"]`, `,"additionalProperties":false`, `,"allOf":[{"$ref":"#"}]`,
		`,"oneOf":[{"required":["a"]},true]`, `,"anyOf":3,"required":true`,
	})
	return fmt.Sprintf(`{"type":"object","properties":{"a":%s,"name":%s}%s}`,
		property.Draw(t, "a"), property.Draw(t, "name"), rest.Draw(t, "rest"))
}

// drawIndexInput returns an input for call_tool, and whether all of it can be passed on.
func drawIndexInput(t *rapid.T, arguments string) (input string, isRight bool) {
	right := []string{`"arguments":` + arguments, `"arguments":` + quote("\n "+arguments)}
	wrong := []string{
		`"args":` + arguments, `"arguments":` + arguments + `,"dryRun":true`,
		`"arguments":[` + arguments + "]", `"arguments":` + quote(arguments+"}"), `"arguments":7`,
	}
	rest := rapid.SampledFrom(slices.Concat(right, wrong, right, right)).Draw(t, "input")
	return `{"name":"t",` + rest + "}", slices.Contains(right, rest)
}

func TestTheServerGetsWhatTheModelSentOrTheModelIsToldWhyNot(t *testing.T) {
	for _, form := range wrap.Forms() {
		t.Run(form, func(t *testing.T) {
			cline, server := between(t, wrap.Options{Tools: wrap.Form(form)})
			seeded.Check(t, func(t *rapid.T) {
				tool := `{"name":"t","inputSchema":` + drawInputSchema(t) + "}"
				offered := listThrough(cline, server, tool, wordyTool("other", ""))
				if !isJSON(offered.JSON()) {
					t.Fatalf("%s is listed as %s", tool, offered.JSON())
				}
				arguments := drawArguments(t, 2)
				if _, hasOwnName := offered.Find("t"); hasOwnName {
					callWith(cline, "t", arguments)
				} else {
					input, isRight := drawIndexInput(t, arguments)
					callWith(cline, toolset.Call, input)
					if !isRight {
						expectRefusal(cline, server, toolset.CallForm)
						return
					}
				}
				request := server.expect("params.name", "t", "params.arguments", arguments)
				server.reply(request, `{"content":[]}`)
				cline.expect("result", `{"content":[]}`)
			})
		})
	}
}

func TestARefusalComesWithTheWholeDefinition(t *testing.T) {
	replies := map[string]bool{
		`"error":{"code":-32602,"message":"no good"}`:                                  true,
		`"error":{"code":-32603,"message":"no good"}`:                                  true,
		`"result":{"isError":true,"content":[{"type":"text","text":"no good"}]}`:       true,
		`"result":{"content":[{"type":"text","text":"{\"status\":400} no good"}]}`:     true,
		`"result":{"isError":true,"content":[{"text":"no good: connection refused"}]}`: false,
		`"result":{"content":[{"type":"text","text":"no good reason to fail"}]}`:       false,
	}
	for _, form := range wrap.Forms() {
		t.Run(form, func(t *testing.T) {
			cline, server := between(t, wrap.Options{Tools: wrap.Form(form)})
			listThrough(cline, server, wordyTool("t", ""))
			isShortened := form == string(wrap.Brief) || form == string(wrap.Index)
			for reply, isRefusal := range replies {
				if form == string(wrap.Index) {
					callWith(cline, toolset.Call, `{"name":"t","arguments":{"a":1}}`)
				} else {
					callWith(cline, "t", `{"a":1}`)
				}
				server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw + "," + reply + "}")
				got := cline.hear().Raw
				hasDefinition := strings.Contains(got, "The secret rule")
				if !strings.Contains(got, "no good") || hasDefinition != (isRefusal && isShortened) {
					t.Errorf("%s came as %.300s", reply, got)
				}
			}
		})
	}
}

func TestReadOnlyOffersAndRunsOnlyWhatTheServerMarks(t *testing.T) {
	cline, server := between(t, wrap.Options{Team: &wrap.Options{ReadOnly: true}})
	offered := listThrough(cline, server, wordyTool("read", readOnlyFields), wordyTool("write", ""))
	if !slices.Equal(offered.Names(), []string{"read"}) {
		t.Errorf("offered %v", offered.Names())
	}
	callWith(cline, "write", "{}")
	expectRefusal(cline, server, "read-only")
	callWith(cline, "unlisted", "{}")
	cline.expectError(2, "not allowed")
	callWith(cline, "read", "{}")
	server.expect("params.name", "read")
}

// indexIn runs an index on a machine where the test can set Cline's rules.
func indexIn(t *testing.T) (env platform.Env, cline *client, server *peer) {
	t.Parallel()
	env = testEnv(t)
	env.Dir = t.TempDir()
	cline, conn := connect(t, env, wrap.Options{Tools: wrap.Index})
	return env, cline, newPeer(t, conn, conn)
}

func writeUnder(t *testing.T, dir, name, text string) {
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestAnIndexHidesWhatClineWould(t *testing.T) {
	env, cline, server := indexIn(t)
	writeUnder(t, env.ClineDataDir(), "settings/global-settings.json", `{"disabledTools":["s__off"]}`)
	forApp := wordyTool("widget", `,"_meta":{"ui":{"visibility":["app"]}}`)
	offered := listThrough(cline, server, wordyTool("on", ""), wordyTool("off", ""), forApp)
	if len(offered) != 2 || !strings.HasSuffix(offered[0].Description(), "Tools: on") {
		t.Errorf("offered %s", offered.JSON())
	}
	for _, input := range []string{`{"name":"off"}`, `{"name":"widget"}`} {
		for _, tool := range []string{toolset.Describe, toolset.Call} {
			callWith(cline, tool, input)
			expectRefusal(cline, server, "The tools are: on")
		}
	}
}

func TestAHookSeesEveryToolThatIsNotReadOnly(t *testing.T) {
	env, cline, server := indexIn(t)
	tools := []string{wordyTool("read", readOnlyFields), wordyTool("write", "")}
	if offered := listThrough(cline, server, tools...); len(offered) != 2 {
		t.Errorf("without a hook: %v", offered.Names())
	}

	// Only Cline's record of the task names its project, and that is written after the list.
	project := t.TempDir()
	writeUnder(t, project, ".cline/hooks/PreToolUse.sh", "")
	writeUnder(t, env.SessionsDir(), "1/1.json", `{"workspace_root":`+config.Raw(project)+"}")
	callWith(cline, toolset.Call, `{"name":"write"}`)
	cline.expect("method", "notifications/tools/list_changed")
	expectRefusal(cline, server, "under its own name")

	offered := listThrough(cline, server, tools...)
	if !slices.Equal(offered.Names(), []string{"write", toolset.Describe, toolset.Call}) {
		t.Errorf("with a hook: %v", offered.Names())
	}
	callWith(cline, toolset.Call, `{"name":"read"}`)
	server.expect("params.name", "read")
}

func TestADefinitionThatClineWouldCutStaysInTheList(t *testing.T) {
	_, cline, server := indexIn(t)
	description := strings.Repeat(`A "quoted" word. `, 400)
	long := `{"name":"long","description":` + quote(description) + `,"inputSchema":{"type":"object"}}`
	offered := listThrough(cline, server, long, wordyTool("short", ""))
	if len(offered) != 3 || offered[0].Description() != description {
		t.Errorf("offered %v", offered.Names())
	}
	for _, tool := range offered {
		if faults := tool.Faults(); len(faults) > 0 {
			t.Errorf("a provider cannot take %s: %v", tool.Name(), faults)
		}
	}
	if gjson.Get(offered[2].Raw, "inputSchema.properties.arguments.type").Str != "string" {
		t.Errorf("call_tool is %s", offered[2].Raw)
	}
}
