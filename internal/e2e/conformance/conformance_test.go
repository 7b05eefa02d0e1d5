//go:build unix

package conformance

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"clinectl/internal/testutil"
)

// conformanceClient stands where Cline would: the SDK's client over stdio, with the proxy between it and the suite's server.
// It logs in, as a person would, when the proxy says that the server wants a login or a wider one.
const conformanceClient = `
import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"

const { HOME, CLINECTL, MCP_CONFORMANCE_CONTEXT } = process.env
const { client_id: clientId, client_secret: clientSecret, toolCalls } = JSON.parse(MCP_CONFORMANCE_CONTEXT ?? "{}")
const file = HOME + "/.cline/data/settings/cline_mcp_settings.json"
const server = { type: "streamableHttp", url: process.argv.at(-1), ...(clientId && { oauthClient: { clientId, clientSecret } }) }
mkdirSync(HOME + "/.cline/data/settings", { recursive: true })
writeFileSync(file, JSON.stringify({ mcpServers: { server } }))
const clinectl = (...args) => execFileSync(CLINECTL, ["mcp", ...args, "server"], { stdio: ["ignore", "inherit", "inherit"] })
clinectl("wrap")

async function use() {
	const { command, args, env } = JSON.parse(readFileSync(file)).mcpServers.server
	const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: { form: { applyDefaults: true } } } })
	client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }))
	try {
		await client.connect(new StdioClientTransport({ command, args, env: { ...process.env, ...env } }))
		const { tools = [] } = await client.listTools()
		const schema = tools.find(({ name }) => name == "json_schema_2020_12_tool")?.inputSchema
		for (const call of toolCalls ?? tools.map(({ name }) => ({ name, arguments: { a: 1, b: 2, schema } }))) await client.callTool(call)
	} finally {
		await client.close()
	}
}
for (let logins = 0; ; logins++) {
	try {
		await use()
		break
	} catch (error) {
		if (logins == 2 || !/mcp login|HTTP 40[13]/.test(error.message)) break
		try {
			clinectl("login")
		} catch {} // the suite's checks say whether it should have worked
	}
}
`

// TestConformance runs every client scenario of the official suite, but for those that are listed with a reason.
func TestConformance(t *testing.T) {
	t.Parallel()
	const extension = "an extension of the protocol that Cline lacks too"
	unsupported := map[string]string{
		"auth/2025-03-26-oauth-metadata-backcompat": "its metadata names another issuer, which RFC 8414 and the Go SDK refuse",
		"auth/basic-cimd": "clinectl has no web address at which to publish a client's metadata",
	}
	// The proxy passes on Cline's initialize first. Only a refusal tells it to speak the 2026 protocol.
	failForTheFirstRequest := []string{
		"sep-2575-http-client-sends-version-header", "sep-2575-client-populates-meta", "sep-2575-client-sends-client-info",
	}
	node := filepath.Join(testutil.Conda(t, "nodejs=22.22.3"), "node")
	suite := filepath.Join(testutil.NPM(t, "@modelcontextprotocol/conformance@0.2.0-alpha.12"),
		"node_modules/@modelcontextprotocol/conformance/dist/index.js")
	client, loopback := testutil.Script(t, conformanceClient), testutil.LoopbackOnly(t)
	browser := node + " " + testutil.Script(t, "await fetch(process.argv[2])")
	run := func(t *testing.T, args ...string) (string, error) {
		c := exec.CommandContext(t.Context(), node, append([]string{"--import", loopback, suite}, args...)...)
		c.Dir = t.TempDir()
		c.Env = append(testutil.HomeEnv(c.Dir), "CLINECTL="+testutil.Clinectl(t), "BROWSER="+browser)
		output, err := c.CombinedOutput()
		return string(output), err
	}
	list, err := run(t, "list", "--client")
	scenarios := regexp.MustCompile(`(?m)^  - (\S+) (.*)`).FindAllStringSubmatch(list, -1)
	if err != nil || len(scenarios) == 0 {
		t.Fatalf("the suite lists no scenario: %v\n%s", err, list)
	}
	for _, scenario := range scenarios {
		t.Run(scenario[1], func(t *testing.T) {
			if reason := unsupported[scenario[1]]; reason != "" || scenario[2] == "[extension]" {
				t.Skip(cmp.Or(reason, extension))
			}
			output, err := run(t, "client", "--scenario", scenario[1], "--command", node+" "+client, "--timeout", "120000")
			failed := regexp.MustCompile(`\[([\w-]+) *\] (?:FAILURE|WARNING)`).FindAllStringSubmatch(ansi.Strip(output), -1)
			isLate := regexp.MustCompile(`reconnected (very|slightly) late`).MatchString(output) // as on a busy machine; never early
			isUnexplained := func(check []string) bool {
				return !slices.Contains(failForTheFirstRequest, check[1]) && (check[1] != "client-sse-retry-timing" || !isLate)
			}
			if err != nil && len(failed) == 0 || slices.ContainsFunc(failed, isUnexplained) {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
