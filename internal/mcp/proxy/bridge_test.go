package proxy

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil"
)

// statelessServer is the SDK's server, held to 2026-07-28. It reports on events what it has reached.
func statelessServer(events chan<- string) *mcp.Server {
	server := sdkServer(new(atomic.Int32),
		&mcp.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}, PageSize: 1, Instructions: "be kind"})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == methodInitialize {
				return nil, &jsonrpc.Error{Code: mcp.CodeUnsupportedProtocolVersion, Message: "unsupported protocol version"}
			}
			return next(ctx, method, request)
		}
	})
	server.AddSendingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "notifications/subscriptions/acknowledged" {
				defer func() { events <- "listening" }()
			}
			return next(ctx, method, request)
		}
	})
	text := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	schema := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
	server.AddTool(&mcp.Tool{Name: "confirm", InputSchema: schema},
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if answer, ok := request.Params.InputResponses["sure.1"].(*mcp.ElicitResult); ok {
				return text(answer.Action + " " + request.Params.RequestState), nil
			}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure.1": &mcp.ElicitParams{Message: "sure?"}},
				RequestState: "step-1"}, nil
		})
	server.AddTool(&mcp.Tool{Name: "wait", InputSchema: schema},
		func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			events <- "waiting"
			<-ctx.Done()
			events <- "cancelled"
			return nil, ctx.Err()
		})
	return server
}

func bridged(t *testing.T, transport config.Transport, server *mcp.Server) *client {
	if transport != config.Stdio {
		options := &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}
		return dial(t, transport, serve(t, sdkHandler(transport, server, options).ServeHTTP))
	}
	cline, conn := connect(t, testEnv(t), wrap.Options{})
	if _, err := server.Connect(t.Context(), &mcp.IOTransport{Reader: conn, Writer: conn}, nil); err != nil {
		t.Fatal(err)
	}
	return cline
}

func TestBridgesTheStatelessProtocol(t *testing.T) {
	for _, transport := range []config.Transport{config.Stdio, config.StreamableHTTP} {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			events := make(chan string, 8)
			reached := func(want string) {
				if got := <-events; got != want {
					t.Fatalf("the server is %s, want %s", got, want)
				}
			}
			server := statelessServer(events)
			cline := bridged(t, transport, server)
			got := cline.initialize(`{"elicitation":{"form":{}}}`).Get("result.[protocolVersion,serverInfo.name,instructions," +
				"capabilities.tools.listChanged]").Raw
			if got != `["2025-11-25","sdk","be kind",true]` {
				t.Errorf("initialize gave %s", got)
			}
			reached("listening")
			cline.ask(1, methodListTools, "{}")
			cline.expect("result.tools.#.name", `["confirm","echo","wait"]`)
			cline.ask(2, "ping", "{}")
			cline.expect("id", "2", "result", "{}")

			cline.ask(3, methodCallTool, `{"name":"confirm","arguments":{"region":"Zürich"}}`)
			cline.reply(cline.expect("method", "elicitation/create", "params.message", "sure?"), `{"action":"accept"}`)
			cline.expect("id", "3", "result.content.0.text", "accept step-1")

			cline.callTool(4, "wait")
			reached("waiting")
			cline.say(newCancellation("4").raw)
			reached("cancelled")

			server.RemoveTools("wait")
			cline.expect("method", "notifications/tools/list_changed")
		})
	}
}

func TestClineGetsTheToolsOfAStatelessServer(t *testing.T) {
	t.Parallel()
	server := helper(t, "stateless")
	server.Name = "modern"
	server.Timeout = 120
	server.Args = []string{"mcp", "proxy", "--", server.Command}
	server.Command = testutil.Clinectl(t)
	settings, err := config.Put(nil, server)
	must(t, err)
	path := filepath.Join(t.TempDir(), "settings.json")
	must(t, os.WriteFile(path, settings, 0o600))
	out := testutil.Node(t, `
		import * as cline from "@cline/core";
		const path = process.argv[2];
		const manager = new cline.InMemoryMcpManager({ clientFactory: cline.createDefaultMcpServerClientFactory({ settingsPath: path }) });
		await cline.registerMcpServersFromSettingsFile(manager, { filePath: path });
		const tools = await manager.listTools("modern");
		const result = await manager.callTool({ serverName: "modern", toolName: "echo", arguments: { text: "hello" } });
		console.log(...tools.map((tool) => tool.name), result.content[0].text);
		await manager.dispose();`, path)
	if got := strings.TrimSpace(string(out)); got != "confirm echo wait hello" {
		t.Errorf("got %q", got)
	}
}

