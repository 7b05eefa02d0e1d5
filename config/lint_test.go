package config_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
)

func fileOf(entry string) string { return `{"mcpServers":{"a":` + entry + `}}` }

func findingsIn(file string, opts config.LintOptions) []diag.Finding {
	_, findings := config.Lint(host.SettingsFileName, []byte(file), opts)
	return findings
}

func repaired(file string, opts config.LintOptions) string {
	return string(lint.Fix([]byte(file), func(data []byte) []diag.Finding { return findingsIn(string(data), opts) }))
}

func rulesOf(findings []diag.Finding) string {
	var ids []string
	for _, f := range findings {
		ids = append(ids, strings.TrimPrefix(f.Rule, "settings-"))
	}
	return strings.Join(slices.Compact(ids), " ")
}

// lintCase is an input, the rules that it raises in order, and its repair, if that differs from it.
type lintCase struct{ input, rules, fixed string }

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const emptySettings = "{\n  \"mcpServers\": {}\n}\n"

var fileCases = []lintCase{
	{`{"mcpServers":{}}`, "", ""},
	{"", "no-servers", emptySettings},
	{"```json\r\n{\"mcpServers\":{}}\r\n```\r\n", "syntax", "{\"mcpServers\":{}}\r\n"},
	{"\ufeff \n", "no-servers", emptySettings},
	{"// nothing yet\n", "comment no-servers", emptySettings},
	{"{ }\n", "no-servers", emptySettings},
	{`{"mcpServers":null}`, "no-servers", `{"mcpServers":{}}`},
	{`{"mcpServers":[{"command":"a"}]}`, "no-servers", ""},
	{`{"mcp_servers":{"a":{"command":"a"}}}`, "no-servers", fileOf(`{"command":"a"}`)},
	{`{"servers":{"a":{"type":"local","command":"a"}}}`, "no-servers", fileOf(`{"type":"stdio","command":"a"}`)},
	{`{"a":{"command":"a"},"theme":"dark"}`, "no-servers", ""},
	{"\ufeff" + fileOf(`{"command":"a","args":[1]}`), "encoding invalid-field", fileOf(`{"command":"a","args":["1"]}`)},
	{utf16(fileOf(`{"command":"é","args":[1]}`), unicode.LittleEndian), "encoding invalid-field", fileOf(`{"command":"é","args":["1"]}`)},
	{utf16(fileOf(`{"command":"é"}`), unicode.BigEndian), "encoding", fileOf(`{"command":"é"}`)},
	{"{\r\n  // one\r\n  // \"two\r\n  \"mcpServers\": { /* x */ } // y\r\n}\r\n// z", "comment", "{\r\n  \"mcpServers\": { }\r\n}\r\n"},
	{fileOf(`{"command":"a","args":["//x","/*y*/","\",]"]}`), "", ""},
	{fileOf(`{"command":"a","args":["b",/**/],}`), "trailing-comma comment trailing-comma", fileOf(`{"command":"a","args":["b" ]}`)},
	{fileOf(`{"command":"a","args":[,]}`), "syntax", ""},
	{fileOf(`{"command":"a"}`) + "}\n]\n", "stray-brace", fileOf(`{"command":"a"}`) + "\n"},
	{fileOf(`{"command":"a"}`) + `,"b":{"command":"b"}}}`, "syntax", ""},
	{fileOf(`{"command":"a" "args":[]}`), "syntax", ""},
	{"[]", "syntax", ""},
	{`{"mcpServers":{} /* open`, "syntax", ""},
	{strings.Repeat("[", 1000), "syntax", ""},
	{`{"mcpServers":{"a":{"command":"a"},"a":{"command":"b"}}}`, "duplicate", ""},
	{`{"mcpServers":{"a":{"command":"a"},"A":{"command":"b"}}}`, "", ""},
	{`{"mcpServers":{"a":{"command":"a"}},"mcpServers":{}}`, "duplicate", ""},
	{`{"mcpServers":{},"b":{"command":"b"}}`, "ignored-server", ""},
	{`{"mcpServers":{},"preferences":{"theme":"dark"}}`, "", ""},
	{`{"mcpServers":{"__proto__":{"command":"a"}}}`, "invalid-entry ignored-server", ""},
	{`{"mcpServers":{"example.com/a":{"command":"a"}}}`, "hashed-name", ""},
	{`{"mcpServers":{"example-com_a":{"command":"a"}}}`, "", ""},
	{
		"{\n\t\"mcpServers\": {\n\t\t\"a\": {\n\t\t\t\"transport\": {\n\t\t\t\t\"type\": \"stdio\",\n\t\t\t\t\"command\": " +
			"\"a\",\n\t\t\t\t\"args\": [\n\t\t\t\t\t\"b\"\n\t\t\t\t]\n\t\t\t}\n\t\t}\n\t}\n}", "nested",
		"{\n\t\"mcpServers\": {\n\t\t\"a\": {\n\t\t\t\"type\": \"stdio\",\n\t\t\t\"command\": \"a\",\n\t\t\t\"args\": " +
			"[\n\t\t\t\t\"b\"\n\t\t\t]\n\t\t}\n\t}\n}",
	},
}

