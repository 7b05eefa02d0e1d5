package probe

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/testutil"
	"clinectl/internal/testutil/fakemcp"
	"clinectl/platform"
)

func wrapped(t *testing.T, env platform.Env, spec wrap.Spec) config.Server {
	outer, err := wrap.Outer(env, spec)
	if err != nil {
		t.Fatal(err)
	}
	outer.Command = testutil.Clinectl(t)
	return outer
}

func TestTheProxyFixesWhatItIsOfferedFor(t *testing.T) {
	t.Parallel()
	env := machine(t, "WHO=me")
	fixed := map[string]bool{}
	withUser := fakeRemote(t, "http", config.StreamableHTTP)
	referring := fake(t)
	withUser.URL = strings.Replace(withUser.URL, "//", "//me:secret@", 1)
	referring.Env = map[string]string{"A": "${env:WHO}"}
	servers := []config.Server{withUser, referring}
	for _, f := range faults() {
		if slices.Contains(f.flags, "-only-2026") { // the fake refuses that protocol too; the proxy's tests have a real server
			continue
		}
		servers = append(servers, fake(t, f.flags...))
		if f.remote != "" {
			servers = append(servers, f.remoteServers(t)[1])
		}
	}
	for i, result := range verifyAll(t, env, servers) {
		offered := slices.IndexFunc(result.Findings, func(f diag.Finding) bool { return f.EntryFix == diag.FixByProxy })
		if offered < 0 {
			continue
		}
		fixed[result.Findings[offered].Rule] = true
		after := Verify(t.Context(), env, wrapped(t, env, wrap.Spec{Server: servers[i]}), Options{})
		if verdicts(after) != "yyy" || len(after.Findings) > 0 {
			t.Errorf("%s\nis not fixed: %s %+v", result.Findings[offered].Message, verdicts(after), after.Findings)
		}
	}
	for _, rule := range []diag.Rule{ruleNoise, rulePaged, ruleToolSchema, ruleUnreachable, ruleUnexpanded} {
		if !fixed[rule.ID] {
			t.Errorf("the proxy is never offered for %s", rule.ID)
		}
	}
}

func TestVerifyingWritesNoLog(t *testing.T) {
	env := machine(t)
	folder := filepath.Join(env.Dir, "logs")
	server := wrapped(t, env, wrap.Spec{Server: fake(t), Options: wrap.Options{Log: filepath.Join(folder, "calls.jsonl")}})
	expect(t, Verify(t.Context(), env, server, Options{}), "yyy", "")
	if platform.Exists(folder) {
		t.Error("the log's folder was made")
	}
}

