package proxy

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

const testTools = `{"tools":[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"change"}]}`

// lives lets a test play Cline, and each server that the proxy starts.
type lives struct {
	t        *testing.T
	env      platform.Env
	spec     wrap.Spec
	cline    *client
	listener *net.TCPListener
}

// firstLife returns once Cline has greeted the first server and has its tools.
func firstLife(t *testing.T, options wrap.Options) (*lives, *peer) {
	t.Parallel()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	spec := wrap.Spec{Server: helper(t, listener.Addr().String()), Options: options}
	env := testEnv(t)
	l := &lives{t: t, env: env, spec: spec, cline: start(t, env, spec), listener: listener}

	l.cline.ask(0, methodInitialize, `{"protocolVersion":"2025-06-18","clientInfo":{"name":"cline"}}`)
	l.cline.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	l.cline.ask(1, methodListTools, "{}")
	server := l.nextLife()
	l.cline.expect("id", "0")
	l.cline.expect("id", "1")
	return l, server
}

func (l *lives) accept() *peer {
	l.t.Helper()
	must(l.t, l.listener.SetDeadline(time.Now().Add(patience)))
	conn, err := l.listener.Accept()
	must(l.t, err)
	l.t.Cleanup(func() { _ = conn.Close() })
	return newPeer(l.t, conn, conn)
}