var entryCases = []lintCase{
	{`null`, "invalid-entry", ""},
	{`{"args":[]}`, "invalid-entry", ""},
	{`{"type":"http","url":"https://x/"}`, "invalid-transport", `{"type":"streamableHttp","url":"https://x/"}`},
	{`{"type":"streamable-http","url":"https://x/"}`, "invalid-transport", `{"type":"streamableHttp","url":"https://x/"}`},
	{`{"type":"SSE","url":"https://x/"}`, "invalid-transport", `{"type":"sse","url":"https://x/"}`},
	{`{"type":"remote","url":"https://x/"}`, "invalid-transport", ""},
	{`{"type":"http","command":"a"}`, "invalid-transport", ""},
	{`{"type":null,"command":"a"}`, "invalid-transport", `{"command":"a"}`},
	{`{"transportType":"http","url":"https://x/"}`, "transport-type", `{"type":"streamableHttp","url":"https://x/"}`},
	{`{"transportType":"streamable_http","url":"https://x/"}`, "transport-type invalid-transport",
		`{"type":"streamableHttp","url":"https://x/"}`},
	{`{"transportType":"sse","url":"https://x/","command":"a"}`, "transport-type ignored-field", ""},
	{`{"type":"sse","transportType":"x","url":"https://x/"}`, "transport-type invalid-transport", `{"type":"sse","url":"https://x/"}`},
	{`{"transport":{"type":"http","url":"https://x/"},"timeout":5}`, "nested invalid-transport",
		`{"type":"streamableHttp","url":"https://x/","timeout":5}`},
	{`{"transport":{"type":"sse","url":"https://x/"},"type":"http"}`, "nested", `{"type":"sse","url":"https://x/"}`},
	{`{"transport":{"type":"stdio","command":"a"},"env":{"A":"b"}}`, "nested ignored-field", ""},
	{`{"command":"a","args":[8080,true,1.50],"env":{"A":1e3,"B":false}}`, "invalid-field",
		`{"command":"a","args":["8080","true","1.50"],"env":{"A":"1e3","B":"false"}}`},
	{`{"args":null,"env":null,"cwd":null,"command":"a","disabled":null,"timeout":null}`, "invalid-field", `{"command":"a"}`},
	{`{"command":"a","args":[null,"b",null],"env":{"A":null,"B":null}}`, "invalid-field", `{"command":"a","args":["b"],"env":{}}`},
	{`{"command":"a","args":["--port",null,"b"]}`, "invalid-field", ""},
	{`{"command":null}`, "invalid-field", ""},
	{`{"command":["npx","-y","b"]}`, "invalid-field", `{"command":"npx","args":["-y","b"]}`},
	{`{"command":"a","args":"b"}`, "invalid-field", `{"command":"a","args":["b"]}`},
	{`{"command":"a","args":"b c"}`, "invalid-field", ""},
	{`{"command":"a","disabled":"true","cwd":""}`, "invalid-field", `{"command":"a","disabled":true}`},
	{`{"command":"a","autoApprove":true}`, "invalid-field", ""},
	{`{"command":"a","autoApprove":[7]}`, "invalid-field", ""},
	{`{"type":"sse","url":"example.com/sse"}`, "invalid-field", ""},
	{`{"url":"https://x/mcp"}`, "bare-url", ""},
	{`{"url":"https://x/sse"}`, "bare-url", `{"type":"sse","url":"https://x/sse"}`},
	{`{"url":"https://x/","transport":"http"}`, "bare-url", `{"url":"https://x/","type":"streamableHttp"}`},
	{`{"httpUrl":"https://x/"}`, "invalid-entry ignored-field", `{"type":"streamableHttp","url":"https://x/"}`},
	{`{"Command":"a","Args":["b"]}`, "invalid-entry ignored-field", `{"command":"a","args":["b"]}`},
	{`{"command":"a","environment":{"A":["b"]}}`, "ignored-field", ""},
	{`{"command":"a","enabled":false}`, "ignored-field", ""},
	{`{"command":"a","enabled":true,"description":"b","alwaysAllow":[],"headers":{}}`, "", ""},
	{`{"command":"a","b":{"command":"b"}}`, "ignored-server", ""},
	{`{"command":"a","alwaysAllow":["x"]}`, "always-allow", `{"command":"a","autoApprove":["x"]}`},
	{`{"command":"a","alwaysAllow":["x","y"],"autoApprove":["y"]}`, "always-allow", `{"command":"a","autoApprove":["y","x"]}`},
	{`{"command":"a","alwaysAllow":["x"],"autoApprove":["x"]}`, "", ""},
	{`{"command":"a","autoApprove":["*"]}`, "approve-wildcard", ""},
	{`{"command":"a","timeout":30000}`, "timeout", ""},
	{`{"command":"a","timeout":3600}`, "", ""},
	{`{"command":"a","timeout":0}`, "invalid-field timeout", ""},
	{`{"command":"a","timeout":"30"}`, "invalid-field timeout", `{"command":"a","timeout":30}`},
	{`{"command":"npx -y 'b c'","args":["d"]}`, "command-line", `{"command":"npx","args":["-y","b c","d"]}`},
	{`{"command":"node a.js | tee log"}`, "command-line", ""},
	{`{"command":"/opt/a --stdio"}`, "command-line", ""},
	{`{"command":"C:\\Program Files\\nodejs\\node.exe"}`, "", ""},
	{`{"command":"/Applications/My App - Beta.app/a"}`, "", ""},
	{`{"command":"a","args":["~/b"]}`, "unexpanded", ""},
	{`{"command":"a","env":{"A":"${env:REGION}","B":"${REGION}"}}`, "unexpanded",
		`{"command":"a","env":{"A":"${env:REGION}","B":"${env:REGION}"}}`},
	{`{"command":"a","env":{"PATH":"/b:$PATH"}}`, "unexpanded", ""},
	{`{"command":"a","args":["${workspaceFolder}","${input:x}","${secret:X}"]}`, "unexpanded", ""},
	{`{"command":"a","args":["HEAD~1"],"env":{"PASSWORD":"pa$SWORD1"}}`, "", ""},
	{`{"command":"sh","args":["-c","cd ~/b && a $HOME ${X}"]}`, "", ""},
	{`{"command":"a","args":["--header","Authorization:${AUTH}"],"env":{"AUTH":"b"}}`, "", ""},
	{`{"command":"/bin/clinectl","args":["mcp","proxy"],"env":{"CLINECTL_ENV_X":"${env:X}"}}`, "", ""},
	{`{"command":"a","env":{"KEY":"<your key>"}}`, "placeholder", ""},
	{`{"command":"a","args":["/path/to/folder"]}`, "placeholder", ""},
	{`{"type":"sse","url":"https://x/?key=YOUR_API_KEY"}`, "placeholder", ""},
	{`{"command":"npx","args":["paste-mcp"]}`, "", ""},
	{`{"type":"sse","url":"localhost:3000/sse"}`, "url-scheme", ""},
	{`{"type":"sse","url":"https://h/sse","headers":{"X-Team":"“blue”"}}`, "header", ""},
	{`{"type":"sse","url":"https://h/sse","headers":{"X-Team:":"blue"}}`, "header", ""},
	{`{"type":"sse","url":"https://h/sse","headers":{"X-Team":"blé\n"}}`, "", ""},
	{`{"type":"sse","url":"http://10.0.0.2/","headers":{"Authorization":"Bearer abc"}}`, "plain-http", ""},
	{`{"type":"sse","url":"http://localhost.example.com/?token=abc"}`, "plain-http", ""},
	{`{"type":"sse","url":"http://[::1]:80/","headers":{"Authorization":"Bearer abc"}}`, "", ""},
	{`{"type":"sse","url":"http://10.0.0.2/"}`, "", ""},
	{`{"command":"npx","args":["mcp-remote","https://x/sse"]}`, "mcp-remote", ""},
	{`{"command":"npx","args":["mcp-remote","https://x/mcp"]}`, "", ""},
	{`{"command":"npm","args":["run","mcp"]}`, "npm-banner", `{"command":"npm","args":["--silent","run","mcp"]}`},
	{`{"command":"npm","args":["exec","b","start"]}`, "", ""},
	{`{"command":"a","env":{"API_KEY":"abc123"}}`, "", ""},
	{`{"command":"a","env":{"A":"YOUR_S3_KEY"}}`, "placeholder", ""},
	{`{"command":"a","env":{"A":"ntn_****"}}`, "placeholder", ""},
	{`{"command":"a","env":{"A":"sk-ant-api03-..."}}`, "placeholder", ""},
	{`{"command":"a","env":{"A":"S3_KEY_HERE"}}`, "placeholder", ""},
	{`{"command":"a","env":{"A":"your-9f3a81c07be24d56","B":"somewhere"}}`, "", ""},
	{`{"type":"sse","baseUrl":"https://x/sse"}`, "invalid-entry ignored-field", `{"type":"sse","url":"https://x/sse"}`},
	{`{"command":"a","baseUrl":"https://x/"}`, "", ""},

	{`{"command":"@acme/a","args":["b"]}`, "package-command", `{"command":"npx","args":["-y","@acme/a","b"]}`},
	{`{"command":"a==1.2"}`, "package-command", `{"command":"uvx","args":["a==1.2"]}`},
	{`{"command":"ghcr.io/acme/a:1"}`, "package-command", `{"command":"docker","args":["run","-i","--rm","ghcr.io/acme/a:1"]}`},
	{`{"command":"python@3.12"}`, "", ""},

	{docker(`"-i","--rm","-e","A","img","-t"],"env":{"A":"b","DOCKER_HOST":"c"}`), "", ""},
	{docker(`"-it","img"]`), "container-flag", docker(`"-i","img"]`)},
	{docker(`"-dti","img"]`), "container-flag", docker(`"-i","img"]`)},
	{docker(`"--tty","--detach=true","--rm","img"]`), "container-flag", docker(`"-i","--rm","img"]`)},
	{docker(`"--tty=false","-i","img"]`), "", ""},
	{docker(`"--interactive=false","img"]`), "container-flag", docker(`"-i","img"]`)},
	{docker(`"img","-i"]`), "container-flag", docker(`"-i","img","-i"]`)},
	{docker(`"-i","-e","${A}","img"],"env":{"A":"b"}`), "container-flag", docker(`"-i","-e","A","img"],"env":{"A":"b"}`)},
	{docker(`"-i","--env=KEY=$KEY","img"],"env":{"KEY":"b"}`), "container-flag", docker(`"-i","--env=KEY","img"],"env":{"KEY":"b"}`)},
	{docker(`"-i","-e A","img"],"env":{"A":"b"}`), "container-flag", docker(`"-i","-e","A","img"],"env":{"A":"b"}`)},
	{docker(`"-i","img"],"env":{"A":"b","B":"c"}`), "container-flag", docker(`"-e","A","-e","B","-i","img"],"env":{"A":"b","B":"c"}`)},
	{docker(`"-i","--env-file","f","img"],"env":{"A":"b"}`), "", ""},
	{`{"command":"podman","args":["exec","-it","box","a"]}`, "container-flag", `{"command":"podman","args":["exec","-i","box","a"]}`},
	{`{"command":"cmd","args":["/c","docker run -it img"]}`, "container-flag", `{"command":"cmd","args":["/c","docker run -i img"]}`},
	{`{"command":"cmd","args":["/c","docker run img"]}`, "container-flag", ""},
	{`{"command":"docker","args":["mcp","gateway","run"],"env":{"A":"b"}}`, "", ""},

	{bridge(`Bearer $TOKEN"],"env":{"TOKEN":"b"}`), "unexpanded", bridge(`Bearer ${TOKEN}"],"env":{"TOKEN":"b"}`)},
	{bridge(`Bearer ${TOKEN}"],"env":{"TOKEN":"b"}`), "", ""},
	{bridge(`Bearer ${TOKEN}"]`), "unexpanded", ""},
	{bridge(`Basic pa$sword"]`), "", ""},

	{`{"command":"a","cwd":"d:\tools\new"}`, "backslash", `{"command":"a","cwd":"d:\\tools\\new"}`},
	{`{"command":"node","args":["dist\bin.js"]}`, "backslash", `{"command":"node","args":["dist\\bin.js"]}`},
	{`{"command":"C:\srv\new\a.exe","args":[1]}`, "syntax invalid-field", `{"command":"C:\\srv\\new\\a.exe","args":["1"]}`},
	{`{"command":"a","args":["C:\\Users\me","\\nas\share","C:\data\"]}`, "syntax",
		`{"command":"a","args":["C:\\Users\\me","\\\\nas\\share","C:\\data\\"]}`},
	{`{"transport":{"type":"stdio","command":"C:\users\a"}}`, "nested syntax", `{"type":"stdio","command":"C:\\users\\a"}`},
	{`{"command":"a","args":["C:\\tools\\new","a\tb","{\"dir\":\"C:\\\\a\",\"b\":1}"],"env":{"PEM":"-- KEY --\nab\ncd"}}`, "", ""},
}

