package wrap

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/testutil/seeded"
	"clinectl/platform"
)

func testEnv(t *testing.T, vars ...string) platform.Env {
	return platform.Env{OS: runtime.GOOS, Dir: t.TempDir(),
		Vars: append([]string{"CLINECTL_HOME=" + t.TempDir(), "CLINECTL_SECRET_STORE=file"}, vars...)}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entryOf(t rapid.TB, data []byte) config.Entry {
	t.Helper()
	entry, found, err := find(data, "s")
	must(t, err)
	if !found {
		t.Fatalf("no entry in %s", data)
	}
	return entry
}

func settings(entry string) []byte { return []byte(`{"mcpServers": {"s": ` + entry + `}}`) }

// drawSettings gives a file with an entry "s" in any form, key order and layout.
func drawSettings(t *rapid.T) []byte {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"${env:A}", "${secret:b}", "$", `\`, `\u0024`, `"`, "<&>", "é", " ", "\n"}),
		0, 4),
		func(parts []string) string { return config.Raw(strings.Join(parts, "")) })
	launch := []string{`"type":"stdio"`, `"command":"node"`, `"args":[` + text.Draw(t, "arg") + `]`,
		`"env":{"Z":` + text.Draw(t, "env") + `,"A":"\u00e9\u0024"}`}
	if rapid.Bool().Draw(t, "remote") {
		launch = []string{`"type":"sse"`, `"url":"https:\/\/example.com"`, `"headers":{"H":` + text.Draw(t, "header") + `}`}
	}
	if rapid.Bool().Draw(t, "nested") {
		launch = []string{`"transport":{` + strings.Join(launch, ",") + `}`}
	}
	others := []string{`"timeout":30.0`, `"disabled":false`, `"autoApprove":[]`, `"metadata":{"n":1e3}`,
		`"a.b*":` + text.Draw(t, "unknown"), `"12":null`, `"":1`}
	fields := slices.Concat(launch, rapid.SliceOfDistinct(rapid.SampledFrom(others), rapid.ID).Draw(t, "others"))
	gap := rapid.SampledFrom([]string{",", " , ", ",\r\n\t"}).Draw(t, "gap")
	data := []byte(`{"mcpServers":{"first":{"command":"a"},"s":{` + strings.Join(rapid.Permutation(fields).Draw(t, "order"), gap) +
		`}},"x":1}`)
	if indent := rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"); indent != "" {
		var indented bytes.Buffer
		must(t, json.Indent(&indented, data, "", indent))
		return indented.Bytes()
	}
	return data
}

func TestUnwrapRestoresEveryByte(t *testing.T) {
	env := testEnv(t)
	seeded.Check(t, func(t *rapid.T) {
		original := drawSettings(t)
		wrapped, err := Wrap(env, original, "s", func(o *Options) { o.DenyTools = []string{"${env:A}*"} })
		must(t, err)
		for _, h := range host.All {
			if _, faults := entryOf(t, wrapped).Judge(h, nil); faults != nil {
				t.Fatalf("%s refuses %s: %v", h, wrapped, faults)
			}
		}
		outer := entryOf(t, wrapped).Server()
		if strings.Contains(outer.Env[Variable], "$") || !Inner(outer).SameMeaning(entryOf(t, original).Server()) {
			t.Fatalf("wrapped as %s", wrapped)
		}
		again, err := Wrap(env, wrapped, "s", nil)
		must(t, err)
		restored, err := Unwrap(again, "s")
		must(t, err)
		if !bytes.Equal(again, wrapped) || !bytes.Equal(restored, original) {
			t.Fatalf("%s\nbecame\n%s\nand then\n%s", original, again, restored)
		}
	})
}

func TestUnwrapKeepsLaterEdits(t *testing.T) {
	env := testEnv(t)
	data, err := Wrap(env, settings(`{"note": 1, "transport": {"type": "stdio", "command": "a", "env": {"TOKEN": "old"}}, `+
		`"autoApprove": ["x"]}`), "s", func(o *Options) { o.Rate = 2 })
	must(t, err)
	data, err = Update(env, data, "s", func(s *config.Server) error {
		s.Env["TOKEN"] = "${secret:t}"
		s.Disabled = true
		s.AutoApprove = nil
		return nil
	})
	must(t, err)
	if spec, _, _ := Read(entryOf(t, data).Server()); spec.Options.Rate != 2 || bytes.Contains(data, []byte("old")) {
		t.Errorf("got %s", data)
	}
	// As the legacy extension does on a toggle, and a person in an editor.
	data, err = config.Set(data, []string{config.ServersKey, "s"}, config.Setting{Key: "note"})
	must(t, err)
	data, err = config.Set(data, []string{config.ServersKey, "s", "env"}, config.Setting{Key: "DEBUG", Raw: `"1"`})
	must(t, err)
	data, err = Unwrap(data, "s")
	must(t, err)
	want := settings(`{"note": 1, "transport": {"type": "stdio", "command": "a", "env": {"TOKEN": "${secret:t}", "DEBUG": "1"}}, ` +
		`"disabled": true}`)
	if !bytes.Equal(data, want) {
		t.Errorf("got  %s\nwant %s", data, want)
	}
}

