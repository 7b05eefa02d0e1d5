package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/secrets"
	"clinectl/internal/store"
	"clinectl/platform"
)

func write(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newDoctor(t testing.TB) Doctor {
	home := t.TempDir()
	env := platform.Env{OS: runtime.GOOS, Dir: home, Vars: []string{"HOME=" + home, "USERPROFILE=" + home}}
	return Doctor{Env: env, Store: store.Store{Dir: env.StateDir()}, Secrets: secrets.Store{Env: env}}
}

func TestExtensionVersionsAndTheirHosts(t *testing.T) {
	for _, c := range []struct {
		version, settings string
		hosts             host.Set
		newer             bool
	}{
		{"3.89.2", "", host.Set{host.Legacy}, false},
		{"4.0.0", "", host.Set{host.Extension}, false},
		{"4.0.9", `{"cline.rollout.bundleOverride": "next"}`, host.Set{host.Legacy}, false},
		{"4.0.13", "", host.Set{host.Legacy}, true},
		{"4.1.2", "", host.Editors, false},
		{"4.1.13", "\ufeff{\r\n\"cline.rollout.bundleOverride\": \"legacy\", // for now\r\n}", host.Set{host.Legacy}, false},
		{"4.10.0", "", host.Editors, true},
	} {
		d := newDoctor(t)
		editor := d.Env.Editors()[0]
		write(t, filepath.Join(editor.ExtensionsDir, host.ExtensionID+"-"+c.version, "package.json"), "{}")
		write(t, editor.SettingsPath(), c.settings)
		report, err := d.Examine(t.Context())
		if err != nil || len(report.Installed) != 1 || !slices.Equal(report.Installed[0].Hosts, c.hosts) ||
			(len(report.Findings) > 0) != c.newer {
			t.Errorf("%s: got %+v, %v", c.version, report, err)
		}
	}
}

func TestScriptIsNamedOnlyWhereItIsPlain(t *testing.T) {
	for line, want := range map[string]string{
		"node build/index.js --port 1":  "build/index.js",
		"/usr/bin/python3.12 -u a.py":   "a.py",
		"npx -y tsx src/index.ts":       "src/index.ts",
		"java -jar a.jar":               "a.jar",
		"npx -y three.js":               "",
		"uv --directory /srv run a.py":  "/srv/a.py",
		"docker run image node a.js":    "",
		"deno run https://x.test/a.ts":  "",
		"node --require hook.js b.js":   "b.js",
		"node ${env:SERVERS}/server.js": "",
	} {
		words := strings.Fields(line)
		if got := script(config.Server{Command: words[0], Args: words[1:]}); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// A person can take minutes to answer, and Cline can write meanwhile.
func TestRestoringNeverReplacesALaterWrite(t *testing.T) {
	d := newDoctor(t)
	path := d.Env.DefaultSharedFile()
	add := store.EditSettings(path, func([]byte) ([]byte, error) {
		return []byte(`{"mcpServers":{"a":{"type":"sse","url":"https://x.test/"}}}`), nil
	})
	if _, err := d.Store.Apply(t.Context(), "add", add); err != nil {
		t.Fatal(err)
	}
	write(t, path, "")
	plan, err := d.ChooseFixes(t.Context(), Report{}, func(Fix) (bool, error) { return true, nil })
	if err != nil || len(plan.Summaries) != 1 {
		t.Fatalf("got %v, %v", plan.Summaries, err)
	}
	const later = `{"mcpServers":{"b":{"command":"b"}}}`
	write(t, path, later)
	_, err = d.Store.Apply(t.Context(), "doctor", plan.Changes...)
	if got, _ := os.ReadFile(path); err == nil || string(got) != later {
		t.Errorf("got %s, %v", got, err)
	}
}

func BenchmarkExamine(b *testing.B) {
	program, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []struct{ servers, skills int }{{50, 100}, {200, 0}, {2000, 0}} {
		d := newDoctor(b)
		entries := make([]string, size.servers)
		for i := range entries {
			entries[i] = fmt.Sprintf(`"s%d": {"command": %s, "args": ["-y", "server-%[1]d"], "env": {"MODE": "fast"}}`,
				i, config.Raw(program))
		}
		write(b, d.Env.DefaultSharedFile(), `{"mcpServers": {`+strings.Join(entries, ",\n")+`}}`)
		for i := range size.skills {
			write(b, filepath.Join(d.Env.GlobalSkillsDir(), fmt.Sprint("s", i), host.SkillFileName),
				fmt.Sprintf("---\nname: s%d\ndescription: Does a thing\n---\n%s", i, strings.Repeat("One more step.\n", 270)))
		}
		b.Run(fmt.Sprintf("%d servers, %d skills", size.servers, size.skills), func(b *testing.B) {
			for b.Loop() {
				if report, err := d.Examine(b.Context()); err != nil || len(report.Findings) > 0 {
					b.Fatal(report.Findings, err)
				}
			}
		})
	}
}

func TestAHomeBesideTheWindowsProfileIsReported(t *testing.T) {
	profile := t.TempDir()
	for home, want := range map[string]int{"": 0, profile: 0, t.TempDir(): 1} {
		env := platform.Env{OS: "windows", Dir: profile, Vars: []string{"HOME=" + home, "USERPROFILE=" + profile}}
		x := exam{Doctor: Doctor{Env: env}, hosts: host.All}
		if x.checkHome(); len(x.report.Findings) != want {
			t.Errorf("HOME=%s: got %+v", home, x.report.Findings)
		}
	}
}
