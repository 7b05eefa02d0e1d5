package probe

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/testutil/fakemcp"
)

func serve(t *testing.T, handler http.Handler) config.Server {
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return config.Server{Type: config.StreamableHTTP, URL: listening.URL + "/mcp"}
}

func TestWrongTransport(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		server config.Server
		speaks config.Transport
		flag   string
	}{
		{fakeRemote(t, "sse", config.StreamableHTTP), config.SSE, "--transport sse"},
		{fakeRemote(t, "http", config.SSE), config.StreamableHTTP, "--transport http"},
		{fakeRemote(t, "http", config.SSE, "-idle"), config.StreamableHTTP, "--transport http"},
	} {
		expect(t, Verify(t.Context(), machine(t), c.server, Options{}), "nnn", "wrong-transport", "speaks "+string(c.speaks), c.flag)
		for _, path := range []string{"/mcp", "/sse"} {
			c.server.URL = c.server.URL[:len(c.server.URL)-len(path)] + path
			if got, err := DetectTransport(t.Context(), machine(t), c.server); got != c.speaks || err != nil {
				t.Errorf("at %s detected %s, %v; want %s", path, got, err, c.speaks)
			}
		}
	}
}

func TestStatuses(t *testing.T) {
	for speaks, transport := range map[string]config.Transport{"sse": config.SSE, "http": config.StreamableHTTP} {
		verify := func(headers map[string]string, flags ...string) Result {
			server := fakeRemote(t, speaks, transport, flags...)
			server.Headers = headers
			return Verify(t.Context(), machine(t), server, Options{})
		}
		const need = "Authorization: Bearer right-key"
		expect(t, verify(map[string]string{"authorization": "Bearer right-key"}, "-need-header", need), "yyy", "")
		expect(t, verify(nil, "-need-header", need), "nnn", "unauthorized", "401", "offers no OAuth login")
		expect(t, verify(nil, "-status", "403"), "nnn", "unauthorized", "403")
		expect(t, verify(nil, "-status", "404"), "nnn", "http-status", "404", "/mcp or /sse")
		expect(t, verify(nil, "-status", "503"), "nnn", "http-status", "503")

		wrong := map[string]string{"Authorization": "Bearer wrong-key"}
		expect(t, verify(wrong, "-oauth"), "nnn", "unauthorized", "rejects the credentials")
		if message := verify(wrong, "-need-header", need).Findings[0].Message; strings.Contains(message, "wrong-key") {
			t.Errorf("the key is shown: %s", message)
		}
		login := verify(nil, "-oauth")
		expect(t, login, "???", "login")
		if !login.OK || !login.Login || login.WorksNowhere() {
			t.Errorf("a login counts as a failure: %+v", login)
		}
	}
}

func TestHeadersAsFetchTakesThem(t *testing.T) {
	verify := func(name, value string) Result {
		server := fakeRemote(t, "http", config.StreamableHTTP, "-need-header", "X-Team: blue")
		server.Headers = map[string]string{name: value}
		return Verify(t.Context(), machine(t), server, Options{})
	}
	expect(t, verify("X-Team", "blue\n"), "yyy", "")
	expect(t, verify("X-Team", "“blue”"), "nnn", "unreachable", `"X-Team"`, "Latin-1")
	expect(t, verify("X-Team:", "blue"), "nnn", "unreachable", "its name")
}

func TestRedirects(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/mcp", http.RedirectHandler("/new", http.StatusMovedPermanently))
	expect(t, Verify(t.Context(), machine(t), serve(t, mux), Options{}), "nnn", "http-status", "redirects to http", "/new")
	loop := serve(t, http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	expect(t, Verify(t.Context(), machine(t), loop, Options{}), "nnn", "http-status", "loop")
}

func TestLoginKnownByMetadataAlone(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`{"issuer": "http://` + r.Host + `"}`))
	})
	expect(t, Verify(t.Context(), machine(t), serve(t, mux), Options{}), "???", "login")
}

func TestOddRemoteServers(t *testing.T) {
	t.Parallel()
	verify := func(server config.Server) Result { return Verify(t.Context(), machine(t), server, Options{}) }
	page := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }))
	expect(t, verify(page), "nnn", "http-status", "text/html")

	for kind, start := range map[string]string{"application/json": "", "text/event-stream": "data: "} {
		flood := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			for _, err := io.WriteString(w, start); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		}))
		expect(t, verify(flood), "nnn", "bad-answer", "64 MiB")
	}

	silent := fakeRemote(t, "http", config.StreamableHTTP, "-hang")
	silent.Timeout = 1
	expect(t, verify(silent), "nn?", "slow-start")

	withUser := fakeRemote(t, "http", config.StreamableHTTP)
	withUser.URL = strings.Replace(withUser.URL, "//", "//me:secret@", 1)
	expect(t, verify(withUser), "?nn", "unreachable", "password")

	closed := httptest.NewServer(nil)
	closed.Close()
	expect(t, verify(config.Server{Type: config.SSE, URL: closed.URL}), "nnn", "unreachable", "refused")
	expect(t, verify(config.Server{Type: config.SSE, URL: "localhost:80/mcp"}), "nnn", "unreachable", "not an http")
}

func TestTLS(t *testing.T) {
	handler, err := fakemcp.Handler("http")
	if err != nil {
		t.Fatal(err)
	}
	secure := httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	server := config.Server{Type: config.StreamableHTTP, URL: secure.URL + "/mcp"}
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "nnn", "tls", "not trusted")

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	trusting := machine(t, "NODE_EXTRA_CA_CERTS="+write(t, filepath.Join(t.TempDir(), "ca.pem"), string(certificate)))
	expect(t, Verify(t.Context(), trusting, server, Options{}), "yyy", "")

	server.URL = strings.Replace(secure.URL, "127.0.0.1", "localhost", 1)
	expect(t, Verify(t.Context(), trusting, server, Options{}), "nnn", "tls", "a name that the certificate holds")
	server.URL = strings.Replace(secure.URL, "https:", "http:", 1)
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "nnn", "tls", "with https://")

	server.URL = strings.Replace(serve(t, handler).URL, "http:", "https:", 1)
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "nnn", "tls", "does not speak TLS")
}

func TestSDKServerOfOnlyTheNewProtocol(t *testing.T) {
	modern := mcp.NewServer(&mcp.Implementation{Name: "modern", Version: "1"},
		&mcp.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return modern }, &mcp.StreamableHTTPOptions{Stateless: true})
	result := Verify(t.Context(), machine(t), serve(t, handler), Options{})
	if verdicts(result) != "nnn" || result.Findings[0].Rule != ruleProtocol.ID ||
		!strings.Contains(result.Findings[0].Message, "2026-07-28") {
		t.Errorf("got %s: %+v", verdicts(result), result.Findings)
	}
}

func TestCLIDialsInPlaceOfMCPRemote(t *testing.T) {
	env := machine(t, "PATH="+t.TempDir())
	bridged := func(flags ...string) config.Server {
		return config.Server{Type: config.Stdio, Command: "npx",
			Args: []string{"-y", "mcp-remote", fakeRemote(t, "http", "", flags...).URL}}
	}
	expect(t, Verify(t.Context(), env, bridged(), Options{Hosts: host.SDK}), "yn-", "cannot-start", "npx")
	// Started for the editors, mcp-remote would open a browser.
	expect(t, Verify(t.Context(), env, bridged("-oauth"), Options{}), "???", "login")
}