// Entries like this one are in people's files, so it must stay readable.
func TestReadsVersion1(t *testing.T) {
	outer := config.Server{Name: "docs", Command: `C:\bin\clinectl.exe`, Args: []string{"mcp", "proxy"}, Timeout: 90,
		Env: map[string]string{Variable: `{"version":1,"home":"/h",` +
			`"options":{"allowTools":["a*"],"denyTools":["b"],"rate":0.5,"maxConcurrent":2,"maxResult":1000,"log":"/l"},"verbatim":true,` +
			`"server":{ "type":"sse","url":"https://example.com","headers":{"K":"\u0024{secret:k}"}}}`}}
	spec, wrapped, err := Read(outer)
	must(t, err)
	flags := strings.Join(spec.Options.Flags(), " ")
	if !wrapped || spec.Home != "/h" || spec.Server.Headers["K"] != "${secret:k}" || spec.Server.Timeout != 90 ||
		flags != "--allow-tool a* --deny-tool b --rate 30/m --max-concurrent 2 --max-result 1000 --log /l" {
		t.Errorf("got %+v", spec)
	}
	outer.Command = "sh"
	if Inner(outer).Command != "sh" {
		t.Error("a description hid what the entry really starts")
	}
}

func TestRefusesADescriptionThatItDoesNotFullyUnderstand(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":1`:                "not valid JSON",
		`{"version":2,"anything":[]}`: "version 2",
		`{"server":{"command":"a"}}`:  "lacks a version",
		`{"version":1,"server":[]}`:   "or a server",
		`{"version":1,"server":{"command":"a"},"options":{"sandbox":true}}`:    "sandbox",
		`{"version":1,"server":{"command":"a"},"options":{"denyTools":["["]}}`: "not a pattern",
	} {
		if _, err := Decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"version":1,"options":{"rate":1},"server":{"command":"a","args":["\u0024{env:A}\\u0024"]}}`)
	env := platform.Env{OS: "linux", Dir: "/", Vars: []string{"HOME=/h"}}
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := Decode(text)
		if err != nil {
			return
		}
		if outer, err := Outer(env, spec); err == nil && !Inner(outer).SameLaunch(spec.Server) {
			t.Fatalf("%s became %s", text, outer.Env[Variable])
		}
	})
}

func TestMaskingReachesIntoTheDescription(t *testing.T) {
	for _, entry := range []string{
		`{"command":"a","args":["--token","hunter$2"],"env":{"API_KEY":"hunter3","DB":"postgres://u:hunter4@h"}}`,
		"{ \"url\" :\n\"https://example.com?key=hunter5\", \"headers\":{\"Authorization\":\"Bearer " +
			"hunter6\"},\"oauth\":{\"codeVerifier\":\"hunter7\"}}",
	} {
		data, err := Wrap(testEnv(t), settings(entry), "s", nil)
		must(t, err)
		if shown := redact.JSON(string(data)) + entryOf(t, data).Server().Masked().Env[Variable]; strings.Contains(shown, "hunter") {
			t.Errorf("leaked: %s", shown)
		}
	}
}

func TestReferencesResolveUnderEveryHost(t *testing.T) {
	const awkward = `a"b\ ${secret:key} ${env:UNSET}`
	env := testEnv(t, "REGION="+awkward)
	_, err := secrets.Store{Env: env}.Set(t.Context(), "key", "${env:REGION}")
	must(t, err)
	outer, err := IfNeeded(env, config.Server{Name: "s", Type: config.Stdio, Command: "a",
		Args: []string{"${env: REGION }", "k=${secret:key}", "${env:UNSET}"}})
	must(t, err)
	for _, h := range host.All {
		started := platform.Env{OS: env.OS, Dir: env.Dir, Vars: []string{"HOME=" + t.TempDir()}}
		seen := outer
		if h == host.CLI {
			started.Vars = append(started.Vars, "REGION="+awkward)
		} else {
			seen = outer.MapText(func(text string) string { return host.ExpandEnv(text, env.Lookup) })
		}
		for name, value := range seen.Env {
			started.Vars = append(started.Vars, name+"="+value)
		}
		spec, err := Decode(started.Get(Variable))
		must(t, err)
		launch, err := Resolve(t.Context(), started, spec)
		must(t, err)
		if !slices.Equal(launch.Server.Args, []string{awkward, "k=${env:REGION}", "${env:UNSET}"}) ||
			!slices.Equal(launch.Unset, []string{"UNSET"}) ||
			strings.Contains(strings.Join(launch.Environ, " "), "CLINECTL_") {
			t.Errorf("%s: got %+v", h, launch)
		}
	}
}

func TestNamesClinectlByTheLinkThatAnUpgradeMoves(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	versioned := filepath.Join(root, "Cellar", "clinectl", "1.0", "clinectl")
	link := filepath.Join(root, "bin", "clinectl")
	must(t, os.MkdirAll(filepath.Dir(versioned), 0o755))
	must(t, os.MkdirAll(filepath.Dir(link), 0o755))
	must(t, os.WriteFile(versioned, nil, 0o755))
	env := testEnv(t, "PATH="+filepath.Dir(versioned)+string(filepath.ListSeparator)+filepath.Dir(link))
	must(t, os.WriteFile(link, nil, 0o755))
	if got := lastingPath(env, versioned, "clinectl"); got != versioned {
		t.Errorf("took another program on PATH: %s", got)
	}
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	must(t, os.Remove(link))
	must(t, os.Symlink(versioned, link))
	for _, env := range []platform.Env{env, testEnv(t)} {
		if got := lastingPath(env, versioned, versioned); got != link {
			t.Errorf("got %s, want %s", got, link)
		}
	}
}

func TestParseRate(t *testing.T) {
	for text, want := range map[string]float64{"5/s": 5, "5": 5, "30/M": 0.5, "0.5 / s": 0.5, "3600/h": 1, "0": 0, "-1/s": -1, "5/d": -1,
		"NaN": -1, "inf/s": -1, "": -1} {
		if got, err := ParseRate(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestARateIsShownAsItWasGiven(t *testing.T) {
	for _, text := range []string{"5/s", "1/m", "100/h", "0.123/s"} {
		rate, err := ParseRate(text)
		must(t, err)
		if formatRate(rate) != text {
			t.Errorf("%s is shown as %s", text, formatRate(rate))
		}
	}
}
