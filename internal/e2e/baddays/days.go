//go:build unix

package baddays

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"clinectl/internal/testutil"
)

// Run runs every day with Cline alone, or with its hub. The days that need a machine of
// their own mostly wait, so they all run at once, whatever -parallel says.
func Run(t *testing.T, hub bool) {
	testutil.NPM(t)
	days := map[string]func(t *testing.T, hub bool){
		"short":         shortDays,
		"hang":          hang,
		"long call":     longCall,
		"long pause":    longPause,
		"company proxy": companyProxy,
	}
	var running sync.WaitGroup
	for name, day := range days {
		running.Go(func() {
			t.Run(name, func(t *testing.T) { day(t, hub) })
		})
	}
	running.Wait()
}

// shortDays follow each other on one machine, so each also shows that the last left it working.
func shortDays(t *testing.T, hub bool) {
	m := newMachine(t, setup{hub: hub, timeout: "60"})
	t.Run("errors in a row", m.errorsInARow)
	t.Run("crash", m.crash)
	t.Run("sub-agent", m.subAgent)
	t.Run("changed tools", m.changedTools)
	t.Run("resumed task", m.resumedTask)
	t.Run("disabled tools", m.disabledTools)
	t.Run("long result", m.longResult)
	t.Run("guard hook", m.guardHook)
}

// works is a call that succeeds, with arguments that are easily spoilt or dropped on the way.
var works = step{
	tool:      "echo",
	input:     `{"text":"a \"<é>\"\n","n":19.99,"unlisted":[null,{"dryRun":true}]}`,
	plainGets: "echo has run",
}

// fails is a call for which the server returns an error as its result.
var fails = step{tool: "fail", plainGets: "no such table", allowed: []difference{errorWithDefinition}}

// Cline blocks a plugin after five errors in a row. Each round has three for the plugin.
func (m *machine) errorsInARow(t *testing.T) {
	m.task(t, func(ts turns) {
		for round := range 2 {
			ts.compare(step{
				tool:      "reject",
				input:     fmt.Sprintf(`{"n":%d}`, round),
				plainGets: "syntax error",
				allowed:   []difference{errorAsResult, errorWithDefinition},
			})
		}
		ts.compare(fails)
		ts.compare(works)
	})
}

func (m *machine) crash(t *testing.T) {
	m.task(t, func(ts turns) {
		ts.compare(step{
			tool:      "crash",
			plainGets: "code=3",
			allowed:   []difference{reworded("exit status 3")},
		})
		ts.compare(step{tool: "echo", plainGets: "not connected", allowed: []difference{backAfterCrash}})
	})
}

func (m *machine) longResult(t *testing.T) {
	m.task(t, func(ts turns) {
		ts.compare(step{tool: "image", input: `{"n":300}`, plainGets: "image/png"})
		ts.compare(step{tool: "image", input: `{"n":9000}`, plainGets: "cline://cache"})

		// The model can read all rows of the plain server's, but not when they are one line of JSON.
		for tool, isWholeWhenPlain := range map[string]bool{"rows": true, "records": false} {
			for _, w := range withPlain() {
				got := ts.call(w, tool, "")
				missing := missingRows(got.result + ts.readRest(got))
				wantWhole := isWholeWhenPlain || w != plain
				if got.received != tool+" {}\n" || wantWhole != (missing == 0) {
					t.Errorf("%s, %s: the model cannot read %d rows: %v", tool, w.name, missing, got)
				}
			}
		}
	})
}

func missingRows(text string) int {
	isRead := func(row string) bool { return strings.Contains(text, row) }
	return len(slices.DeleteFunc(longRows(), isRead))
}

// A sub-agent's end must not stop the servers of the task that started it.
func (m *machine) subAgent(t *testing.T) {
	m.task(t, func(ts turns) {
		ts.compare(step{tool: "count", plainGets: "count 1"})
		ts.model.SubAgent(func(model *testutil.Model) {
			sub := turns{t: t, machine: m, model: model}
			for _, w := range withPlain() {
				// Better than plain: Cline gives a sub-agent no MCP tools, but those of a plugin.
				if got := sub.knows(w, "echo"); got != w.usesPlugin() {
					t.Errorf("%s: the sub-agent is told of echo: %t", w.name, got)
				}
				if !w.usesPlugin() {
					continue
				}
				if got := sub.call(w, "echo", ""); !got.hasEchoed() {
					t.Errorf("%s: in the sub-agent, %v", w.name, got)
				}
			}
		})
		ts.compare(step{tool: "count", plainGets: "count 2"})
	})
}

// The first tool goes and another comes last, so every tool's position changes.
func (m *machine) changedTools(t *testing.T) {
	m.task(t, func(ts turns) {
		ts.demandKnown("stale", true)
		ts.compare(step{tool: "upgrade", plainGets: "upgrade has run"})
		ts.compare(step{
			tool:      "stale",
			plainGets: "unknown tool",
			allowed:   []difference{errorAsResult, errorWithDefinition, refusedAsGone},
		})
		ts.compare(works)
	})
	m.task(t, func(ts turns) {
		ts.demandKnown("stale", false)
		ts.demandKnown("fresh", true)
		ts.compare(step{tool: "fresh", plainGets: "fresh has run"})
	})
}

