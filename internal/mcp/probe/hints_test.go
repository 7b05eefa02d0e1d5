package probe

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil/fakemcp"
	"clinectl/platform"
)

func TestAWrappedURLUsesTheEditorsHTTPProxy(t *testing.T) {
	// The server plays the company's proxy too, and is the only way to a host that does not exist.
	handler, _ := fakemcp.Handler("http")
	company := httptest.NewServer(handler)
	defer company.Close()
	server := config.Server{Type: config.StreamableHTTP, URL: "http://mcp.invalid/mcp"}
	verifyInEditors := func(env platform.Env) Result {
		entry := wrapped(t, machine(t), wrap.Spec{Server: server})
		return Verify(t.Context(), env, entry, Options{Hosts: host.RunsInEditor})
	}
	expect(t, verifyInEditors(machine(t, "http_proxy="+company.URL)), "-yy", "")

	env := machine(t)
	write(t, env.Editors()[0].SettingsPath(), fmt.Sprintf("\ufeff{\r\n// at work\r\n\"http.proxy\": %q,\r\n}", company.URL))
	expect(t, verifyInEditors(env), "-yy", "")
}

func TestTheHintFollowsTheServersLastWords(t *testing.T) {
	server := config.Server{Name: "time", Command: "uvx", Args: []string{"mcp-server-time"}}
	seen := observation{launch: launch{Target: Target{Server: server, saved: true}}}
	pin := diag.Shell("mcp<2")
	for output, want := range map[string]string{
		"ModuleNotFoundError: No module named 'mcp.server.fastmcp'": "mcp set time -- uvx --with " + pin + " mcp-server-time",
		"Error: Cannot find module 'zod'\ncode: 'MODULE_NOT_FOUND'": "a module that the server needs",
		"npm error code E404":                      "no such package",
		"Error: listen EADDRINUSE: 127.0.0.1:3000": "port",
		"GITHUB_PAT is missing":                    "-e NAME=value",
		"usage: mcp-server-time [-h]":              "arguments",
		"SyntaxError: Unexpected token '?'":        "",
		"Segmentation fault":                       "",
	} {
		got := seen.hintFromOutput(output)
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q gives the hint %q, want %q", output, got, want)
		}
	}
}

func TestAFilesystemServerWithoutAFolderIsNotSimplyOK(t *testing.T) {
	const greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},` +
		`"serverInfo":{"name":"secure-filesystem-server","version":"1"}}`
	server := fake(t, "-greeting", greeting, "@modelcontextprotocol/server-filesystem")
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "yyy", "no-roots", "Cline offers no roots")
	server.Args = append(server.Args, "/srv/filesystem")
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "yyy", "")
}

func TestAListMayReachTheLimitButNotPassIt(t *testing.T) {
	for _, count := range []int{mcp.MaxItems, mcp.MaxItems + 1} {
		pages := mcp.Pages{Method: methodListTools}
		_, err := pages.Add(gjson.Parse(`{"tools":[{}` + strings.Repeat(",{}", count-1) + `]}`))
		if errors.Is(err, mcp.ErrTooManyItems) != (count > mcp.MaxItems) {
			t.Errorf("%d items give %v", count, err)
		}
	}
}