// nextLife plays a server as far as its list of tools.
func (l *lives) nextLife() *peer {
	l.t.Helper()
	server := l.accept()
	initialize := server.expect("method", methodInitialize, "params.clientInfo.name", "cline")
	server.reply(initialize, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`)
	server.expect("method", methodInitialized)
	server.reply(server.expect("method", methodListTools), testTools)
	return server
}

// answerCall has the server answer its next message, which must be this call, and returns what Cline gets.
func (l *lives) answerCall(server *peer, id int) string {
	l.t.Helper()
	call := server.expect("method", methodCallTool, "id", fmt.Sprint(id))
	server.reply(call, `{"content":[{"type":"text","text":"done"}]}`)
	return l.cline.expect("id", fmt.Sprint(id)).Get("result.content.#.text").Raw
}

func awaitEnd(server *peer) {
	server.t.Helper()
	select {
	case line, open := <-server.lines:
		if open {
			server.t.Fatalf("the server got %s", line)
		}
	case <-time.After(patience):
		server.t.Fatal("the server was not stopped")
	}
}

func TestACrashFailsOneCallAndTheNextStartsTheServerAgain(t *testing.T) {
	l, server := firstLife(t, wrap.Options{})
	l.cline.callTool(2, "change")
	server.expect("id", "2")
	must(t, server.out.Close())
	l.cline.expectError(2, "the server ended", "not sent again", stateIsLost)

	l.cline.callTool(3, "change")
	server = l.nextLife()
	if got := l.answerCall(server, 3); got != `["done"]` {
		t.Errorf("the next call gave %s", got)
	}
	sentinel(l.cline.peer, server)
}

func TestARestartRepeatsSubscriptionsAndAnnouncesChangedTools(t *testing.T) {
	l, server := firstLife(t, wrap.Options{})
	l.cline.ask(2, methodSubscribe, `{"uri":"a://b"}`)
	server.expect("id", "2")
	must(t, server.out.Close())
	l.cline.expectError(2, "the server ended")

	l.cline.callTool(3, "look")
	server = l.accept()
	server.reply(server.expect("method", methodInitialize), `{"protocolVersion":"2025-06-18"}`)
	server.expect("method", methodInitialized)
	server.expect("method", methodSubscribe, "params.uri", "a://b")
	server.reply(server.expect("method", methodListTools), `{"tools":[]}`)
	l.cline.expect("method", "notifications/tools/list_changed")
}

func TestALoopOfCrashesBacksOff(t *testing.T) {
	l, server := firstLife(t, wrap.Options{})
	const crashes = 5 // the last one's delay is too long to sit out
	for id := 2; id < 2+crashes; id++ {
		l.cline.callTool(id, "change")
		if id > 2 {
			server = l.nextLife()
		}
		server.expect("id", fmt.Sprint(id))
		must(t, server.out.Close())
		l.cline.expectError(id, "the server ended")
	}
	l.cline.callTool(9, "change")
	got := l.cline.expect("id", "9", "result.isError", "true").Raw
	if !strings.Contains(got, "failed 5 times in a row") {
		t.Errorf("got %s", got)
	}
}

func TestAnIdleServerStopsAndTheModelHearsOnlyOfLostState(t *testing.T) {
	l, server := firstLife(t, wrap.Options{Idle: "1s"})
	awaitEnd(server)
	l.cline.ask(2, methodListTools, "{}")
	l.cline.expect("result.tools.#", "2")

	for i, step := range []struct {
		tool       string
		wantNotice bool
	}{{"look", false}, {"change", false}, {"look", true}, {"look", false}} {
		l.cline.callTool(3+i, step.tool)
		server = l.nextLife()
		got := l.answerCall(server, 3+i)
		if !strings.HasPrefix(got, `["done"`) || strings.Contains(got, stateIsLost) != step.wantNotice {
			t.Errorf("call %d gave %s", i, got)
		}
		awaitEnd(server)
	}
}

func TestAServerIsNeverStoppedDuringACall(t *testing.T) {
	l, server := firstLife(t, wrap.Options{Idle: "50ms"})
	awaitEnd(server)
	l.cline.callTool(2, "look")
	server = l.nextLife()
	time.Sleep(time.Second)
	l.answerCall(server, 2)
	awaitEnd(server)
}

func TestStateIsKeptForARunningTask(t *testing.T) {
	now := time.Now()
	byDefault := idlePolicy{limit: defaultIdle}
	chosen := idlePolicy{limit: time.Minute, chosen: true}
	for name, c := range map[string]struct {
		policy idlePolicy
		usage  usage
		unused time.Duration
		status string // of a task that began a day ago
		stops  bool
	}{
		"no state":                     {byDefault, usage{}, 11 * time.Minute, "running", true},
		"state, between two turns":     {byDefault, usage{wrote: true}, 11 * time.Minute, "idle", false},
		"state, in a long task":        {byDefault, usage{wrote: true}, 3 * time.Hour, "running", false},
		"state, long after the task":   {byDefault, usage{wrote: true}, 3 * time.Hour, "completed", true},
		"a chosen limit":               {chosen, usage{wrote: true}, 2 * time.Minute, "running", true},
		"a browser, in a task":         {chosen, usage{hasNewChild: true}, 2 * time.Minute, "pending", false},
		"a browser, after the task":    {chosen, usage{hasNewChild: true}, 2 * time.Minute, "idle", true},
		"a browser of an earlier task": {chosen, usage{hasNewChild: true}, 48 * time.Hour, "running", true},
	} {
		c.policy.tasksDir = t.TempDir()
		record := fmt.Sprintf(`{"status":%q,"started_at":%q}`, c.status, now.Add(-24*time.Hour).Format(time.RFC3339))
		must(t, os.Mkdir(filepath.Join(c.policy.tasksDir, "1"), 0o700))
		must(t, os.WriteFile(filepath.Join(c.policy.tasksDir, "1", "1.json"), []byte(record), 0o600))
		c.usage.lastUsed = now.Add(-c.unused)
		if stops := c.policy.timeLeft(c.usage) == 0; stops != c.stops {
			t.Errorf("%s: stops is %v", name, stops)
		}
	}
}

func TestToolsThatACallHasChangedAreNotServedToTheNextTask(t *testing.T) {
	l, server := firstLife(t, wrap.Options{OnDemand: true})
	conditions := remembered.ConditionsNow(t.Context(), l.env, l.spec)
	place := remembered.Of(l.env.StateDir(), l.spec.Server)
	announce := func(tools string) (served bool) {
		server.say(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		l.cline.expect("method", methodToolsChanged)
		server.reply(server.expect("method", methodListTools), tools)
		sentinel(server, l.cline.peer)
		_, served = place.Recall(conditions)
		return served
	}
	if !announce(`{"tools":[{"name":"change"}]}`) {
		t.Error("tools that were announced before any call are not remembered")
	}
	l.cline.callTool(2, "change")
	l.answerCall(server, 2)
	if announce(testTools) {
		t.Error("the next task would get tools that only this server may have")
	}
}
