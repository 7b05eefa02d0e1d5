package config_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/testutil"
)

// fieldValues holds values for each field: first one that fits, then others near the schema's edges.
var fieldValues = map[string][]string{
	"type":          {`"stdio"`, `"sse"`, `"streamableHttp"`, `"http"`, `"local"`, `""`},
	"transportType": {`"stdio"`, `"sse"`, `"http"`, `"streamableHttp"`, `"streamable-http"`, `""`},
	"command":       {`"npx"`, `""`, `" "`, `"C:\\x\\NPX.cmd"`, `"npx -y a"`, `"npm"`, `["a","b"]`},
	"args": {`["a"]`, `[1,true]`, `[null,null,"a"]`, `["run","${A}"]`, `["-y","mcp-remote@1","https://x/sse"]`,
		`["mcp-remote","ws://x"]`, `["mcp-remote@","http://x"]`},
	"cwd": {`"/a"`, `""`, `"~"`},
	"env": {`{"A":"b"}`, `{"A":1,"B":null}`, `{"A":null,"B":null}`, `{"A":1,"A":"b"}`, `{"A":"b","A":null}`},
	"url": {`"https://x/sse"`, `"x:80/a"`, `"x/a"`, `" http://x "`, `"http://x:99999"`, `"http://{a}.b/"`, `"http://<a>/"`,
		`"http://[::1]/"`, `"http://"`, `"http://1.2.3.4.5/"`, `"http://ж.b/%"`, `"${env:U}"`},
	"headers":          {`{"A":"b"}`, `{"A":1}`},
	"timeout":          {`60`, `0`, `0.5`, `-1`, `30000`, `"30"`, `1e999`},
	"disabled":         {`false`, `"true"`},
	"autoApprove":      {`["a"]`, `[1]`, `["*",null]`},
	"alwaysAllow":      {`["b"]`},
	"AutoApprove":      {`["c"]`},
	"environment":      {`{"A":"b"}`, `{"A":[]}`},
	"httpUrl":          {`"https://x/"`, `"x"`},
	"remoteConfigured": {`true`},
	"metadata":         {`{"a":1}`},
	"oauthClient":      {`{"clientId":"a"}`, `{"clientId":""}`, `{"clientId":"a","clientSecret":""}`, `{"clientId":null}`},
	"oauth": {
		`{"tokens":{}}`, `{"tokens":[]}`, `{"lastAuthenticatedAt":1}`, `{"lastAuthenticatedAt":1.5}`, `{"lastAuthenticatedAt":0}`,
		`{"lastAuthenticatedAt":1e20}`,
		`{"redirectUrl":"x"}`, `{"lastError":null}`, `{"authorizationRequired":1}`, `{"other":null}`,
	},
}

func drawObject(t *rapid.T, mayNest bool) string {
	members := slices.Clone(rapid.SampledFrom([][]string{
		{`"command":"npx"`}, {`"url":"https://x/"`}, {`"type":"stdio"`, `"command":"a"`}, {`"type":"streamableHttp"`,
			`"url":"https://x/"`}, nil,
	}).Draw(t, "base"))
	for _, key := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(fieldValues))), 0, 4).Draw(t, "keys") {
		own := rapid.SampledFrom(fieldValues[key])
		members = append(members,
			`"`+key+`":`+rapid.OneOf(own, own, rapid.SampledFrom([]string{"null", "true", "false", "1", `"a"`, "[]", "{}"})).Draw(t, key))
	}
	if mayNest && rapid.IntRange(0, 3).Draw(t, "nest") == 3 {
		members = append(members, `"transport":`+drawObject(t, false))
	}
	separator := rapid.SampledFrom([]string{",", ",\n  ", " , "}).Draw(t, "separator")
	return "{" + strings.Join(rapid.Permutation(members).Draw(t, "order"), separator) + "}"
}

func drawSettings(t *rapid.T) string {
	var entries []string
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "7", "", "a.b", "constructor"}), 1, 2).Draw(t, "names") {
		entries = append(entries, `"`+name+`":`+drawObject(t, true))
	}
	return `{"mcpServers":{` + strings.Join(entries, ",") + `}}`
}

