//go:build unix

package scaffold_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"clinectl/internal/testutil"
)

// askCline prints the tools that Cline's own client gets from the server, then the result of a call.
const askCline = `
import * as core from "@cline/core";
const filePath = process.argv[2];
const manager = new core.InMemoryMcpManager({clientFactory: core.createDefaultMcpServerClientFactory({settingsPath: filePath})});
await core.registerMcpServersFromSettingsFile(manager, {filePath});
console.log((await core.createMcpTools({serverName: "notes", provider: manager})).map((tool) => tool.name).join());
const result = await manager.callTool({serverName: "notes", toolName: "get_issue", arguments: {repository: "acme/app", number: 7}});
console.log(JSON.parse(result.content[0].text).title);
await manager.dispose();
process.exit(0);
`

// TestServerTemplates runs the commands that mcp new prints, for every template.
func TestServerTemplates(t *testing.T) {
	if testing.Short() {
		t.Skip("this test installs each template's dependencies")
	}
	for lang, program := range map[string]string{"ts": "npm", "python": "micromamba", "go": "go"} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			testutil.Require(t, program)
			overHTTP := newProject(t, lang, "--http")
			overStdio := newProject(t, lang)
			overHTTP.installAndTest(t)
			t.Run("http", overHTTP.checkHTTP)
			if lang == "ts" { // npm then has only to prune
				must(t, os.Rename(filepath.Join(overHTTP.dir, "node_modules"), filepath.Join(overStdio.dir, "node_modules")))
			}
			overStdio.installAndTest(t)
			t.Run("stdio", overStdio.checkStdio)
		})
	}
}

// project is a folder that mcp new wrote, with the commands that it printed.
type project struct {
	home, dir string
	env       []string // of a person whose home folder is home
	next      []string
}

func newProject(t *testing.T, lang string, flags ...string) project {
	p := project{home: t.TempDir()}
	offline, stop := testutil.Offline()
	t.Cleanup(stop)
	p.env = slices.Concat(testutil.HomeEnv(p.home), offline,
		[]string{"PATH=" + filepath.Dir(testutil.Clinectl(t)) + ":" + os.Getenv("PATH")})
	must(t, os.WriteFile(filepath.Join(p.home, ".npmrc"), []byte("update-notifier=false\n"), 0o600))
	var made struct{ Next []string }
	must(t, json.Unmarshal(shell(t, p.home, p.env, "clinectl mcp new notes --json --lang "+lang+" "+strings.Join(flags, " ")), &made))
	p.dir = filepath.Join(p.home, "notes")
	p.next = made.Next
	return p
}

// installAndTest runs the steps that follow cd, in the real home folder for the sake of its caches.
func (p project) installAndTest(t *testing.T) {
	env := append(os.Environ(), "npm_config_prefer_offline=true", "npm_config_audit=false", "PIP_NO_INDEX=1")
	for _, line := range p.next[1:] {
		if strings.HasPrefix(line, "export ") || strings.HasPrefix(line, "clinectl ") {
			return
		}
		if rest, ok := strings.CutPrefix(line, "python3 "); ok {
			// The packages come from conda-forge, so pip's part is to confirm that they are the pinned ones.
			line = testutil.Python(t) + " " + rest + " --system-site-packages --without-pip"
		}
		shell(t, p.dir, env, line)
	}
}

func (p project) checkStdio(t *testing.T) {
	// Adding verifies, and nothing is configured yet.
	if added := shell(t, p.home, p.env, "exec 2>&1; "+p.next[len(p.next)-1]); !strings.Contains(string(added), "1 tool") {
		t.Errorf("mcp add said:\n%s", added)
	}
	shell(t, p.home, p.env, "clinectl mcp set notes --no-verify -e API_TOKEN=upstream -e API_URL="+fakeAPI(t))
	p.checkInCline(t)
}

func (p project) checkHTTP(t *testing.T) {
	export := p.next[len(p.next)-3]
	start := strings.TrimSuffix(p.next[len(p.next)-2], " &")
	add := p.next[len(p.next)-1]

	address, log := p.serve(t, start)
	madeUp := regexp.MustCompile(`token for this run is (\w+)`).FindStringSubmatch(log)
	if madeUp == nil {
		t.Fatalf("with nothing configured, the server logged no token:\n%s", log)
	}
	checkGuard(t, address, madeUp[1])

	token := strings.TrimSpace(string(shell(t, p.dir, p.env, export+"; echo $MCP_TOKEN")))
	p.env = append(slices.Clone(p.env), "MCP_TOKEN="+token, "API_TOKEN=upstream", "API_URL="+fakeAPI(t))
	address, log = p.serve(t, start)
	if strings.Contains(log, token) {
		t.Errorf("the server logged MCP_TOKEN:\n%s", log)
	}
	shell(t, p.home, p.env, strings.Replace(add, "http://127.0.0.1:3000", address, 1))
	p.checkInCline(t)
}

// serve starts the server on a free port, and returns its address and what it has logged by then.
func (p project) serve(t *testing.T, line string) (address, log string) {
	c := exec.CommandContext(t.Context(), "sh", "-c", line)
	c.Dir = p.dir
	c.Env = append(slices.Clone(p.env), "PORT=0")
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.Cancel = func() error { return syscall.Kill(-c.Process.Pid, syscall.SIGKILL) }
	stderr, err := c.StderrPipe()
	must(t, err)
	must(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() })
	listening := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		log += lines.Text() + "\n"
		address = listening.FindString(log)
		if address != "" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address, log
		}
	}
	t.Fatalf("the server ended:\n%s", log)
	return "", ""
}

func checkGuard(t *testing.T, address, token string) {
	for _, try := range []struct {
		token, origin, host string
		want                int
	}{
		{token: token, want: http.StatusOK},
		{want: http.StatusUnauthorized},
		{token: token + "x", want: http.StatusUnauthorized},
		{token: token, origin: "https://page.example", want: http.StatusForbidden},
		{token: token, host: "page.example", want: http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address+"/mcp",
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		must(t, err)
		request.Host = try.host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if try.token != "" {
			request.Header.Set("Authorization", "Bearer "+try.token)
		}
		if try.origin != "" {
			request.Header.Set("Origin", try.origin)
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != try.want || strings.Contains(string(body), "get_issue") != (try.want == http.StatusOK) {
			t.Errorf("%+v: got %s: %s", try, response.Status, body)
		}
	}
}

func (p project) checkInCline(t *testing.T) {
	report := string(shell(t, p.home, p.env, "clinectl mcp verify notes --json"))
	if !strings.Contains(report, `"get_issue"`) || strings.Contains(report, `"warning"`) {
		t.Errorf("mcp verify said:\n%s", report)
	}
	settings := filepath.Join(p.home, ".cline", "data", "settings", "cline_mcp_settings.json")
	if got := string(testutil.Node(t, askCline, settings)); got != "notes__get_issue\nCrash on start\n" {
		t.Errorf("Cline got:\n%s", got)
	}
}

// fakeAPI has one issue, for callers who send the token.
func fakeAPI(t *testing.T) string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/repos/acme/app/issues/7" || r.Header.Get("Authorization") != "Bearer upstream" {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprint(w, `{"title": "Crash on start", "state": "open", "body": null}`)
	}))
	t.Cleanup(api.Close)
	return api.URL
}

func shell(t *testing.T, dir string, env []string, line string) []byte {
	t.Helper()
	var stderr strings.Builder
	c := exec.CommandContext(t.Context(), "sh", "-c", line)
	c.Dir = dir
	c.Env = env
	c.Stderr = &stderr
	stdout, err := c.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", line, err, stdout, &stderr)
	}
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
