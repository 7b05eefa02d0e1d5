package realcline

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/internal/testutil"
	"clinectl/internal/testutil/fakeoauth"
)

type quirks = fakeoauth.Quirks

// oddLogin is an authorization server, and what becomes of a login there.
type oddLogin struct {
	name      string
	quirks    quirks
	hasClient bool // the entry names an app that was registered beforehand

	clineFails bool
	refusal    string // what clinectl says, if it does not log in
}

const wrongParty = "would be sent to another party"

var oddLogins = []oddLogin{
	{name: "usual"},
	{name: "sse", quirks: quirks{SSE: true}},
	{name: "open-handshake", quirks: quirks{OpenHandshake: true}},
	{name: "unquoted-challenge", quirks: quirks{UnquotedMetadata: true}},
	{name: "bare-challenge", quirks: quirks{BareChallenge: true}},
	{name: "resource-is-origin", quirks: quirks{ResourceIsOrigin: true}},
	{name: "no-resource", quirks: quirks{NoResource: true}},
	{name: "no-metadata", quirks: quirks{NoMetadata: true}},
	{name: "issuer-with-slash", quirks: quirks{IssuerSlash: true}},
	{name: "other-issuer", quirks: quirks{OtherIssuer: true}},
	{name: "gateway", quirks: quirks{Gateway: true}},
	{name: "omits-pkce", quirks: quirks{OmitsPKCE: true}},
	{name: "promises-issuer", quirks: quirks{PromisesIssuer: true}},
	{name: "policy-in-query", quirks: quirks{PolicyInQuery: true}},
	{name: "wrong-types", quirks: quirks{WrongTypes: true}},
	{name: "registers-with-200", quirks: quirks{RegistersWith200: true}},
	{name: "registered-scopes", quirks: quirks{OnlyRegisteredScopes: true}},
	{name: "registered-scopes-of-an-app", quirks: quirks{OnlyRegisteredScopes: true}, hasClient: true},
	{name: "refuses-offline", quirks: quirks{RefusesOffline: true}},
	{name: "denies-offline", quirks: quirks{DeniesOffline: true}},
	{name: "needs-offline", quirks: quirks{NeedsOffline: true}},
	{name: "secret-in-form", quirks: quirks{SecretInForm: true}},
	{name: "secret-in-header", quirks: quirks{SecretInHeader: true}},
	{name: "odd-lifetime", quirks: quirks{OddLifetime: true}},
	{name: "long-tokens", quirks: quirks{LongTokens: true}},
	{
		name:      "like-entra",
		quirks:    quirks{OpenID: true, OmitsPKCE: true, NoRegistration: true, SecretInForm: true},
		hasClient: true,
	},
	{name: "unannounced-form", quirks: quirks{SecretInForm: true, HidesMethod: true}, clineFails: true},

	{name: "borrowed-login", quirks: quirks{BorrowedLogin: true}, refusal: wrongParty},
	{name: "mixed-up", quirks: quirks{MixedUp: true}, refusal: wrongParty},

	{name: "foreign-resource", quirks: quirks{ForeignResource: true}, clineFails: true, refusal: "meant for another"},
	{name: "redirects-tokens", quirks: quirks{RedirectsTokens: true}, clineFails: true, refusal: "another origin"},
	{name: "only-plain-pkce", quirks: quirks{OnlyPlainPKCE: true}, clineFails: true, refusal: "S256"},
	{name: "no-registration", quirks: quirks{NoRegistration: true}, clineFails: true, refusal: "--client-id ID"},
	{name: "refuses-clients", quirks: quirks{RefusesClients: true}, clineFails: true, refusal: "refuses to register"},
	{name: "down", quirks: quirks{Down: true}, clineFails: true, refusal: "try again"},
}

// clineLogins has Cline log in to each server of a settings file, and prints the errors by name.
// With "refresh" it gets no browser, so it succeeds only with a login that the entry has.
const clineLogins = `
import { readFileSync } from "node:fs"
import { authorizeMcpServerOAuth } from "@cline/core"
const [mode, ...files] = process.argv.slice(2)
const errors = {}
for (const filePath of files) {
	for (const serverName of Object.keys(JSON.parse(readFileSync(filePath, "utf8")).mcpServers)) {
		const openUrl = (page) => {
			if (mode === "refresh") throw new Error("it wants a new login")
			fetch(page).catch(() => {})
		}
		await authorizeMcpServerOAuth({ serverName, filePath, openUrl, timeoutMs: 60000 })
			.catch((error) => { errors[serverName] = error.message })
	}
}
console.log(JSON.stringify(errors))
process.exit(0)`