func TestBridgesAServerThatNamesItsProtocolOnlyInItsRefusal(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.ask(1, methodInitialize, "{}")
	for range 2 {
		server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw +
			`,"error":{"code":-32022,"message":"no","data":{"supported":["2026-07-28"]}}}`)
	}
	cline.expect("id", "1", "result.capabilities", `{"tools":{}}`)
	cline.ask(2, methodListTools, "{}")
	server.expect("params."+metaPrefix+"protocolVersion", "2026-07-28")
}

func TestBridgeFailsAQuestionThatTheClientCannotAnswer(t *testing.T) {
	cline := bridged(t, config.Stdio, statelessServer(make(chan string, 8)))
	cline.initialize("{}")
	cline.callTool(1, "confirm")
	cline.expectError(1, "elicitation/create")
}

func TestBridgeKeepsTheSessionsState(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	const meta = "params." + metaPrefix
	cline.ask(0, methodInitialize, `{"protocolVersion":"2024-11-05","clientInfo":{"name":"cline"}}`)
	server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw + `,"error":{"code":-32601,"message":"no"}}`)
	discover := server.expect("method", "server/discover", meta+"clientInfo.name", "cline", meta+"clientCapabilities", "{}")
	cline.ask(1, "logging/setLevel", `{"level":"debug"}`) // before the reply to initialize
	server.reply(discover, `{"supportedVersions":["2026-07-28"],"capabilities":{"resources":{"subscribe":true}}}`)
	cline.expect("id", "0", "result.protocolVersion", "2024-11-05")
	cline.expect("id", "1", "result", "{}")

	cline.ask(2, "resources/subscribe", `{"uri":"a:b"}`)
	listen := server.expect("method", "subscriptions/listen", "params.notifications", `{"resourceSubscriptions":["a:b"]}`)
	cline.ask(3, "resources/unsubscribe", `{"uri":"a:b"}`)
	server.expect("method", methodCancelled, "params.requestId", listen.Get("id").Raw)
	cline.ask(4, methodRead, `{"uri":"a:b","_meta":{"progressToken":7}}`)
	server.expect("id", "4", meta+"protocolVersion", "2026-07-28", meta+"logLevel", "debug", "params._meta.progressToken", "7")
}

func TestAnOrdinaryRefusalOfInitializeReachesCline(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.ask(1, methodInitialize, "{}")
	server.hear()
	const refusal = `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no licence"}}`
	server.say(refusal)
	server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw + `,"error":{"code":-32601,"message":"unknown"}}`)
	if got := cline.hear().Raw; got != refusal {
		t.Errorf("got %s", got)
	}
}

func TestFixesWhatClineWouldMisreadInTheStatelessProtocol(t *testing.T) {
	cline, server := between(t, wrap.Options{})
	cline.ask(0, methodInitialize, "{}")
	server.say(`{"jsonrpc":"2.0","id":` + server.hear().Get("id").Raw + `,"error":{"code":-32022,"message":"no"}}`)
	server.reply(server.hear(), `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	cline.expect("id", "0")

	cline.ask(1, methodListTools, "{}")
	server.reply(server.hear(), `{"tools":[{"name":"a","outputSchema":{"type":"array"}}],"nextCursor":""}`)
	server.reply(server.expect("params.cursor", ""), `{"tools":[{"name":"b"}]}`)
	cline.expect("result.tools", `[{"name":"a"},{"name":"b"}]`, "result.nextCursor", "")

	cline.callTool(2, "a")
	server.reply(server.hear(), `{"content":[],"structuredContent":[1,2]}`)
	cline.expect("result.content.0.text", "[1,2]", "result.structuredContent", "")
}
