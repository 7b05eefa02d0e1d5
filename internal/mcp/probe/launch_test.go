package probe

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/platform"
)

func TestHealthyServerStartsOnce(t *testing.T) {
	for _, c := range []struct {
		opts   Options
		want   string
		starts int
	}{
		{Options{}, "yyy", 1},
		{Options{Hosts: host.SDK}, "yy-", 1},
		{Options{Hosts: host.SDK, Exact: true}, "yy-", 2},
		{Options{Hosts: host.Set{host.Legacy}, Exact: true}, "--y", 1},
	} {
		log := filepath.Join(t.TempDir(), "starts")
		result := Verify(t.Context(), machine(t, "REGION=eu"), fake(t, "-record", log), c.opts)
		expect(t, result, c.want, "")
		if starts := len(recorded(log)); starts != c.starts || !slices.Equal(result.Names, []string{"echo", "add", "inspect"}) {
			t.Errorf("%+v: %d starts, want %d; tools %v", c.opts, starts, c.starts, result.Names)
		}
	}
}

func TestShellVariable(t *testing.T) {
	env := machine(t, "A=1", "B=2", "NOTES_DIR=/notes", "C=3", "NOTES_TOKEN=hunter2hunter2")
	verify := func(server config.Server, opts Options) Result { return Verify(t.Context(), env, server, opts) }
	needy := fake(t, "-need-env", "NOTES_DIR")
	expect(t, verify(needy, Options{}), "ynn", "shell-variable", `-e NOTES_DIR="$NOTES_DIR"`, "exit status 1")
	expect(t, verify(needy, Options{Hosts: host.Set{host.CLI}}), "y--", "")
	expect(t, verify(needy, Options{Hosts: host.Set{host.Extension}}), "-n-", "shell-variable", "needs NOTES_DIR,")
	expect(t, verify(fake(t, "-need-env", "NOTES_DIR", "-quiet"), Options{}), "ynn", "shell-variable", "needs NOTES_DIR,")
	expect(t, verify(fake(t, "-need-env", "NOTES_TOKEN"), Options{}), "ynn", "shell-variable", "--secret NOTES_TOKEN")
	expect(t, verify(fake(t, "-need-env", "UNSET"), Options{}), "nnn", "exited", "UNSET is unset")
	needy.Env = map[string]string{"NOTES_DIR": "/notes"}
	expect(t, verify(needy, Options{}), "yyy", "")
}

func TestReferences(t *testing.T) {
	env := machine(t, "REGION=eu")
	picky := fake(t, "-need-env", "WHERE=eu")
	easy := fake(t)
	picky.Env = map[string]string{"WHERE": "${env:REGION}"}
	expect(t, Verify(t.Context(), env, picky, Options{}), "nyy", "exited", "${env:REGION} as written", "the CLI expands no variables")
	easy.Env = picky.Env
	expect(t, Verify(t.Context(), env, easy, Options{}), "yyy", "unexpanded", "the CLI expands no variables")
	expect(t, Verify(t.Context(), machine(t), easy, Options{Hosts: host.Editors}), "-yy", "unexpanded", "not set")
}

func TestWorkingFolder(t *testing.T) {
	env := machine(t)
	write(t, filepath.Join(env.Dir, "sub", "notes.db"), "")
	named := fake(t, "-need-file", "sub/notes.db")
	hidden := fake(t, "-need-file=sub/notes.db", "-quiet")
	expect(t, Verify(t.Context(), env, named, Options{}), "ynn", "relative-path", `"sub/notes.db" is a relative path`, "--cwd")
	expect(t, Verify(t.Context(), env, hidden, Options{}), "ynn", "relative-path", "files of the working folder")
	named.Cwd = env.Dir
	expect(t, Verify(t.Context(), env, named, Options{}), "yyy", "")
	plain := fake(t)
	plain.Cwd = "sub"
	expect(t, Verify(t.Context(), env, plain, Options{}), "ynn", "relative-path", `"cwd"`)
	plain.Cwd = "~/sub"
	expect(t, Verify(t.Context(), env, plain, Options{}), "nnn", "cannot-start", "neither ~")
}

func TestCommandThatCannotStart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the cases are Unix programs")
	}
	env := machine(t)
	for says, server := range map[string]config.Server{
		"install it":         {Command: "no-such-program"},
		"whole command line": {Command: "sh -c true"},
		"own PATH lacks":     {Command: "sh", Env: map[string]string{"PATH": env.Dir}},
		"not executable":     {Command: "/etc/passwd"},
		"first line":         {Command: write(t, filepath.Join(env.Dir, "crlf"), "#!/bin/sh\r\n")},
	} {
		server.Type = config.Stdio
		expect(t, Verify(t.Context(), env, server, Options{}), "nnn", "cannot-start", says)
	}
}

