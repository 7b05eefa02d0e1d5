//go:build unix

// Package conformance runs the official MCP conformance suite against the proxy.
package conformance

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"clinectl/internal/testutil"
)

// conformanceClient stands where Cline would: the SDK's client over stdio, with the proxy between
// it and the suite's server. It logs in, as a person would, when the proxy says that the server
// wants a login or a wider one.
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
clinectl("wrap", "--no-verify") // a check would use up the answers that the suite keeps for a first request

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

// unsupported are the scenarios that are not run, each with the reason.
var unsupported = map[string]string{
	"auth/basic-cimd": "clinectl has no web address at which to publish a client's metadata",
}

// failForTheFirstRequest are the checks that fail because the proxy passes on Cline's initialize
// first. Only a refusal of that tells it to speak the 2026 protocol.
var failForTheFirstRequest = []string{
	"sep-2575-http-client-sends-version-header",
	"sep-2575-client-populates-meta",
	"sep-2575-client-sends-client-info",
}

// laxerAsClineIs are the checks that demand a refusal where Cline logs in, and no code or token
// goes to a wrong party. clinectl must log in there too. The table of authorization servers in
// the realcline tests has each of them, beside those that it does refuse.
var laxerAsClineIs = []string{
	"sep-2468-client-no-normalization",         // the issuer differs by a slash at its end
	"sep-2468-client-reject-missing-iss",       // the answer does not name its issuer, though promised
	"sep-2468-client-validate-metadata-issuer", // the metadata has another issuer, as Atlassian's has
}

var (
	scenarioLine = regexp.MustCompile(`(?m)^  - (\S+) (.*)`)
	failedCheck  = regexp.MustCompile(`\[([\w-]+) *\] (?:FAILURE|WARNING)`)
)

// TestConformance runs every client scenario of the suite, but for those skipped with a reason.
func TestConformance(t *testing.T) {
	suite := installSuite(t)
	list, err := suite.run(t, "list", "--client")
	scenarios := scenarioLine.FindAllStringSubmatch(list, -1)
	if err != nil || len(scenarios) == 0 {
		t.Fatalf("the suite lists no scenario: %v\n%s", err, list)
	}
	for _, scenario := range scenarios {
		name := scenario[1]
		t.Run(name, func(t *testing.T) {
			if reason := unsupported[name]; reason != "" {
				t.Skip(reason)
			}
			if scenario[2] == "[extension]" {
				t.Skip("an extension of the protocol that Cline lacks too")
			}
			suite.checkScenario(t, name)
		})
	}
}

// suite holds the paths and command lines that a run of the conformance suite needs.
type suite struct {
	node, program, loopbackOnly string
	client, browser             string
}

func installSuite(t *testing.T) suite {
	t.Helper()
	const name = "@modelcontextprotocol/conformance"
	node := filepath.Join(testutil.Conda(t, "nodejs=22.22.3"), "node")
	packages := testutil.NPM(t, name+"@0.2.0-alpha.12")
	return suite{
		node:         node,
		program:      filepath.Join(packages, "node_modules", name, "dist/index.js"),
		loopbackOnly: testutil.LoopbackOnly(t),
		client:       node + " " + testutil.Script(t, conformanceClient),
		browser:      node + " " + testutil.Script(t, "await fetch(process.argv[2])"),
	}
}

func (s suite) run(t *testing.T, args ...string) (string, error) {
	args = append([]string{"--import", s.loopbackOnly, s.program}, args...)
	command := exec.CommandContext(t.Context(), s.node, args...)
	command.Dir = t.TempDir()
	command.Env = append(testutil.HomeEnv(command.Dir), "CLINECTL="+testutil.Clinectl(t), "BROWSER="+s.browser)
	output, err := command.CombinedOutput()
	return ansi.Strip(string(output)), err
}

func (s suite) checkScenario(t *testing.T, name string) {
	output, err := s.run(t, "client", "--scenario", name, "--command", s.client, "--timeout", "120000")
	failed := failedCheck.FindAllStringSubmatch(output, -1)
	if err != nil && len(failed) == 0 {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, check := range failed {
		if !slices.Contains(failForTheFirstRequest, check[1]) && !slices.Contains(laxerAsClineIs, check[1]) {
			t.Fatalf("%s has failed:\n%s", check[1], output)
		}
	}
}
