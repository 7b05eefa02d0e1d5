//go:build unix

package cmd

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/testutil"
)

// Ten published servers, through the real Cline, against a real tokenizer.
func TestEstimatesAndSavingsOnPopularServers(t *testing.T) {
	t.Parallel()
	home := newTestHome(t)
	settings, err := config.Put(nil, testutil.Popular(t)...)
	if err != nil {
		t.Fatal(err)
	}
	home.write(".cline/data/settings/cline_mcp_settings.json", string(settings))
	agent := testutil.NewAgent(t, home.dir)
	offline, stop := testutil.Offline()
	defer stop()
	home.env = offline
	measure := func() (request testutil.Request, total int) {
		estimate := gjson.Get(home.run("context", "--json"), "servers").Array()
		request = agent.MustRun(t, testutil.Task{Dir: home.dir}).Requests[0]
		var texts []string
		for _, server := range estimate {
			texts = append(texts, gjson.GetBytes(request.Body, `tools.#(function.name%"`+server.Get("name").Str+`__*")#`).Raw)
		}
		counts, err := testutil.CountTokens(t.Context(), texts...)
		if err != nil || len(counts) != 10 {
			t.Fatalf("counted %v: %v", counts, err)
		}
		for i, count := range counts {
			if total += count; math.Abs(estimate[i].Get("tokens").Num/float64(count)-1) > 0.15 {
				t.Errorf("the tokenizer counts %d for %s", count, estimate[i].Raw)
			}
		}
		return request, total
	}
	whole, full := measure()
	home.run("mcp", "wrap", "--all", "--on-demand", "--tools", "trim")
	if _, trimmed := measure(); trimmed > full*3/4 {
		t.Errorf("trim leaves %d of %d tokens", trimmed, full)
	}
	home.run("mcp", "wrap", "--all", "--tools", "index")
	indexed, index := measure()
	if index > full/10 {
		t.Errorf("the index leaves %d of %d tokens", index, full)
	}
	for _, name := range whole.ToolNames() {
		server, tool, _ := strings.Cut(name, "__")
		listed := gjson.GetBytes(indexed.Body, `tools.#(function.name=="`+server+`__describe_tool").function.description`).Str
		if !slices.Contains(indexed.ToolNames(), name) && !slices.Contains(strings.Fields(strings.ReplaceAll(listed, ",", "")), tool) {
			t.Errorf("the model is no longer told of %s", name)
		}
	}
}