// readByCore returns what the real @cline/core loads from each file, or nil where it refuses it.
func readByCore(t *testing.T, files []string) (readings []map[string]config.Transport) {
	dir := t.TempDir()
	list, _ := json.Marshal(files)
	if err := os.WriteFile(filepath.Join(dir, "files.json"), list, 0o600); err != nil {
		t.Fatal(err)
	}
	out := testutil.Node(t, `
		import fs from "node:fs"
		import { resolveMcpServerRegistrations } from "@cline/core"
		const filePath = process.argv[2] + "/settings.json"
		console.log(JSON.stringify(JSON.parse(fs.readFileSync(process.argv[2] + "/files.json")).map((text) => {
			fs.writeFileSync(filePath, text)
			try {
				return Object.fromEntries(resolveMcpServerRegistrations({ filePath }).map((s) => [s.name, s.transport.type]))
			} catch {
				return null
			}
		})))`, dir)
	if err := json.Unmarshal(out, &readings); err != nil || len(readings) != len(files) {
		t.Fatalf("%d readings of %d files: %v", len(readings), len(files), err)
	}
	return readings
}

func TestVerdictsAgreeWithTheRealCore(t *testing.T) {
	var files []string
	for seed := range 1000 {
		file := rapid.Custom(drawSettings).Example(seed)
		files = append(files, file, repaired(file, config.LintOptions{}))
	}
	loaded := 0
	for i, want := range readByCore(t, files) {
		if got := transportsIn(files[i], host.CLI); (got == nil) != (want == nil) || !maps.Equal(got, want) {
			t.Errorf("%s\nreads as %v, but Cline reads %v", files[i], got, want)
		}
		if want != nil {
			loaded++
		}
	}
	if loaded < len(files)/5 || loaded > len(files)*4/5 {
		t.Errorf("Cline loads %d of %d files: too one-sided to tell much", loaded, len(files))
	}
}

// checkRepair holds a repair without consent to its promises.
func checkRepair(t rapid.TB, file string) {
	fix := func(data []byte) []byte {
		return lint.Fix(data, func(data []byte) []diag.Finding {
			return slices.DeleteFunc(findingsIn(string(data), config.LintOptions{}), config.NeedsConsent)
		})
	}
	fixed := fix([]byte(file))
	if again := fix(fixed); string(again) != string(fixed) {
		t.Fatalf("a second run turns %q into %q", fixed, again)
	}
	before, err := config.Parse([]byte(file))
	if err != nil {
		return
	}
	after, err := config.Parse(fixed)
	if err != nil {
		t.Fatalf("%q becomes %q: %v", file, fixed, err)
	}
	for _, entry := range before.Entries {
		if entry.Name == config.ServersKey {
			continue // a pasted snippet, whose servers move up
		}
		kept, ok := after.Lookup(entry.Name)
		if !ok || slices.ContainsFunc(kept.Server().AutoApprove, func(tool string) bool {
			return !slices.Contains(entry.Server().AutoApprove, tool)
		}) {
			t.Fatalf("%q loses %q or widens its approval: %q", file, entry.Name, fixed)
		}
	}
	for _, h := range host.All {
		if transportsIn(file, h) != nil && transportsIn(string(fixed), h) == nil {
			t.Fatalf("%s loads %q but not its repair %q", h, file, fixed)
		}
	}
}

func TestRepairsDoNoHarm(t *testing.T) {
	for seed := range 1500 {
		checkRepair(t, rapid.Custom(drawSettings).Example(seed))
	}
	for _, c := range settingsCases(t) {
		checkRepair(t, c.File)
	}
}

func FuzzLint(f *testing.F) {
	for _, c := range fileCases {
		f.Add(c.input)
	}
	for _, c := range entryCases {
		f.Add(fileOf(c.input))
	}
	f.Fuzz(func(t *testing.T, file string) {
		findingsIn(file, config.LintOptions{Project: true})
		checkRepair(t, file)
	})
}