// runner returns a server behind a stand-in for npx, which first runs script.
func runner(t *testing.T, script string, flags ...string) config.Server {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for npx is a shell script")
	}
	server := fake(t, flags...)
	server.Command = write(t, filepath.Join(t.TempDir(), "npx"), "#!/bin/sh\n"+script+"\nexec "+diag.Shell(server.Command)+` "$@"`)
	return server
}

func TestHealthyPackageRunnerStartsOnce(t *testing.T) {
	for _, variable := range []string{"NODE_EXTRA_CA_CERTS=ca.pem", "npm_config_registry=http://127.0.0.1:1",
		"HTTPS_PROXY=http://127.0.0.1:1"} {
		log := filepath.Join(t.TempDir(), "starts")
		expect(t, Verify(t.Context(), machine(t, variable), runner(t, "", "-record", log), Options{}), "yyy", "")
		if starts := len(recorded(log)); starts != 1 {
			t.Errorf("%d starts under %s, want 1", starts, variable)
		}
	}
}

func TestPackageRunnerNeedsTheRegistry(t *testing.T) {
	t.Parallel()
	env := machine(t, "npm_config_registry=http://127.0.0.1:1")
	failing := runner(t, "", "-quiet", "-need-env", "npm_config_registry")
	expect(t, Verify(t.Context(), env, failing, Options{}), "ynn", "shell-variable", "npm_config_registry")
	// The editors would wait longer than this run did, so their verdicts stay open.
	retrying := runner(t, `[ -n "$npm_config_registry" ] || exec sleep 600`)
	expect(t, Verify(t.Context(), env, retrying, Options{}), "y??", "shell-variable", "may need npm_config_registry")
}

func TestCredentialsAreMasked(t *testing.T) {
	server := fake(t, "-stderr", "using $API_KEY and $SHELL_TOKEN", "-noise", "key s3cr3t-in-entry", "-exit", "1")
	server.Env = map[string]string{"API_KEY": "s3cr3t-in-entry"}
	result := Verify(t.Context(), machine(t, "SHELL_TOKEN=s3cr3t-in-shell"), server, Options{})
	expect(t, result, "nnn", "exited", "using")
	if strings.Contains(result.Findings[0].Message, "s3cr3t") {
		t.Errorf("a credential is shown: %s", result.Findings[0].Message)
	}
}

func TestToolNames(t *testing.T) {
	server := fake(t, "-tools", "short,"+strings.Repeat("long", 15))
	server.AutoApprove = []string{"short"}
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "yyy", "hashed-tool-name", "fake__longlong")
	server = fake(t)
	server.AutoApprove = []string{"echo", "*"}
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "yyy", "unknown-approval", `"*"`)
}

// The limits are held against recorded times, so that no test has to wait them out.
func TestLimits(t *testing.T) {
	for _, c := range []struct {
		timeout     float64
		start, list time.Duration
		want, rules string
	}{
		{0, 9 * time.Second, 4 * time.Second, "yyy", ""},
		{0, 11 * time.Second, 0, "nyy", "slow-start"},
		{60, 11 * time.Second, 0, "yyy", ""},
		{120, 61 * time.Second, 0, "yyn", "slow-start"},
		{60, time.Second, 6 * time.Second, "yyn", "slow-list"},
	} {
		seen := observation{
			launch:    launch{Target: Target{Server: config.Server{Type: config.Stdio, Timeout: c.timeout}}, hosts: host.All},
			greeting:  gjson.Parse(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"x","version":"1"}}`),
			firstPage: gjson.Parse(`{"tools":[{"name":"a","inputSchema":{"type":"object"}}]}`), startTook: c.start, listTook: c.list,
		}
		seen.tools = mcp.Items(seen.firstPage.Get("tools"))
		result := newResult("")
		seen.judge(&result)
		expect(t, result, c.want, c.rules)
	}
}

func TestALineThatCmdAltersHasTheProxyAsItsFix(t *testing.T) {
	server := config.Server{Name: "s", Type: config.Stdio, Command: "node", Args: []string{`C:\my dir\a.js`}}
	if finding, altered := ShellFinding(platform.Env{OS: "windows"}, server); !altered || finding.EntryFix != diag.FixByProxy {
		t.Errorf("got %+v", finding)
	}
	if _, altered := ShellFinding(platform.Env{OS: "linux"}, server); altered {
		t.Error("Linux has no such shell")
	}
}

func BenchmarkVerify(b *testing.B) {
	env := machine(b)
	server := fake(b)
	for b.Loop() {
		if !Verify(b.Context(), env, server, Options{}).OK {
			b.Fatal("the server failed")
		}
	}
}