func docker(rest string) string { return `{"command":"docker","args":["run",` + rest + `}` }

func bridge(rest string) string {
	return `{"command":"npx","args":["mcp-remote","https://x/mcp","--header","Authorization: ` + rest + `}`
}

func TestFixedMakesTheFixesOfAFileInAServer(t *testing.T) {
	server := config.Server{Name: "a", Type: config.Stdio, Command: "docker", Args: []string{"run", "-t", "img"},
		Env: map[string]string{"A": "b"}}
	for _, f := range config.Warnings(server, config.LintOptions{}) {
		if f.EntryFix != diag.FixFields || f.Fixable {
			t.Errorf("%q has the fix %v, and Fixable %v", f.Message, f.EntryFix, f.Fixable)
		}
	}
	if got := strings.Join(config.Fixed(server, config.LintOptions{}).Args, " "); got != "run -e A -i img" {
		t.Errorf("fixed to %q", got)
	}
}

var projectCases = []lintCase{
	{`{"command":"a","env":{"API_KEY":"abc123"}}`, "credential", ""},
	{`{"command":"a","args":["--token","abc123"]}`, "credential", ""},
	{`{"type":"sse","url":"https://x/","oauth":{"tokens":{}}}`, "credential", ""},
	{`{"command":"a","args":["${workspaceFolder}/b"],"env":{"API_KEY":"${secret:K}","B":"${env:B}"}}`, "", ""},
	{`{"transport":{"type":"stdio","command":"a"}}`, "", ""},
	{`{"transportType":"http","url":"https://x/"}`, "", ""},
	{`{"url":"https://x/"}`, "bare-url", ""},
	{`{"command":"a","metadata":"b"}`, "invalid-field", ""},
}

