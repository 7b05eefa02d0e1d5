package proxy

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
)

func TestPassesByteForByte(t *testing.T) {
	cline, server := between(t, wrap.Options{DenyTools: []string{"other"}, MaxConcurrent: 2})
	up := [2]*peer{cline.peer, server}
	down := [2]*peer{server, cline.peer}
	for _, step := range []struct {
		way  [2]*peer
		line string
	}{
		{up, `{"method":"initialize", "jsonrpc":"2.0","id":"a\u0062","params":{},"x-extra":[1.0,1e3]}`},
		{down, `{"result":{"protocolVersion":"2024-11-05"} ,"id":"ab","jsonrpc":"2.0","trace":"<&>"}`},
		{up, `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"é","_meta":{"progressToken":1}}}`},
		{down, `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":0.50}}`},
		{down, `{"jsonrpc":"2.0","id":9007199254740993,"method":"sampling/createMessage","params":{}}`},
		{up, `{"jsonrpc":"2.0","id":9007199254740993,"result":{"model":"m"}}`},
		{down, `{"jsonrpc":"2.0","id":9007199254740993,"result":{"content":[{"type":"text","text":"` + strings.Repeat("x", 10<<20) +
			`"}]}}`},
		{up, `{"jsonrpc":"2.0","id":2,"method":"vendor/unknown"}`},
		{up, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2,"reason":"slow"}}`},
		{up, `{"jsonrpc":"2.0","id":3,"method":"tools/list"}`},
		{down, `{"jsonrpc":"2.0","id":3,"result":{ "tools" : [ {"name":"é"} ] }}`},
		{down, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"what?"}}`},
		{down, `{"id":4,"result":{}}`},
	} {
		step.way[0].say(step.line)
		if got := step.way[1].hear().Raw; got != step.line {
			t.Fatalf("got  %.200s\nwant %.200s", got, step.line)
		}
	}
}

func TestMovesStrayOutputToStderr(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.ask(1, "ping", "{}")
	server.hear()
	strays := []string{"listening", `{"level":"info","id":1,"method":"GET"}`, "42", `[1,2]`, `Welcome {to "x`}
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"text":"}{\"\\"}}`
	server.say(strings.Join(strays, "\r\n\n") + reply + "\r")
	if got := cline.hear().Raw; got != reply {
		t.Errorf("got %s", got)
	}
	if got, want := cline.stderr.String(), strings.Join(strays, "\n")+"\n"; got != want {
		t.Errorf("stderr is %q, want %q", got, want)
	}
}

func TestConcurrentCallsAreNeitherLostNorCrossed(t *testing.T) {
	const calls = 64
	cline, server := between(t, wrap.Options{MaxConcurrent: calls, Log: filepath.Join(t.TempDir(), "log")})
	var requests []gjson.Result
	for id := range calls {
		cline.callTool(id, fmt.Sprint("tool", id))
		requests = append(requests, server.hear())
	}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(calls) {
		server.reply(requests[i], `{"tool":`+requests[i].Get("params.name").Raw+`}`)
	}
	seen := map[string]bool{}
	for range calls {
		reply := cline.hear()
		seen[reply.Get("id").Raw] = true
		if reply.Get("result.tool").Str != "tool"+reply.Get("id").Raw {
			t.Errorf("crossed: %s", reply.Raw)
		}
	}
	if len(seen) != calls {
		t.Errorf("%d calls were answered", len(seen))
	}
}

func TestMergesPages(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	for id, method := range []string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"} {
		key := mcp.ListKey(method)
		cline.say(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method))
		server.reply(server.hear(), `{"_meta":{"a":1},"`+key+`":[{"name":"a"}],"nextCursor":"p\"2"}`)
		server.reply(server.expect("method", method, "params.cursor", `p"2`), `{"`+key+`":[],"nextCursor":"3"}`)
		server.reply(server.expect("params.cursor", "3"), `{"`+key+`":[{"name":"b"},{"name":"c"}],"nextCursor":null}`)
		cline.expect("id", fmt.Sprint(id), "result", `{"_meta":{"a":1},"`+key+`":[{"name":"a"},{"name":"b"},{"name":"c"}]}`)
	}
}

func TestPagesThatGoWrong(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	page := func(cursor int) { server.reply(server.hear(), fmt.Sprintf(`{"tools":[],"nextCursor":"%d"}`, cursor)) }

	cline.ask(1, methodListTools, "{}")
	page(1)
	page(1)
	cline.expectError(1, "repeats a cursor")

	cline.ask(2, methodListTools, "{}")
	for cursor := range diag.MaxPages {
		page(cursor)
	}
	cline.expectError(2, "1000 pages")

	cline.ask(3, methodListTools, "{}")
	page(1)
	server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw + `,"error":{"code":1,"message":"lost my place"}}`)
	cline.expectError(3, "lost my place")

	cline.ask(4, methodListTools, "{}")
	page(1)
	second := server.hear()
	cline.say(newCancellation("4").raw)
	server.expect("method", methodCancelled)
	server.reply(second, `{"tools":[],"nextCursor":"2"}`)
	sentinel(server, cline.peer)
	sentinel(cline.peer, server)
}

