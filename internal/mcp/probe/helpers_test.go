package probe

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/testutil/fakemcp"
	"clinectl/platform"
)

// hexMark starts an encoded argument. On Windows, one with a space or a quote would put the fake server behind the proxy.
const hexMark = "hex:"

// TestMain lets the test binary be the fake server, which is told by its first argument.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		for i, arg := range os.Args {
			if encoded, ok := strings.CutPrefix(arg, hexMark); ok {
				decoded, _ := hex.DecodeString(encoded)
				os.Args[i] = string(decoded)
			}
		}
		fakemcp.Main()
	}
	m.Run()
}

// machine has an empty home and project, and of this shell's variables only those that programs need.
func machine(t testing.TB, variables ...string) platform.Env {
	home := t.TempDir()
	basic := []string{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	return platform.Env{OS: runtime.GOOS, Dir: t.TempDir(), Vars: append(basic, variables...)}
}

func fake(t testing.TB, flags ...string) config.Server {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-ping=false"}
	for _, flag := range flags {
		if _, altered := host.AlteredByCmd(runtime.GOOS, "fake", []string{flag}); altered {
			flag = hexMark + hex.EncodeToString([]byte(flag))
		}
		args = append(args, flag)
	}
	return config.Server{Name: "fake", Type: config.Stdio, Command: program, Args: args, Timeout: 60}
}

// fakeRemote starts a server that speaks "sse" or "http", and returns an entry that dials it by transport.
func fakeRemote(t testing.TB, speaks string, transport config.Transport, flags ...string) config.Server {
	url, stop, err := fakemcp.Start(speaks, flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return config.Server{Name: "fake", Type: transport, URL: url, Timeout: 60}
}

// verdicts spells the three hosts' verdicts, in order: y, n, ? or, for a host that does not count, -.
func verdicts(result Result) string {
	var spelled []byte
	for _, name := range host.All.Names() {
		if verdict, counts := result.Hosts[name]; counts {
			spelled = append(spelled, map[diag.Verdict]byte{diag.Yes: 'y', diag.No: 'n', diag.Unknown: '?'}[verdict])
		} else {
			spelled = append(spelled, '-')
		}
	}
	return string(spelled)
}

// expect demands verdicts and exactly these rules, given without their prefix, and that the findings say each of words.
func expect(t *testing.T, result Result, want, rules string, words ...string) {
	t.Helper()
	var found []string
	said := ""
	for _, finding := range result.Findings {
		found = append(found, strings.TrimPrefix(finding.Rule, "server-"))
		said = said + finding.Message + "\n" + finding.Hint + "\n"
	}
	if got := verdicts(result); got != want || !slices.Equal(found, strings.Fields(rules)) {
		t.Errorf("got %s %v, want %s [%s]\n%s", got, found, want, rules, said)
	}
	for _, word := range words {
		if !strings.Contains(said, word) {
			t.Errorf("no finding says %q:\n%s", word, said)
		}
	}
}

func write(t testing.TB, path, text string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// recorded returns the process ids that fakemcp's -record or -child wrote.
func recorded(path string) []string {
	data, _ := os.ReadFile(path)
	return strings.Fields(string(data))
}
