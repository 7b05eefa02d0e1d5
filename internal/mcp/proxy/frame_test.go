package proxy

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil/seeded"
)

func TestSplitLineFindsAMessageBehindAnyBanner(t *testing.T) {
	tricky := rapid.StringOf(rapid.RuneFrom([]rune(`{}[]"\:, aé`)))
	seeded.Check(t, func(t *rapid.T) {
		banner := tricky.Draw(t, "banner")
		want := newResult(gjson.Parse("1"), `{`+quote(tricky.Draw(t, "key"))+`:`+quote(tricky.Draw(t, "value"))+`}`).raw
		stray, messages := splitLine([]byte(banner + want))
		if len(messages) != 1 || messages[0].raw != want || strings.TrimSpace(string(stray)) != strings.TrimSpace(banner) {
			t.Fatalf("got %q and %v", stray, messages)
		}
	})
}

func FuzzSplitLine(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","outputSchema":{}}],"content":[{"text":"é\n"}]}}`,
		`hi{"jsonrpc":"2.0","method":"a"}{"jsonrpc":"2.0","id":"x","error":{"message":"hunter2"}}`,
		`[{"jsonrpc":"2.0","method":"a"}]`, "\ufeff{}", `"\\"}`, "null", strings.Repeat("[", 300),
	} {
		f.Add([]byte(seed))
	}
	masks := newMasks(wrap.Resolved{Secrets: []string{"hunter2"}})
	f.Fuzz(func(t *testing.T, line []byte) {
		stray, messages := splitLine(line)
		if !bytes.HasPrefix(line, stray) || len(messages) == 0 && len(stray) != len(line) {
			t.Fatalf("%q lost text, leaving %q", line, stray)
		}
		for _, m := range messages {
			cut := m
			if m.result.Exists() {
				cut = cutResult(message{method: methodCallTool}, m, 10, "")
			}
			for _, out := range []message{m, cut, masks.message(m), m.with("id", "1")} {
				if !json.Valid([]byte(out.raw)) || out.raw[0] != '{' || strings.ContainsAny(out.raw, "\r\n") {
					t.Fatalf("%q gave %q, which would be fatal to the CLI", line, out.raw)
				}
			}
		}
	})
}

func FuzzEventStream(f *testing.F) {
	f.Add("\ufeffdata: {\"jsonrpc\":\"2.0\",\r\ndata:\"method\":\"a\"}\r\nid: 1\r\n\r\n: comment\nretry: 5\n\nevent: " +
		"endpoint\ndata: /x\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		_ = new(mcp.EventStream).Read(strings.NewReader(stream), func(name string, data []byte) bool {
			for _, m := range eventMessages(name, data) {
				if !json.Valid([]byte(m.raw)) || strings.ContainsAny(m.raw, "\r\n") {
					t.Fatalf("%q is not one line of JSON", m.raw)
				}
			}
			return true
		})
	})
}

func TestCutResultFitsAndKeepsAStart(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.StringN(1, 20, -1).Draw(t, "text"), 600)
		limit := rapid.IntRange(250, 600).Draw(t, "limit")
		method := methodCallTool
		key := "content"
		if rapid.Bool().Draw(t, "resource") {
			method = methodRead
			key = "contents"
		}
		reply := newResult(gjson.Parse("1"), `{"isError":true,"`+key+`":[{"data":"`+strings.Repeat("A", 600)+`"},{"text":`+quote(text)+
			`}]}`)
		got := cutResult(newMessage(method, `{"uri":"a:b"}`), reply, limit, "")
		start := got.result.Get(key + ".0.text").Str
		if len(got.result.Raw) > limit || start == "" || !utf8.ValidString(start) || !strings.HasPrefix(text, start) ||
			!got.result.Get("isError").Bool() {
			t.Fatalf("got %d bytes: %s", len(got.result.Raw), got.raw)
		}
	})
}

func TestSplitLineTellsAJSONLogFromAReply(t *testing.T) {
	for line, isReply := range map[string]bool{
		`{"level":"error","id":2,"error":"db down"}`:         false,
		`{"msg":"done","id":2,"result":{}}`:                  false,
		`{"id":2,"result":{}}`:                               true,
		`{"jsonrpc":"2.0","id":2,"result":{},"trace":"abc"}`: true,
	} {
		if _, messages := splitLine([]byte(line)); (messages != nil) != isReply {
			t.Errorf("%s gave %d messages", line, len(messages))
		}
	}
}