func TestHidesAndRefusesTools(t *testing.T) {
	cline, server := between(t, wrap.Options{AllowTools: []string{"read*"}, DenyTools: []string{"*secret"}})
	cline.ask(1, methodListTools, "{}")
	server.reply(server.hear(), `{"tools":[{"name":"read/file"},{"name":"write"}],"nextCursor":"2"}`)
	server.reply(server.hear(), `{"tools":[{"name":"read_secret"},{"name":"read"}]}`)
	cline.expect("result.tools.#.name", `["read/file","read"]`)

	for _, line := range []string{
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"write"}}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools\/call","params":{"name":"read_\u0073ecret"}}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read","name":"write"}}`,
		`[{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"write"}}]`,
	} {
		cline.say(line)
		cline.expectError(2, "is not allowed")
	}
	cline.say(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"write"}}`)
	cline.say(`{"id":3,"method":"tools/call","params":{"name":"write","n":NaN}}`)
	cline.expect("error.code", "-32700")
	cline.callTool(4, "read")
	server.expect("id", "4")
}

func TestQueuesCallsWithinABound(t *testing.T) {
	cline, server := between(t, wrap.Options{MaxConcurrent: 1})
	for id := range 3 {
		cline.callTool(id, "slow")
	}
	first := server.expect("id", "0")
	cline.say(newCancellation("1").raw)
	sentinel(cline.peer, server) // neither the queued calls nor that cancellation came
	server.reply(first, "{}")
	cline.expect("id", "0")
	server.expect("id", "2")

	cline.say(newCancellation("2").raw) // frees its place, since no reply will come
	server.expect("method", methodCancelled)
	cline.callTool(3, "slow")
	server.expect("id", "3")

	for id := range maxQueued + 2 {
		cline.callTool(10+id, "slow")
	}
	if got := cline.hear(); !strings.Contains(got.Raw, "the queue is full") || got.Get("id").Int() < 10+maxQueued {
		t.Errorf("got %s", got.Raw)
	}
}

func TestSpacesCallsOut(t *testing.T) {
	cline, server := between(t, wrap.Options{Rate: 20})
	began := time.Now()
	for id := range 5 {
		cline.callTool(id, "tool")
	}
	for id := range 5 {
		server.expect("id", fmt.Sprint(id))
	}
	// Load can only lengthen this.
	if took := time.Since(began); took < 200*time.Millisecond {
		t.Errorf("5 calls at 20/s took %v", took)
	}
}

func TestRefusesACallWhoseTurnComesTooLate(t *testing.T) {
	cline, server := between(t, wrap.Options{Rate: 1.0 / 3600})
	cline.callTool(1, "tool")
	cline.callTool(2, "tool")
	server.expect("id", "1")
	cline.expectError(2, "not sent")
	sentinel(cline.peer, server)
}

func TestCutsResultsAndLogsCalls(t *testing.T) {
	log := filepath.Join(t.TempDir(), "new", "calls.jsonl")
	cline, server := between(t, wrap.Options{MaxResult: 600, DenyTools: []string{"rm"}, Log: log})
	cline.ask(1, methodListTools, "{}")
	server.reply(server.hear(), `{"tools":[{"name":"big","outputSchema":{"type":"object"}}]}`)
	cline.expect("result.tools", `[{"name":"big"}]`)

	cline.ask(2, methodCallTool, `{"name":"big","arguments":{"q":"private"}}`)
	server.reply(server.hear(), `{"content":[{"type":"text","text":"`+strings.Repeat("private", 100)+`"}],"structuredContent":{}}`)
	got := cline.expect("result.content.#", "2", "result.structuredContent", "").Get("result")
	if len(got.Raw) > 600 || !strings.HasPrefix(got.Get("content.0.text").Str, "private") ||
		!strings.Contains(got.Get("content.1.text").Str, "cut this result") {
		t.Errorf("got %d bytes: %s", len(got.Raw), got.Raw)
	}
	cline.callTool(3, "bad")
	server.reply(server.hear(), `{"content":[],"isError":true}`)
	cline.expect("result", `{"content":[],"isError":true}`)
	cline.callTool(4, "rm")
	cline.expectError(4)

	data, err := os.ReadFile(log)
	if err != nil || strings.Contains(string(data), "private") {
		t.Fatalf("%v: %s", err, data)
	}
	lines := gjson.GetBytes(data, "..#.[method,tool,outcome,cut]").Raw
	const want = `[["tools/list","ok"],["tools/call","big","ok",true],["tools/call","bad","tool-error"],["tools/call","rm","denied"]]`
	if lines != want {
		t.Errorf("got %s", lines)
	}
	if line := gjson.GetBytes(data, "..1"); line.Get("size").Int() < 700 || !line.Get("durationMs").Exists() {
		t.Errorf("got %s", line.Raw)
	}
}

