package probe

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/testutil"
)

// fault is a way to misbehave, with the verdicts and rules that it earns over stdio, and over HTTP if it applies there.
type fault struct {
	name         string
	flags        []string
	stdio, rules string
	remote       string
	says         string
}

func faults() []fault {
	const good = `{"name":"good","inputSchema":{"type":"object"}}`
	tools := func(more string) []string { return []string{"-tools-json", `{"tools":[` + good + "," + more + "]}"} }
	greeting := func(version, rest string) []string {
		return []string{"-greeting", `{"protocolVersion":"` + version + `",` + rest + "}"}
	}
	output := func(property string) []string {
		return tools(`{"name":"odd","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"p":{` + property +
			`}}}}`)
	}
	const info, capable = `"serverInfo":{"name":"x","version":"1"}`, `"capabilities":{"tools":{}}`
	return []fault{
		{"healthy", nil, "yyy", "", "yyy", ""},
		{"pings the client", []string{"-ping"}, "yyy", "", "", ""},
		{"logs to stderr", []string{"-stderr", "error: only a log"}, "yyy", "", "", ""},
		{"logs JSON to stdout", []string{"-noise", `{"level":"info"}`}, "yyy", "", "", ""},
		{"prints a number", []string{"-noise", "42"}, "yyy", "", "", ""},
		{"prints a blank line", []string{"-noise", " \r"}, "yyy", "", "", ""},
		{"prints a line", []string{"-noise", "listening"}, "nyy", "stdout-noise", "", `"listening"`},
		{"prints null", []string{"-noise", "null"}, "nyy", "stdout-noise", "", `"null"`},
		{"prints no line end", []string{"-banner", "Starting..."}, "nnn", "stdout-noise", "", `"Starting..."`},
		{"exits", []string{"-stderr", "no database", "-exit", "3"}, "nnn", "exited", "", "exit status 3"},
		{"prints its usage", []string{"-noise", "usage: fake DIR", "-exit", "2"}, "nnn", "exited", "", "usage: fake DIR"},
		{"pages", []string{"-pages", "3"}, "yyy", "paged-tools", "yyy", `"page2", "page3"`},
		{"pages without end", []string{"-pages", "-1"}, "yyy", "paged-tools", "", "more pages"},
		{"repeats a cursor", []string{"-tools-json", `{"tools":[` + good + `],"nextCursor":"again"}`}, "yyy",
			"paged-tools", "yyy", "no end"},
		{"null cursor", []string{"-tools-json", `{"tools":[` + good + `],"nextCursor":null}`}, "ynn", "tool-schema", "nnn", "nextCursor"},
		{"tool without a schema", tools(`{"name":"bare"}`), "ynn", "tool-schema tool-schema", "nnn", `"bare"`},
		{"schema of a string", tools(`{"name":"odd","inputSchema":{"type":"string"}}`), "ynn", "tool-schema", "nnn", `"odd"`},
		{"schema without a type", tools(`{"name":"odd","inputSchema":{}}`), "ynn", "tool-schema", "nnn", `"type"`},
		{"property that is true", tools(`{"name":"odd","inputSchema":{"type":"object","properties":{"p":true}}}`), "ynn",
			"tool-schema", "nnn", `"p"`},
		{"null description", tools(`{"name":"odd","description":null,"inputSchema":{"type":"object"}}`), "ynn",
			"tool-schema", "nnn", "description"},
		{"output schema of a list", tools(`{"name":"odd","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`), "ynn",
			"tool-schema", "nnn", "outputSchema"},
		{"output schema that refers to nothing", output(`"$ref":"#/$defs/gone"`), "yyy", "", "nyy", ""},
		{"output schema that refers to itself", output(`"$ref":"#"`), "yyy", "", "yyy", ""},
		{"output schema of an unknown type", output(`"type":"int"`), "yyy", "", "nyy", ""},
		{"output schema with nullable alone", output(`"nullable":true`), "yyy", "", "nyy", ""},
		{"output schema with an empty enum", output(`"enum":[]`), "yyy", "", "nyy", ""},
		{"output schema of draft 4", output(`"type":"number","exclusiveMinimum":true`), "yyy", "", "nyy", ""},
		{"tool for an app", tools(`{"name":"ui","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["app"]}}}`), "yyy",
			"hidden-tool", "yyy", `"ui"`},
		{"tool for both", tools(`{"name":"ui","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["app","model"]}}}`), "yyy", "",
			"yyy", ""},
		{"empty list", []string{"-tools", ""}, "yyy", "no-tools", "yyy", "no tools"},
		{"resources alone", []string{"-resources-only"}, "nyy", "refused no-tools", "nyy", "no tools"},
		{"undeclared tools", greeting("2025-06-18", info+`,"capabilities":{}`), "yny", "no-tools-capability", "yny", "capability"},
		{"old version", greeting("2024-10-07", info+","+capable), "yyy", "", "yyy", ""},
		{"unknown version", greeting("2030-01-01", info+","+capable), "ynn", "protocol-version", "nnn", "2030-01-01"},
		{"no server info", greeting("2025-06-18", capable), "ynn", "bad-answer", "nnn", "serverInfo"},
		{"only 2026", []string{"-only-2026"}, "nnn", "protocol-version", "nnn", "2026-07-28"},
		{"refuses initialize", []string{"-refuse", "initialize"}, "nnn", "refused", "nnn", "the database is locked"},
		{"refuses the list", []string{"-refuse", "tools/list"}, "nnn", "refused", "nnn", "the database is locked"},
		{"null error", []string{"-envelope", `{"jsonrpc":"2.0","id":%s,"result":%s,"error":null}`}, "ynn", "bad-answer", "", `"error"`},
		{"no jsonrpc field", []string{"-envelope", `{"id":%s,"result":%s}`}, "ynn", "bad-answer", "", "jsonrpc"},
		{"id as text", []string{"-envelope", `{"jsonrpc":"2.0","id":"%s","result":%s}`}, "nyy", "bad-answer", "", "as a string"},
	}
}