func TestRulesAndRepairs(t *testing.T) {
	fired := map[string]bool{}
	fixed := map[string]bool{}
	run := func(cases []lintCase, wrap func(string) string, opts config.LintOptions) {
		for _, c := range cases {
			input, want := wrap(c.input), wrap(cmp.Or(c.fixed, c.input))
			findings := findingsIn(input, opts)
			if got := rulesOf(findings); got != c.rules {
				t.Errorf("%.200q\nraises %q, want %q", input, got, c.rules)
			}
			if got := repaired(input, opts); got != want {
				t.Errorf("%q\nbecomes %q\nwant    %q", input, got, want)
			}
			for _, f := range findings {
				fired[f.Rule] = true
				fixed[f.Rule] = fixed[f.Rule] || f.Fixable
			}
		}
	}
	run(fileCases, strings.Clone, config.LintOptions{})
	run(entryCases, fileOf, config.LintOptions{})
	run(projectCases, fileOf, config.LintOptions{Project: true})
	large := lintCase{input: `{"command":"a","args":[` + strings.Repeat(`"a",`, 2001) + `"a"]}`, rules: "checked-in-part"}
	run([]lintCase{large}, fileOf, config.LintOptions{})
	for _, rule := range config.Rules() {
		if !fired[rule.ID] || fixed[rule.ID] != rule.Fixable {
			t.Errorf("%s: fired %v and fixed %v, with Fixable %v", rule.ID, fired[rule.ID], fixed[rule.ID], rule.Fixable)
		}
	}
}

