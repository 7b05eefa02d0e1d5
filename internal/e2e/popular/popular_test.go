//go:build unix

// Package popular measures ten published servers, through the real Cline and a real tokenizer.
package popular

import (
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/testutil"
)

func TestEstimatesAndSavingsOnPopularServers(t *testing.T) {
	t.Parallel()
	home := testutil.NewHome(t)
	servers := testutil.Popular(t)
	settings, err := config.Put(nil, servers...)
	if err != nil {
		t.Fatal(err)
	}
	home.Write(testutil.SettingsFile, string(settings))
	agent := testutil.NewAgent(t, home.Dir)
	offline, stop := testutil.Offline()
	defer stop()
	home.Env = offline
	measure := func() (request testutil.Request, total int) {
		estimate := gjson.Get(home.Run("context", "--json"), "servers").Array()
		request = agent.MustRun(t, testutil.Task{Dir: home.Dir}).Requests[0]
		var texts []string
		for _, server := range estimate {
			itsTools := `tools.#(function.name%"` + server.Get("name").Str + `__*")#`
			texts = append(texts, gjson.GetBytes(request.Body, itsTools).Raw)
		}
		counts, err := testutil.CountTokens(t.Context(), texts...)
		if err != nil || len(counts) != 10 {
			t.Fatalf("counted %v: %v", counts, err)
		}
		for i, count := range counts {
			total += count
			if math.Abs(estimate[i].Get("tokens").Num/float64(count)-1) > 0.15 {
				t.Errorf("the tokenizer counts %d for %s", count, estimate[i].Raw)
			}
		}
		return request, total
	}
	whole, full := measure()
	home.Run("mcp", "wrap", "--all", "--on-demand", "--tools", "trim")
	if _, trimmed := measure(); trimmed > full*3/4 {
		t.Errorf("trim leaves %d of %d tokens", trimmed, full)
	}
	home.Run("mcp", "wrap", "--all", "--tools", "brief")
	shortened, brief := measure()
	t.Logf("brief tools take %d of %d tokens", brief, full)
	if brief > full*3/10 {
		t.Error("that is over 30%")
	}
	sameNames := slices.Equal(
		slices.Sorted(slices.Values(shortened.ToolNames())), slices.Sorted(slices.Values(whole.ToolNames())))
	if !sameNames {
		t.Errorf("brief tools are named %v", shortened.ToolNames())
	}
	home.Run("mcp", "wrap", "--all", "--tools", "index")
	indexed, index := measure()
	if index > full/10 {
		t.Errorf("the index leaves %d of %d tokens", index, full)
	}
	for _, name := range whole.ToolNames() {
		server, tool, _ := strings.Cut(name, "__")
		indexPath := `tools.#(function.name=="` + server + `__describe_tool").function.description`
		description := gjson.GetBytes(indexed.Body, indexPath).Str
		listed := strings.Fields(strings.ReplaceAll(description, ",", ""))
		if !slices.Contains(indexed.ToolNames(), name) && !slices.Contains(listed, tool) {
			t.Errorf("the model is no longer told of %s", name)
		}
	}
	checkIndexesLeadToEveryTool(t, home, servers)
}

// localCalls are a call for each server that has one which needs neither a network nor a browser,
// and a part of its answer.
var localCalls = map[string]struct{ tool, arguments, answer string }{
	"memory": {"search_nodes", `{"query":"no such node"}`, `"entities"`},
	"thinking": {
		"sequentialthinking",
		`{"thought":"x","thoughtNumber":1,"totalThoughts":7,"nextThoughtNeeded":true}`,
		`Thoughts": 7`,
	},
}

// checkIndexesLeadToEveryTool holds each wrapped entry against the tools that its server lists
// without the proxy.
func checkIndexesLeadToEveryTool(t *testing.T, home testutil.Home, servers []config.Server) {
	t.Helper()
	wrapped, err := config.Parse(testutil.ReadFile(t, filepath.Join(home.Dir, testutil.SettingsFile)))
	if err != nil {
		t.Fatal(err)
	}
	reached := 0
	for _, server := range servers {
		entry, _ := wrapped.Lookup(server.Name)
		proxied := connect(t, home, entry.Server())
		offered := listTools(t, proxied)
		_, hasIndex := offered.Find(toolset.Describe)
		for _, tool := range listTools(t, connect(t, home, server)) {
			got, isWhole := offered.Find(tool.Name())
			if !isWhole {
				definition := callTool(t, proxied, toolset.Describe, `{"name":"`+tool.Name()+`"}`)
				got.Result = gjson.Parse(definition)
			}
			isSameSchema := config.SameJSON(trimmedSchema(got), trimmedSchema(tool))
			if got.Description() != tool.Description() || !isSameSchema {
				t.Errorf("%s's %s is given as %s", server.Name, tool.Name(), got.Raw)
			}
			reached++
		}
		if call, isLocal := localCalls[server.Name]; isLocal {
			input := `{"name":"` + call.tool + `","arguments":` + call.arguments + `}`
			got := callTool(t, proxied, toolset.Call, input)
			if !hasIndex || !strings.Contains(got, call.answer) {
				t.Errorf("%s's %s, with an index: %t, answers %s", server.Name, call.tool, hasIndex, got)
			}
		}
	}
	if reached != 132 {
		t.Errorf("the servers have %d tools", reached)
	}
}

func trimmedSchema(tool toolset.Tool) gjson.Result { return gjson.Parse(toolset.Trim(tool.Schema())) }

// connect starts a server as Cline would, until the test ends.
func connect(t *testing.T, h testutil.Home, server config.Server) *mcp.ClientSession {
	t.Helper()
	c := exec.Command(server.Command, server.Args...)
	c.Dir = h.Dir
	c.Env = append(testutil.HomeEnv(h.Dir), h.Env...)
	for name, value := range server.Env {
		c.Env = append(c.Env, name+"="+value)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	options := &mcp.ClientSessionOptions{ProtocolVersion: host.Protocol}
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: c}, options)
	if err != nil {
		t.Fatalf("%s: %v", server.Name, err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func listTools(t *testing.T, session *mcp.ClientSession) toolset.List {
	t.Helper()
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(list.Tools)
	if err != nil {
		t.Fatal(err)
	}
	return toolset.Parse(string(encoded))
}

// callTool returns the text of a call that succeeds.
func callTool(t *testing.T, session *mcp.ClientSession, tool, arguments string) string {
	t.Helper()
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	result, err := session.CallTool(t.Context(), params)
	if err != nil {
		t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		t.Errorf("%s %s: %s", tool, arguments, text)
	}
	return text
}