func TestTheProxysAdviceDoesNotLeadBackToVerify(t *testing.T) {
	env := machine(t)
	server := wrapped(t, env, wrap.Spec{Server: config.Server{Type: config.Stdio, Command: "no-such-program"}})
	result := Verify(t.Context(), env, server, Options{})
	expect(t, result, "nnn", "cannot-start", "install it")
	if strings.Contains(fmt.Sprint(result.Findings), "mcp verify") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestASecretInAURLIsNeverShownInParts(t *testing.T) {
	const password = "k3y@zq^xv/wj9#rr"
	env := machine(t, "CLINECTL_SECRET_STORE=file")
	store := secrets.Store{Env: env}
	for name, value := range map[string]string{"password": password, "url": "http://me:" + password + "@[::1/mcp"} {
		if _, err := store.Set(t.Context(), name, value); err != nil {
			t.Fatal(err)
		}
	}
	handler, _ := fakemcp.Handler("http")
	guarded := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, got, _ := r.BasicAuth(); got != password || r.URL.Path != "/mcp" {
			http.Error(w, "no entry for "+got, http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	withPassword := strings.Replace(guarded.URL, "//", "//me:${secret:password}@", 1)
	for address, want := range map[string]string{withPassword: "yyy", withPassword + "/other": "nnn", "${secret:url}": "nnn"} {
		guarded.URL = address
		result := Verify(t.Context(), env, wrapped(t, env, wrap.Spec{Server: guarded}), Options{})
		said := fmt.Sprint(result.Findings)
		if verdicts(result) != want || slices.ContainsFunc([]string{"k3y", "zq", "xv", "wj9"}, func(part string) bool {
			return strings.Contains(said, part)
		}) {
			t.Errorf("%s gives %s: %s", address, verdicts(result), said)
		}
	}
}

func TestCommandThatListensOnAPort(t *testing.T) {
	t.Parallel()
	for flag, line := range map[string]string{"-noise": "Listening on http://0.0.0.0:8123", "-stderr": "Server running on port 8123"} {
		server := fake(t, flag, line, "-hang")
		server.Timeout = 3
		expect(t, Verify(t.Context(), machine(t), server, Options{}), "nnn", "wrong-transport", "stdio mode", "http://localhost:8123/mcp")
		expect(t, Verify(t.Context(), machine(t), server, Options{Hosts: host.Set{host.CLI}}), "n--", "wrong-transport")
		// One that answers too has only a dashboard there.
		if result := Verify(t.Context(), machine(t), fake(t, flag, line), Options{}); verdicts(result)[1:] != "yy" {
			t.Errorf("got %+v", result.Findings)
		}
	}
}

func TestAnnouncedListener(t *testing.T) {
	for line, want := range map[string]string{
		"INFO: Uvicorn running on http://127.0.0.1:8000 (Press CTRL+C to quit)": "http://localhost:8000/mcp",
		"SSE endpoint: https://localhost:3443/sse":                              "https://localhost:3443/sse",
		"listening on :8080":                                        "http://localhost:8080/mcp",
		"server running on stdio":                                   "",
		"starting at 12:30:45":                                      "",
		"connecting to localhost:5432":                              "",
		"Starting with the database postgres://localhost:5432/shop": "",
	} {
		if got := announcedListener(line); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestOnlyTheCLISeesTheShellsTLSSettings(t *testing.T) {
	handler, _ := fakemcp.Handler("http")
	secure := httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	server := config.Server{Type: config.StreamableHTTP, URL: secure.URL + "/mcp"}
	unchecked := machine(t, "NODE_TLS_REJECT_UNAUTHORIZED=0")
	expect(t, Verify(t.Context(), unchecked, server, Options{}), "ynn", "tls tls", "turns the check off")
	expect(t, Verify(t.Context(), unchecked, wrapped(t, unchecked, wrap.Spec{Server: server}), Options{}), "ynn", "tls tls")
	result := Verify(t.Context(), unchecked, server, Options{Hosts: host.Set{host.CLI}, Exact: true})
	expect(t, result, "y--", "tls")
	if !result.OK {
		t.Error("a warning counts as a failure")
	}
	expect(t, Verify(t.Context(), unchecked, serve(t, handler), Options{}), "yyy", "")

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	trusting := machine(t, "NODE_EXTRA_CA_CERTS="+write(t, filepath.Join(t.TempDir(), "ca.pem"), string(certificate)))
	entry := wrapped(t, trusting, wrap.Spec{Server: server})
	expect(t, Verify(t.Context(), trusting, entry, Options{}), "yyy", "")

	// An older clinectl wrote the entry without the editor's network settings.
	delete(entry.Env, "CLINECTL_ENV_CLINECTL_NETWORK")
	result = Verify(t.Context(), trusting, entry, Options{})
	expect(t, result, "ynn", "shell-variable", "NODE_EXTRA_CA_CERTS", "clinectl mcp wrap")
}

func TestScriptThatExistsOnlyUnderHome(t *testing.T) {
	env := machine(t)
	write(t, filepath.Join(env.Home(), "tools", "server.js"), "")
	server := fake(t, "-need-file", "tools/server.js")
	expect(t, Verify(t.Context(), env, server, Options{Hosts: host.RunsInEditor}), "-yy", "relative-path", "--cwd "+diag.Shell(env.Home()))
	server.Cwd = env.Home()
	expect(t, Verify(t.Context(), env, server, Options{}), "yyy", "")
}

func TestLoginThatNeedsAClient(t *testing.T) {
	registers := ""
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer":"http://%s","code_challenge_methods_supported":["S256"]%s}`, r.Host, registers)
	})
	server := serve(t, mux)
	asksForClient := func(opts Options) bool {
		result := Verify(t.Context(), machine(t), server, opts)
		expect(t, result, "???", "login")
		return strings.Contains(result.Findings[0].Message, "oauthClient.clientId")
	}
	if !asksForClient(Options{}) || asksForClient(Options{Login: config.Login{Client: `{"clientId":"mine"}`}}) {
		t.Error("a client id is to be asked for exactly when the entry has none")
	}
	registers = `,"registration_endpoint":"http://127.0.0.1/register"`
	if asksForClient(Options{}) {
		t.Error("a client id is asked for although the server registers clients")
	}
}

func TestACallThatTimesOutIsCancelled(t *testing.T) {
	handler, _ := fakemcp.Handler("http")
	ids := make(chan string, 2)
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch message := gjson.ParseBytes(body); message.Get("method").Str {
		case methodCall:
			ids <- message.Get("id").Raw
			<-r.Context().Done()
		case "notifications/cancelled":
			ids <- message.Get("params.requestId").Raw
		default:
			r.Body = io.NopCloser(strings.NewReader(message.Raw))
			handler.ServeHTTP(w, r)
		}
	}))
	session, err := Open(t.Context(), machine(t), Target{Server: server}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	session.seen.Timeout = 1
	if _, err := session.Call(t.Context(), "echo", Arguments{}, 1); err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Fatalf("got %v", err)
	}
	called := <-ids
	cancelled := <-ids
	if called != cancelled {
		t.Errorf("request %s was cancelled in place of %s", cancelled, called)
	}
}

func verifyAll(t *testing.T, env platform.Env, servers []config.Server) []Result {
	results := make([]Result, len(servers))
	var running sync.WaitGroup
	for i, server := range servers {
		running.Go(func() { results[i] = Verify(t.Context(), env, server, Options{}) })
	}
	running.Wait()
	return results
}