func (m *machine) resumedTask(t *testing.T) {
	first := m.task(t, func(ts turns) { ts.compare(step{tool: "count", plainGets: "count 1"}) })
	_, err := m.try(t, &first, func(ts turns) {
		ts.compare(step{tool: "count", plainGets: "count 1", allowed: []difference{toldOfLostState}})
		ts.compare(works)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (m *machine) disabledTools(t *testing.T) {
	var names []string
	for _, w := range withPlain() {
		names = append(names, fmt.Sprintf(`"%s__sleep"`, w.name))
	}
	settings := `{"disabledTools":[` + strings.Join(names, ",") + `]}`
	m.home.Write(".cline/data/settings/global-settings.json", settings)
	m.task(t, func(ts turns) {
		ts.demandKnown("sleep", false)
		ts.compare(step{
			tool:      "sleep",
			plainGets: "unavailable tool",
			allowed:   []difference{refusedUnsent},
		})
		ts.compare(works)
	})
}

// guard notes each call that it sees of a tool named remove, and stops one that says "everything".
const guard = `#!/bin/sh
call=$(grep '"toolName":"[a-z]*__remove"')
echo "$call" >> "$HOME/guarded"
case $call in
*everything*) echo '{"cancel": true}' ;;
*) echo '{}' ;;
esac
`

// The hook comes after the servers were set up, with no command of clinectl's since.
func (m *machine) guardHook(t *testing.T) {
	const hook = ".cline/hooks/PreToolUse"
	m.home.Write(hook, guard)
	if err := os.Chmod(filepath.Join(m.home.Dir, hook), 0o700); err != nil {
		t.Fatal(err)
	}
	m.task(t, func(ts turns) {
		ts.compare(step{tool: "remove", plainGets: "remove has run"})

		// A model that has seen an index before may try it for a tool that it does not list.
		for _, w := range waysNamed("indexed", "layered") {
			got := ts.callAs(w, "call_tool", `{"name":"remove","arguments":"{}"}`)
			if got.received != "" {
				t.Errorf("%s: call_tool goes round the hook: %v", w.name, got)
			}
		}
	})
	seen := string(testutil.ReadFile(t, filepath.Join(m.home.Dir, "guarded")))
	for _, w := range withPlain() {
		if !strings.Contains(seen, fmt.Sprintf(`"toolName":"%s__remove"`, w.name)) {
			t.Errorf("%s: the hook has not seen the call", w.name)
		}
	}

	// A hook that stops a call ends the task, so only the way with every layer gets one for that.
	for _, w := range waysNamed("plain", "layered") {
		var got outcome
		_, err := m.try(t, nil, func(ts turns) { got = ts.call(w, "remove", `{"text":"everything"}`) })
		if err == nil || !strings.Contains(err.Error(), "abort") || got.received != "" {
			t.Errorf("%s: the hook has not stopped the task (%v): %v", w.name, err, got)
		}
	}
}

func hang(t *testing.T, hub bool) {
	m := newMachine(t, setup{hub: hub, timeout: "10"})
	m.task(t, func(ts turns) {
		ts.compare(step{tool: "count", plainGets: "count 1"})
		ts.compare(step{
			tool:      "sleep",
			input:     `{"n":3600}`,
			plainGets: "timed out after 10s",
			allowed:   []difference{reworded("timeout")},
		})
		ts.compare(step{tool: "count", plainGets: "count 2"})
	})
}

// The call takes longer than the 60 s that Cline gives a tool by default, and than the server may
// be idle. Cline makes one call at a time, so each way has a task of its own. Between them these
// ways have every layer that could end a call.
func longCall(t *testing.T, hub bool) {
	m := newMachine(t, setup{hub: hub, timeout: "200", idle: "5s"})
	sleep := step{tool: "sleep", input: `{"n":65}`, plainGets: "sleep has run"}
	tried := waysNamed("plain", "ondemand", "shared", "layered")
	outcomes := make([]outcome, len(tried))
	var tasks sync.WaitGroup
	for i, w := range tried {
		tasks.Go(func() {
			_, err := m.try(t, nil, func(ts turns) { outcomes[i] = ts.call(w, sleep.tool, sleep.input) })
			if err != nil {
				t.Error(err)
			}
		})
	}
	tasks.Wait()
	for i, w := range tried {
		sleep.judge(t, w, outcomes[0], outcomes[i])
	}
}

// In the pause Cline ends the plugin's process, and the on-demand servers stop. The servers start
// again with their tools in other places, and Cline calls a plugin's tools by position.
func longPause(t *testing.T, hub bool) {
	const idle = 4 * time.Second
	pluginIdle := fmt.Sprint("CLINE_PLUGIN_IDLE_TIMEOUT_MS=", idle.Milliseconds())
	m := newMachine(t, setup{hub: hub, timeout: "60", idle: idle.String(), env: []string{pluginIdle}})
	m.task(t, func(ts turns) {
		ts.compare(step{tool: "upgrade", plainGets: "upgrade has run"})
		ts.compare(step{tool: "count", plainGets: "count 1", allowed: []difference{toldOfRestart}})
		time.Sleep(3 * idle)
		ts.compare(step{tool: "count", plainGets: "count 2", allowed: []difference{toldOfRestart}})
	})
}

// The servers are remote, behind a proxy, with a certificate from the company's own authority.
func companyProxy(t *testing.T, hub bool) {
	company := startCompanyNetwork(t)
	m := newMachine(t, setup{hub: hub, timeout: "60", company: company, env: company.env})
	m.task(t, func(ts turns) {
		ts.compare(works)
		ts.compare(fails)
	})
}