func TestFailsOnlyTheCallWhoseReplyIsTooLarge(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.callTool(1, "small")
	cline.callTool(2, "huge")
	small, _ := server.hear(), server.hear()
	if _, err := io.WriteString(server.out,
		`{"jsonrpc":"2.0","id":2,"result":"`+strings.Repeat("x", diag.MaxMessageSize+pipeBuffer)); err != nil {
		t.Fatal(err)
	}
	cline.expectError(2, "64 MiB") // before the line has ended
	server.say(`"}`)
	server.reply(small, "{}")
	cline.expect("id", "1", "result", "{}")
}

func TestKeepsStoredValuesOutOfErrorsAndLogs(t *testing.T) {
	const value = `hunter"two`
	env := testEnv(t)
	if _, err := (secrets.Store{Env: env}).Set(t.Context(), "pw", value); err != nil {
		t.Fatal(err)
	}
	cline, conn := connect(t, env, wrap.Options{}, "${secret:pw}")
	server := newPeer(t, conn, conn)
	cline.callTool(1, "tool")
	server.hear()
	server.say("using " + value)
	server.say(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":["using hunter\"two"]}}`)
	server.say(`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"bad \u0068unter\"two"}}`)
	cline.expect("params.data.0", "using ********")
	cline.expect("error.message", "bad ********")
	if got := cline.stderr.String(); got != "using ********\n" {
		t.Errorf("stderr is %q", got)
	}
}

func TestMasksASecretThatArrivesInPieces(t *testing.T) {
	var out strings.Builder
	w := &maskingWriter{out: &out, masks: newMasks(wrap.Resolved{Secrets: []string{"first line\nsecond line"}})}
	for piece := range slices.Chunk([]byte("a first line\nsecond line b"), 3) {
		_, _ = w.Write(piece)
	}
	if w.flush(); out.String() != "a ********\n******** b\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestMasksAToolsErrorButNotItsResult(t *testing.T) {
	masks := newMasks(wrap.Resolved{Secrets: []string{"hunter2"}})
	for isError, want := range map[string]string{"true": "bad key ********", "false": "bad key hunter2"} {
		reply := newResult(gjson.Parse("1"), `{"content":[{"type":"text","text":"bad key hunter2"}],"isError":`+isError+`}`)
		if got := masks.message(reply).result.Get("content.0.text").Str; got != want {
			t.Errorf("with isError %s, got %q", isError, got)
		}
	}
}

func TestAClientMayUseAnIDThatTheProxyHasUsed(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.ask(1, methodListTools, "{}")
	server.reply(server.hear(), `{"tools":[],"nextCursor":"2"}`)
	page := server.hear()
	server.reply(page, `{"tools":[]}`)
	cline.expect("id", "1")

	cline.callTool(int(page.Get("id").Int()), "a")
	server.reply(server.hear(), `{"content":[]}`)
	cline.expect("id", page.Get("id").Raw, "error", "")
}

func TestSaysWhyThereIsNoServer(t *testing.T) {
	t.Parallel()
	missingProgram := helper(t, "fake")
	missingSecret := helper(t, "fake", "${secret:absent}")
	missingProgram.Command = "no-such-program"
	for _, test := range []struct {
		spec wrap.Spec
		want string
	}{
		{wrap.Spec{Server: missingProgram}, `"no-such-program" was not found`},
		{wrap.Spec{Server: missingSecret}, "clinectl secret set absent"},
		{wrap.Spec{Server: helper(t, "fake"), Options: wrap.Options{Log: t.TempDir()}}, "cannot open the log"},
	} {
		var out syncBuffer
		in := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}` + "\n")
		err := Run(t.Context(), testEnv(t), test.spec, Streams{In: in, Out: &out, Err: io.Discard})
		if err == nil || !strings.Contains(withHint(err), test.want) ||
			!strings.Contains(gjson.Get(out.String(), "error.message").Str, test.want) {
			t.Errorf("want %q, got %v and %s", test.want, err, out.String())
		}
	}
}

func TestEndsWhenTheCLITriesItsOtherFraming(t *testing.T) {
	cline, _ := between(t, wrap.Options{})
	cline.say("Content-Length: 2\r")
	if err := cline.wait(); err == nil || !strings.Contains(err.Error(), "JSON lines") {
		t.Errorf("got %v", err)
	}
}