func TestFaults(t *testing.T) {
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			env := machine(t)
			result := Verify(t.Context(), env, fake(t, f.flags...), Options{})
			expect(t, result, f.stdio, f.rules, f.says)
			if result.OK == strings.Contains(f.stdio, "n") {
				t.Errorf("ok is %v with the verdicts %s", result.OK, f.stdio)
			}
			if exact := Verify(t.Context(), env, fake(t, f.flags...), Options{Exact: true}); verdicts(exact) != f.stdio {
				t.Errorf("exact runs give %s, want %s: %+v", verdicts(exact), f.stdio, exact.Findings)
			}
			if f.remote == "" {
				return
			}
			for _, server := range f.remoteServers(t) {
				if result := Verify(t.Context(), env, server, Options{}); verdicts(result) != f.remote {
					t.Errorf("over %s got %s, want %s: %+v", server.Type, verdicts(result), f.remote, result.Findings)
				}
			}
		})
	}
}

func (f fault) remoteServers(t *testing.T) []config.Server {
	return []config.Server{
		fakeRemote(t, "sse", config.SSE, f.flags...),
		fakeRemote(t, "http", config.StreamableHTTP, f.flags...),
		fakeRemote(t, "http", config.StreamableHTTP, append([]string{"-stream"}, f.flags...)...),
	}
}

// realClients lists each entry's tools with the CLI's own client, and with the SDK client as the
// legacy extension calls it. A failure gives null. Entries go a few at a time, so that none starves.
const realClients = `
import { readFileSync } from "node:fs";
import * as core from "@cline/core";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";

const filePath = process.argv[2];
const entries = Object.entries(JSON.parse(readFileSync(filePath, "utf8")).mcpServers);
const manager = new core.InMemoryMcpManager({ clientFactory: core.createDefaultMcpServerClientFactory({ settingsPath: filePath }) });
await core.registerMcpServersFromSettingsFile(manager, { filePath });

async function inEditor(entry) {
  const client = new Client({ name: "test", version: "1" });
  const Remote = entry.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  try {
    await client.connect(entry.url ? new Remote(new URL(entry.url)) : new StdioClientTransport({ ...entry, stderr: "ignore" }),
      { timeout: entry.timeout * 1000 });
    return (await client.request({ method: "tools/list" }, ListToolsResultSchema)).tools;
  } finally {
    await client.close();
  }
}
const names = (listing) => listing.then((tools) => tools.map((tool) => tool.name), () => null);
const results = {};
await Promise.all(Array.from({ length: 8 }, async () => {
  while (entries.length > 0) {
    const [name, entry] = entries.pop();
    const inCLI = manager.listTools(name).then((tools) => tools.filter(core.isMcpToolVisibleToModel));
    const [cli, legacy] = await Promise.all([names(inCLI), names(inEditor(entry))]);
    results[name] = { cli, legacy };
  }
}));
await manager.dispose();
process.stdout.write(JSON.stringify(results), () => process.exit());
`

func TestVerdictsAgreeWithTheRealClients(t *testing.T) {
	t.Parallel()
	var servers []config.Server
	add := func(name string, server config.Server) {
		// The real clients wait out this time on some faults, the CLI twice.
		server.Name = strings.ReplaceAll(name, " ", "-")
		server.Timeout = 8
		servers = append(servers, server)
	}
	for _, f := range faults() {
		add(f.name, fake(t, f.flags...))
		if f.remote != "" {
			for i, server := range f.remoteServers(t) {
				add(fmt.Sprint(f.name, " ", i), server)
			}
		}
	}
	add("framed", fake(t, "-framed"))
	add("sse by http", fakeRemote(t, "sse", config.StreamableHTTP))
	add("http by sse", fakeRemote(t, "http", config.SSE))
	add("foreign endpoint", fakeRemote(t, "sse", config.SSE, "-endpoint", "http://127.0.0.1:1"))
	data, err := config.Put(nil, servers...)
	if err != nil {
		t.Fatal(err)
	}
	var listed map[string]map[host.Host][]string
	settings := write(t, filepath.Join(t.TempDir(), "settings.json"), string(data))
	if err := json.Unmarshal(testutil.Node(t, realClients, settings), &listed); err != nil {
		t.Fatal(err)
	}
	if len(listed) != len(servers) {
		t.Fatalf("the real clients answered for %d of %d servers", len(listed), len(servers))
	}
	for _, result := range verifyAll(t, machine(t), servers) {
		for h, want := range listed[result.Name] {
			got := []string{}
			for _, tool := range result.Tools {
				if tool.Hosts.Has(h) {
					got = append(got, tool.Name)
				}
			}
			// Legacy stays connected when a server has no tools to ask for, and still uses its resources.
			works := want != nil || h == host.Legacy && strings.HasPrefix(result.Name, "resources-alone")
			if (result.Hosts[string(h)] == diag.Yes) != works || !slices.Equal(got, want) {
				t.Errorf("%s on %s: got %s with %v, but the real client gives %#v", result.Name, h, verdicts(result), got, want)
			}
		}
	}
}