func TestFindingsPointAtThePlaceAndKeepSecrets(t *testing.T) {
	file := "{\r\n \"mcpServers\": {\"é\": {\"command\": \"a\",\r\n  \"env\": {\"É\": 1, \"PASSWORD\": 98765432, " +
		"\"B\": \"${TOKEN:-hunter2}\"}}}}"
	findings := findingsIn(file, config.LintOptions{Hosts: host.Set{host.Legacy}})
	if got := rulesOf(findings); got != "invalid-field unexpanded" {
		t.Fatalf("rules %q", got)
	}
	if f := findings[0]; f.Line != 3 || f.Column != 16 || f.Server != "é" ||
		!strings.HasPrefix(f.Source, `  "env": {"É": 1, "PASSWORD": *`) || !slices.Equal(f.Hosts, []string{"legacy"}) {
		t.Errorf("got %+v", f)
	}
	for _, f := range findings {
		if strings.Contains(f.Message+f.Hint+f.Source, "98765432") || strings.Contains(f.Message+f.Hint, "hunter2") {
			t.Errorf("a credential shows in %+v", f)
		}
	}
}

func TestOnlyTheHostsThatCountAreReported(t *testing.T) {
	file, findings := config.Lint("f", []byte(fileOf(`{"transport":{"type":"stdio","command":"a"}}`)), config.LintOptions{Hosts: host.SDK})
	if len(findings) > 0 || file.Loads["legacy"] != diag.No || file.Loads["cli"] != diag.Yes {
		t.Errorf("got %v and %v", file, findings)
	}
}

