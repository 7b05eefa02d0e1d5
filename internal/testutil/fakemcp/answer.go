package fakemcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func quote(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

func wait(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// answer returns the reply to a message, or "" if it gets none.
func (s *server) answer(ctx context.Context, message gjson.Result) string {
	id := message.Get("id").Raw
	method := message.Get("method").Str
	if id == "" || method == "" {
		return ""
	}
	if s.hang {
		wait(ctx, time.Hour)
	}
	failure := `{"code":-32601,"message":"Method not found"}`
	switch {
	case s.only2026:
		failure = `{"code":-32022,"message":"Unsupported protocol version",` +
			`"data":{"supported":["2026-07-28"]}}`
	case s.refuse == method:
		failure = `{"code":-32603,"message":"the database is locked"}`
	default:
		if result := s.result(ctx, method, message); result != "" {
			return fmt.Sprintf(cmp.Or(s.envelope, `{"jsonrpc":"2.0","id":%s,"result":%s}`), id, result)
		}
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":%s}`, id, failure)
}

func (s *server) result(ctx context.Context, method string, message gjson.Result) string {
	params := message.Get("params")
	capabilities := `{"tools":{},"resources":{}}`
	if s.resourcesOnly {
		capabilities = `{"resources":{}}`
		if strings.HasPrefix(method, "tools/") {
			return ""
		}
	}
	switch method {
	case "initialize":
		wait(ctx, s.slowStart)
		const greeting = `{"protocolVersion":%s,"capabilities":%s,` +
			`"serverInfo":{"name":"fakemcp","version":"1"}}`
		version := params.Get("protocolVersion").Raw
		return cmp.Or(s.greeting, fmt.Sprintf(greeting, version, capabilities))
	case "ping":
		return "{}"
	case "tools/list":
		wait(ctx, s.slowList)
		return cmp.Or(s.toolsJSON, s.page(max(int(params.Get("cursor").Int()), 1)))
	case "tools/call":
		text, failed := s.call(ctx, message)
		return fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"isError":%t}`, quote(text), failed)
	case "resources/list":
		return `{"resources":[{"uri":"fake://note","name":"note","mimeType":"text/plain"},` +
			`{"uri":"fake://blob","name":"blob"}]}`
	case "resources/templates/list":
		return `{"resourceTemplates":[{"uriTemplate":"fake://user/{id}","name":"user"}]}`
	case "resources/read":
		return map[string]string{
			"fake://note": `{"contents":[{"uri":"fake://note","text":"a note"}]}`,
			"fake://blob": `{"contents":[{"uri":"fake://blob","blob":"YSBibG9iCg=="}]}`,
		}[params.Get("uri").Str]
	}
	return ""
}

func (s *server) page(number int) string {
	names := split(s.tools)
	next := ""
	if number > 1 {
		names = []string{"page" + strconv.Itoa(number)}
	}
	if s.pages < 0 || number < s.pages {
		next = fmt.Sprintf(`,"nextCursor":"%d"`, number+1)
	}
	tools := make([]string, len(names))
	for i, name := range names {
		properties := `{"text":{"type":"string","description":"What to say"}}`
		if name == "add" {
			properties = `{"a":{"type":"number"},"b":{"type":"number"}},"required":["a","b"]`
		}
		const tool = `{"name":%s,"description":%s,"inputSchema":{"type":"object","properties":%s},` +
			`"annotations":{"readOnlyHint":%t}}`
		description := "Runs the fake tool " + name + "."
		isReadOnly := slices.Contains(split(s.readOnly), name)
		tools[i] = fmt.Sprintf(tool, quote(name), quote(description), properties, isReadOnly)
	}
	return `{"tools":[` + strings.Join(tools, ",") + "]" + next + "}"
}

func (s *server) call(ctx context.Context, request gjson.Result) (text string, failed bool) {
	arguments := request.Get("params.arguments")
	switch request.Get("params.name").Str {
	case "echo":
		return arguments.Get("text").String(), false
	case "add":
		return fmt.Sprint(arguments.Get("a").Num + arguments.Get("b").Num), false
	case "inspect":
		dir, _ := os.Getwd()
		return fmt.Sprintf("cwd=%s\nargs=%q\n%s", dir, s.args, strings.Join(os.Environ(), "\n")), false
	case "fail":
		return "it went wrong", true
	case "flaky":
		return "every other call fails", request.Get("id").Int()%2 == 0
	case "big":
		return strings.Repeat("x", int(cmp.Or(arguments.Get("text").Int(), 10_000))), false
	case "sleep":
		duration, err := time.ParseDuration(arguments.Get("text").Str)
		wait(ctx, duration)
		return "slept", err != nil
	}
	return arguments.Raw, false
}
