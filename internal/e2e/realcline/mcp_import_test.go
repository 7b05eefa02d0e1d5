package realcline

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// Each case is imported into a file of its own, which the real Cline then has to load.
func TestClineLoadsEveryImportCase(t *testing.T) {
	cases, err := os.ReadFile(testutil.InCheckout("testdata/cases/imports.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	var expected []gjson.Result
	for line := range bytes.Lines(cases) {
		c := gjson.ParseBytes(line)
		home := t.TempDir()
		source := filepath.Join(home, c.Get("filename").Str)
		settings := filepath.Join(home, "imported.json")
		if err := os.WriteFile(source, []byte(c.Get("file").Str), 0o600); err != nil {
			t.Fatal(err)
		}
		command := exec.Command(testutil.Clinectl(t), "-C", home,
			"mcp", "import", source, "--file", settings, "--yes", "--no-verify")
		command.Env = testutil.HomeEnv(home)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.Get("id"), err, output)
		}
		files = append(files, settings)
		expected = append(expected, c)
	}
	loaded := gjson.ParseBytes(testutil.Node(t, `
		import { resolveMcpServerRegistrations as load } from "@cline/core";
		console.log(JSON.stringify(process.argv.slice(2).map((filePath) =>
			Object.fromEntries(load({ filePath }).map((s) => [s.name, s])))));`, files...)).Array()
	for i, c := range expected {
		servers := loaded[i].Map()
		for name, want := range c.Get("expect").Map() {
			got := servers[name]
			isSame := got.Get("disabled").Bool() == want.Get("disabled").Bool()
			for _, key := range []string{"type", "url", "command"} {
				isSame = isSame && got.Get("transport."+key).Str == want.Get(key).Str
			}
			if !isSame {
				t.Errorf("%s: Cline loads %s as %s, want %s", c.Get("id"), name, got.Raw, want.Raw)
			}
		}
	}
}