func clineErrors(t *testing.T, mode string, files ...string) map[string]string {
	t.Helper()
	var failures map[string]string
	output := testutil.Node(t, clineLogins, append([]string{mode}, files...)...)
	if err := json.Unmarshal(output, &failures); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return failures
}

// start starts the servers, and returns a home folder whose settings name them.
func (odd oddLogin) start(t *testing.T) (*fakeoauth.Server, testutil.Home) {
	t.Helper()
	server, err := fakeoauth.Start(odd.quirks)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	transport := "streamableHttp"
	if odd.quirks.SSE {
		transport = "sse"
	}
	entry := fmt.Sprintf(`"type": %q, "url": %q`, transport, server.URL)
	if odd.hasClient {
		entry += fmt.Sprintf(`, "oauthClient": {"clientId": %q, "clientSecret": %q}`,
			fakeoauth.ClientID, fakeoauth.ClientSecret)
	}
	home := testutil.NewHome(t)
	home.Env = []string{"BROWSER=browser"}
	home.Write(testutil.SettingsFile, fmt.Sprintf(`{"mcpServers": {%q: {%s}}}`, odd.name, entry))
	return server, home
}

func settingsOf(home testutil.Home) string { return filepath.Join(home.Dir, testutil.SettingsFile) }

// TestClineAtOddAuthorizationServers holds the table to what Cline's own login does, and has the
// proxy refresh each login that Cline has made.
func TestClineAtOddAuthorizationServers(t *testing.T) {
	t.Parallel()
	testutil.NPM(t) // so that -short skips at once
	var servers []*fakeoauth.Server
	var homes []testutil.Home
	var files []string
	for _, odd := range oddLogins {
		server, home := odd.start(t)
		servers = append(servers, server)
		homes = append(homes, home)
		files = append(files, settingsOf(home))
	}
	failures := clineErrors(t, "login", files...)
	for i, odd := range oddLogins {
		failure, failed := failures[odd.name]
		if failed != odd.clineFails {
			t.Errorf("%s: the table is wrong about Cline, whose error is %q", odd.name, failure)
		}
		if !failed && !odd.quirks.NeedsOffline { // there Cline gets no refresh token
			homes[i].Run("mcp", "wrap", odd.name)
			expectRefresh(t, servers[i], homes[i], odd.name)
		}
	}
}

// TestLoginWhereverClineCan also has Cline, and then the proxy, refresh each login.
func TestLoginWhereverClineCan(t *testing.T) {
	t.Parallel()
	testutil.NPM(t) // so that -short skips at once
	servers := map[string]*fakeoauth.Server{}
	homes := map[string]testutil.Home{}
	var forCline []string
	for _, odd := range oddLogins {
		server, home := odd.start(t)
		output, err := home.Command("mcp", "login", odd.name).CombinedOutput()
		if odd.refusal != "" {
			odd.expectRefusal(t, server, string(output), err)
			continue
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", odd.name, err, output)
			continue
		}
		server.Expire()
		servers[odd.name] = server
		homes[odd.name] = home
		forCline = append(forCline, settingsOf(home))
	}
	for name, failure := range clineErrors(t, "refresh", forCline...) {
		t.Errorf("%s: Cline cannot refresh the login: %s", name, failure)
	}
	for name, home := range homes {
		home.Run("mcp", "wrap", name)
		expectRefresh(t, servers[name], home, name)
	}
}

func (odd oddLogin) expectRefusal(t *testing.T, server *fakeoauth.Server, output string, err error) {
	t.Helper()
	said := strings.Join(strings.Fields(output), " ")
	if err == nil || !strings.Contains(said, odd.refusal) {
		t.Errorf("%s: want a refusal with %q, got %v\n%s", odd.name, odd.refusal, err, output)
	}
	if !odd.quirks.Down && strings.Contains(said, "try again") {
		t.Errorf("%s: a lasting failure is to be tried again:\n%s", odd.name, output)
	}
	if !odd.clineFails && odd.refusal != wrongParty {
		t.Errorf("%s: only a wrong party is a reason to refuse what Cline does", odd.name)
	}
	if server.TokenRequests() > 0 {
		t.Errorf("%s: the code was sent", odd.name)
	}
}

func expectRefresh(t *testing.T, server *fakeoauth.Server, home testutil.Home, name string) {
	t.Helper()
	server.Expire()
	if output, err := home.Command("mcp", "call", name, "inspect").CombinedOutput(); err != nil {
		t.Errorf("%s: the proxy cannot refresh the login: %v\n%s", name, err, output)
	}
}
