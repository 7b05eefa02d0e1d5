package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

var testEnv = platform.Env{OS: "linux", Dir: "/srv/shop", Vars: []string{"HOME=/home/ann", "SET=1", "BASE=https://example.com"}}

type importCase struct {
	ID, Client, Filename, File string
	Expect                     map[string]json.RawMessage
}

func importCases(tb testing.TB) []importCase {
	data, err := os.ReadFile("../../../testdata/cases/imports.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	var cases []importCase
	for line := range bytes.Lines(data) {
		var c importCase
		if err := json.Unmarshal(line, &c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestCasesInEveryWayOfGivingThem(t *testing.T) {
	for _, c := range importCases(t) {
		client, err := Lookup(c.Client)
		if err != nil {
			t.Fatal(err)
		}
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(c.File, "\ufeff"))
		for way, given := range map[string]struct {
			path, text string
			client     Client
		}{
			"with its client": {"", c.File, client},
			"by file name":    {filepath.Join("/files", c.Filename), c.File, Client{}},
			"pasted":          {"", c.File, Client{}},
			"as UTF-16":       {"", utf16, Client{}},
			"with CR":         {"", strings.ReplaceAll(strings.ReplaceAll(c.File, "\r", ""), "\n", "\r"), Client{}},
			"with CRLF":       {"", strings.ReplaceAll(strings.ReplaceAll(c.File, "\r", ""), "\n", "\r\n"), Client{}},
		} {
			t.Run(c.ID+"/"+way, func(t *testing.T) {
				found, err := Parse(testEnv, given.path, []byte(given.text), given.client)
				if err != nil || len(found.Servers) != len(c.Expect) {
					t.Fatalf("got %+v, %v", found, err)
				}
				for _, d := range found.Servers {
					entry := gjson.Parse(config.Encode(d.Fill(nil)))
					for _, want := range config.Members(gjson.ParseBytes(c.Expect[d.Server.Name])) {
						if got := entry.Get(want.Key.Str); !reflect.DeepEqual(got.Value(), want.Value.Value()) {
							t.Errorf("%s.%s: got %s, want %s", d.Server.Name, want.Key.Str, got.Raw, want.Value.Raw)
						}
					}
					if c.Expect[d.Server.Name] == nil {
						t.Errorf("unexpected server %q", d.Server.Name)
					}
				}
			})
		}
	}
}

// summary gives each server as "name=entry", and the rule of each finding without its prefix.
func summary(found Import) (servers, rules string) {
	findings := found.Findings
	for _, d := range found.Servers {
		servers += d.Server.Name + "=" + strings.ReplaceAll(config.Encode(d.Fill(nil)), `"type":"stdio",`, "")
		findings = append(findings, d.Findings...)
	}
	for _, finding := range findings {
		rules += " " + strings.TrimPrefix(finding.Rule, "server-import-")
	}
	return servers, strings.TrimSpace(rules)
}

func TestTranslation(t *testing.T) {
	const plain, remote = `a={"command":"x"}`, `a={"type":"streamableHttp","url":"https://example.com/mcp"`
	for name, test := range map[string]struct {
		client            Client
		text, want, rules string
	}{
		"the servers' key without braces": {text: `"mcpServers": {"a": {"command": "x"}}`, want: plain},
		"no key around the servers":       {text: `{"a": {"command": "x"}},`, want: plain},
		"an entry without a name": {text: `{"command": "npx", "args": ["-y", "@acme/notes-mcp"]}`,
			want: `notes={"command":"npx","args":["-y","@acme/notes-mcp"]}`},
		"a list of named entries":   {text: `{"mcpServers": [{"name": "a", "command": "x"}]}`, want: plain},
		"a server named like a key": {text: `{"servers": {"command": "x"}}`, want: `servers={"command":"x"}`},
		"other letter case":         {text: `{"MCPServers": {"a": {"Command": "x", "Type": "STDIO"}}}`, want: plain},
		"dots for the rest": {text: "{\n...\n\"mcpServers\": {\n\u00a0 \u00a0\"a\": {\"command\": \"x\"},\n  ...\n}}",
			want: plain},
		"prose around it":                  {text: "Add this:\n{\"mcpServers\": {\"a\": {\"command\": \"x\"}}}\nand restart.", want: plain},
		"prose after it":                   {text: "{\"a\": {\"command\": \"x\"}}\n```\nThen restart {the app}.", want: plain},
		"prose after a fragment":           {text: "\"a\": {\"command\": \"x\"},\n\nThen restart.", want: plain},
		"within a sentence":                {text: `Add {"mcpServers": {"a": {"command": "x"}}} and restart.`, want: plain},
		"a fence on one line":              {text: "```json {\"a\": {\"command\": \"x\"}}```", want: plain},
		"a fragment with one outer brace":  {text: "\"mcpServers\": {\"a\": {\"command\": \"x\"}}\n}\n", want: plain},
		"a fragment with two outer braces": {text: "\"a\": {\"command\": \"x\"}\n  }\n}", want: plain},
		"two blocks without fences": {text: "Cursor\n{\"a\": {\"command\": \"x\"}}\nZed\n{\"b\": {\"command\": \"y\"}}",
			want: plain + `b={"command":"y"}`},
		"a second block cut short": {text: "{\"a\": {\"command\": \"x\"}}\nZed\n{\"b\": {", want: plain, rules: "skipped"},
		"a bare list": {text: `[{"name": "a", "command": "x"}, {"name": "b", "command": "y"}]`,
			want: plain + `b={"command":"y"}`},
		"prose before TOML": {text: "Add to config.toml:\n\n[mcp_servers.a]\ncommand = 'x'", want: plain},
		"a whole command line": {text: `"a": {"command": "npx -y 'p q'", "args": ["r"]}`,
			want: `a={"command":"npx","args":["-y","p q","r"]}`, rules: "changed"},
		"a path with a space": {text: `"a": {"command": "my/own tools/x"}`, want: `a={"command":"my/own tools/x"}`},
		"a quoted fence":      {text: "> ```\n> {\"a\":\n> {\"command\": \"x\"}}\n> ```", want: plain},
		"a TOML fence":        {text: "Codex:\n```toml\n[mcp_servers.a]\ncommand = 'x'\n```", want: plain},
		"the same server twice": {text: "```\n\"a\": {\"command\": \"x\"}\n```\n```\n{\"servers\": {\"a\": {\"command\": " +
			"\"x\"}}}\n```", want: plain},
		"two servers with one name": {text: "```\n\"a\": {\"command\": \"x\"}\n```\n```\n\"a\": {\"command\": \"y\"}\n```",
			want: plain, rules: "skipped"},
		"one broken block": {text: "```\n\"a\": {\"command\": \"x\"}\n```\n```\n{\"b\": oops}\n```",
			want: plain, rules: "skipped"},
		"deep in other settings": {text: `{"customizations": {"vscode": {"mcp": {"servers": {"a": {"command": "x"}}}}}, ` +
			`"db": {"servers": {"b": {"url": "u"}}}}`, want: plain},
		"the last of a repeated name": {text: `{"mcpServers": {"a": {"command": "y"}, "a": {"command": "x"}}}`,
			want: plain, rules: "skipped"},
		"Cline's nested form": {text: `{"mcpServers": {"a": {"transport": {"type": "streamableHttp", ` +
			`"url": "https://example.com/mcp"}, "timeout": 1800}}}`, want: remote + `,"timeout":1800}`},
		"Cline's bare URL": {client: cline, text: `"a": {"url": "https://example.com/mcp"}`,
			want: `a={"type":"sse","url":"https://example.com/mcp"}`},
		"Codex has no SSE": {text: "[mcp_servers.a]\nurl = 'https://example.com/sse'",
			want: `a={"type":"streamableHttp","url":"https://example.com/sse"}`},
		"numbers as they are written": {text: `"a": {"command": "x", "args": [1.10, true], "env": {"N": 8}}`,
			want: `a={"command":"x","args":["1.10","true"],"env":{"N":"8"}}`},

		"a WebSocket":           {text: `"a": {"type": "ws", "url": "wss://example.com"}`, rules: "skipped"},
		"a Zed extension":       {text: `{"context_servers": {"a": {"settings": {}}}}`, rules: "skipped"},
		"a URL with no scheme":  {text: `"a": {"url": "example.com/mcp"}`, rules: "skipped"},
		"a name Cline drops":    {text: `"__proto__": {"command": "x"}`, rules: "skipped"},
		"arguments in a string": {text: `"a": {"command": "x", "args": "my notes"}`, rules: "skipped"},
		"unknown settings": {text: `"a": {"command": "x", "envFile": ".env", "trust": true, "includeTools": []}`, want: plain,
			rules: "dropped dropped dropped"},
		"empty settings": {text: `"a": {"command": "x", "env": null, "trust": false, "excludeTools": []}`, want: plain},
		"a wildcard approval": {text: `"a": {"command": "x", "alwaysAllow": ["*", "read"]}`,
			want: `a={"command":"x","autoApprove":["read"]}`, rules: "dropped"},

		"a timeout of no known unit": {text: `"a": {"command": "x", "timeout": 30000}`, want: `a={"command":"x","timeout":30}`,
			rules: "changed"},
		"a timeout too short": {client: geminiCLI, text: `"a": {"command": "x", "timeout": 200}`,
			want: `a={"command":"x","timeout":1}`, rules: "changed"},
		"a timeout that is no time": {text: `"a": {"command": "x", "timeout": "soon"}`, want: plain, rules: "dropped"},
		"a long start": {text: "[mcp_servers.a]\ncommand = 'x'\nstartup_timeout_ms = 120_000",
			want: `a={"command":"x","timeout":120}`},
		"a short start": {text: "[mcp_servers.a]\ncommand = 'x'\nstartup_timeout_sec = 5", want: plain, rules: "changed"},

		"off in Gemini's list": {text: `{"mcp": {"excluded": ["a"]}, "mcpServers": {"a": {"command": "x"}}}`,
			want: `a={"command":"x","disabled":true}`},
		"not in Gemini's list": {text: `{"mcp": {"allowed": ["b"]}, "mcpServers": {"a": {"command": "x"}}}`,
			want: `a={"command":"x","disabled":true}`},
		"off in a project": {text: `{"projects": {"/p": {"mcpServers": {"a": {"command": "x"}}, "disabledMcpServers": ["a"]}}}`,
			want: `a={"command":"x","disabled":true}`},
		"another project's is off": {text: `{"mcpServers": {"a": {"command": "x"}},
			"projects": {"/p": {"mcpServers": {"a": {"command": "y"}}, "disabledMcpServers": ["a"]}}}`,
			want: plain, rules: "skipped"},
		"off in another folder": {text: `{"mcpServers": {"a": {"command": "x"}}, "projects": {"/p": {"disabledMcpServers": ["a"]}}}`,
			want: plain},

		"shell variables": {client: claudeCode, text: `"a": {"command": "x", "args": ["${A}", "${B:-b}", "${SET:-c}", "$D"]}`,
			want: `a={"command":"x","args":["${env:A}","b","${env:SET}","$D"]}`, rules: "changed changed"},
		"a dollar sign in Gemini": {client: geminiCLI, text: `"a": {"command": "x", "args": ["pa$word"]}`,
			want: `a={"command":"x","args":["pa$word"]}`},
		"Gemini's variables": {client: geminiCLI, text: `"a": {"command": "x", "args": ["$A/b", "%HOME%"]}`,
			want: `a={"command":"x","args":["${env:A}/b","%HOME%"]}`},
		"editor variables": {client: cursor, text: `"a": {"command": "${userHome}/x", "args": ["${workspaceFolder}", "${env:A}"]}`,
			want: `a={"command":"/home/ann/x","args":["/srv/shop","${env:A}"]}`, rules: "changed"},
		"no variables": {client: claudeDesktop, text: `"a": {"command": "x", "args": ["${A}"]}`,
			want: `a={"command":"x","args":["${A}"]}`},
		"a bridge's variable": {text: `"a": {"command": "x", "args": ["K:${A}"], "env": {"A": "1"}}`,
			want: `a={"command":"x","args":["K:${A}"],"env":{"A":"1"}}`},
		"a variable as a host": {client: claudeCode, text: `"a": {"type": "http", "url": "${BASE}/mcp"}`,
			want: `a={"type":"streamableHttp","url":"${env:BASE}/mcp"}`},
		"Codex's variables": {
			text: "[mcp_servers.a]\nurl = 'https://example.com/mcp'\nbearer_token_env_var = 'T'\nenv_http_headers = {X = 'Y'}",
			want: remote + `,"headers":{"Authorization":"Bearer ${env:T}","X":"${env:Y}"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Parse(testEnv, "", []byte(test.text), test.client)
			if servers, rules := summary(found); err != nil || servers != test.want || rules != test.rules {
				t.Errorf("got %s [%s], %v\nwant %s [%s]", servers, rules, err, test.want, test.rules)
			}
		})
	}
}

func TestCodeFenceInATOMLFile(t *testing.T) {
	const fence = "```toml\n[mcp_servers.a]\ncommand = 'x'\n```\n"
	for text, want := range map[string]string{
		fence: `a={"command":"x"}`,
		"instructions = \"\"\"\n" + fence + "\"\"\"\n[mcp_servers.b]\ncommand = 'y'": `b={"command":"y"}`,
	} {
		found, err := Parse(testEnv, "config.toml", []byte(text), Client{})
		if got, _ := summary(found); err != nil || got != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestInputs(t *testing.T) {
	found, err := Parse(testEnv, "", []byte(`{"inputs": [{"id": "pin", "description": "Your PIN", "password": true},
		{"id": "zone", "default": "eu"}],
		"servers": {"a": {"command": "x", "args": ["${input:zone}"], "env": {"P": "${input:pin}"}}}}`), Client{})
	if err != nil {
		t.Fatal(err)
	}
	d := found.Servers[0]
	if missing := d.Missing(); len(missing) != 1 || missing[0].Question() != "pin: Your PIN" || !missing[0].Secret {
		t.Errorf("missing: %+v", missing)
	}
	if server := d.Fill(map[string]string{"pin": "1234"}); server.Args[0] != "eu" || server.Env["P"] != "1234" {
		t.Errorf("filled: %+v", server)
	}
}

func TestErrorsNameThePlaceAndKeepCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "holds no MCP server",
		`{"repository": {"url": "https://x"}}`:   "holds no MCP server",
		"{\"a\": {\n  \"command\": “x”}}":        "f.json:2:14: JSON takes only straight double quotes",
		"Text\n```\n\"a\": {\"b\" 1}\n```":       "f.json:3:11: invalid character '1'",
		`{"a": {"env": {"K": hunter2}}}`:         "f.json:1:21: a name or a value lacks its double quotes",
		"{\"a\": {\"command\": \"x\nhunter2\"}}": "line break",
		`{"a": {"command": "x"}}, "args": []}}`:  "f.json:1:24: invalid character ','",
		`"a": {"command": "x"}}, "args": []}`:    "after top-level value",
		`"a": {"command": "x"}, "b": {"command"`: "f.json:1:39: ",
		`{"a": {"command": "x"`:                  "ends before its JSON is complete",
		"[mcp_servers.a]\ncommand = hunter2":     "f.json:2:11: ",
		"[mcp_servers.a]\ncommand\u00a0= 'x'":    "no-break space",
		"{\"a\": \"caf\xe9\"}":                   "not UTF-8",
		`{"a":` + strings.Repeat("[", 100_000):   "nested deeper than the limit",
	} {
		_, err := Parse(testEnv, "f.json", []byte(text), Client{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestFindingsPointAtTheField(t *testing.T) {
	found, err := Parse(testEnv, "README.md",
		[]byte("Setup\n\n```json\n\"a\": {\n  \"command\": \"x\",\n  \"envFile\": \".env\"\n}\n```\n"), Client{})
	if err != nil {
		t.Fatal(err)
	}
	if f := found.Servers[0].Findings[0]; f.Path != "README.md" || f.Line != 6 || f.Column != 3 || f.Server != "a" ||
		f.Severity != diag.SeverityWarning {
		t.Errorf("got %+v", f)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range importCases(f) {
		f.Add([]byte(c.File))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		found, _ := Parse(testEnv, "", data, Client{})
		for _, d := range found.Servers {
			if err := d.Server.Validate(); err != nil && len(d.Inputs) == 0 {
				t.Errorf("%+v: %v", d.Server, err)
			}
		}
	})
}

func TestAPastedWindowsPathKeepsItsBackslashes(t *testing.T) {
	found, err := Parse(testEnv, "",
		[]byte(`{"x": {"command": "node", "args": ["d:\tools\new.js", "C:\srv", "C:\\ok", "a\nb"]}}`), Client{})
	if want := []string{`d:\tools\new.js`, `C:\srv`, `C:\ok`, "a\nb"}; err != nil || !slices.Equal(found.Servers[0].Server.Args, want) {
		t.Errorf("got %+v, %v", found.Servers, err)
	}
}

func TestTOMLWithTooManyKeysIsRefused(t *testing.T) {
	var keys []string
	for i := range maxTOMLKeys {
		keys = append(keys, fmt.Sprintf("k%d = 1", i))
	}
	for _, text := range []string{strings.Join(keys, "\n"), "env = {" + strings.Join(keys, ", ") + "}"} {
		_, err := Parse(testEnv, "f.toml", []byte("[mcp_servers.a]\n"+text), Client{})
		if err == nil || !strings.Contains(err.Error(), "limit of 30000 keys") {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func TestAContinuedLineIsOneWithEitherLineEnd(t *testing.T) {
	for _, eol := range []string{"\n", "\r\n"} {
		if line, sole := SoleLine("claude mcp add notes \\" + eol + "-- notes" + eol); !sole || line != "claude mcp add notes  -- notes" {
			t.Errorf("with %q: got %q, %v", eol, line, sole)
		}
	}
}