func TestTheExtensionsTakeAMinimalFileBehindABOM(t *testing.T) {
	file, _ := config.Lint("f", []byte("\ufeff{\"mcpServers\":{}}\n"), config.LintOptions{})
	if file.Loads["cli"] != diag.No || file.Loads["extension"] != diag.Yes || file.Loads["legacy"] != diag.Yes {
		t.Errorf("got %v", file.Loads)
	}
}

func TestAnotherClientsFileKeepsItsKey(t *testing.T) {
	_, findings := config.Lint(".vscode/mcp.json", []byte(`{"servers":{}}`), config.LintOptions{})
	if len(findings) != 1 || findings[0].Fixable {
		t.Errorf("got %+v", findings)
	}
}

func TestVariablesOfThisMachine(t *testing.T) {
	opts := config.LintOptions{Lookup: func(name string) (string, bool) { return "https://x/", name == "SET" }}
	file, _ := config.Lint("f", []byte(fileOf(`{"type":"sse","url":"${env:SET}"}`)), opts)
	if file.Loads["cli"] != diag.No || file.Loads["extension"] != diag.Yes {
		t.Errorf("got %v", file.Loads)
	}
	opts.Proxied = true
	warnings := config.Warnings(config.Server{Name: "a", Type: config.Stdio, Command: "a",
		Args: []string{"${env:SET}", "${secret:S}", "${env:UNSET}"}}, opts)
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, "argument 3 refers to ${env:UNSET}, which is not set") {
		t.Errorf("got %+v", warnings)
	}
}

func TestAHugeEntryStillGetsItsVerdict(t *testing.T) {
	file, findings := config.Lint("f",
		[]byte(fileOf(`{"command":"a","args":[`+strings.Repeat(`"a",`, 5000)+strings.Repeat("1,", 5000)+`1]}`)), config.LintOptions{})
	if file.Loads["cli"] != diag.No || len(findings) != 101 || !strings.Contains(findings[1].Message, "item 5001 of") {
		t.Errorf("got %v and %d findings", file.Loads, len(findings))
	}
}

func BenchmarkLint(b *testing.B) {
	for _, count := range []int{200, 2000} {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(`"s%d":{"command":"npx","args":["-y","server",%d],"env":{"API_KEY":"abc123"}}`, i, i)
		}
		file := `{"mcpServers":{` + strings.Join(entries, ",") + `}}`
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				findingsIn(file, config.LintOptions{})
			}
		})
	}
}
