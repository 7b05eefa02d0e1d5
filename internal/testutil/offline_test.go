package testutil

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestClineOutputArrivesWhole(t *testing.T) {
	home := t.TempDir()
	body := strings.Repeat("x", 1<<20)
	folder := filepath.Join(home, ".cline", "skills", "long")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "SKILL.md"), fmt.Appendf(nil, "---\nname: long\ndescription: Long.\n---\n%s", body),
		0o644); err != nil {
		t.Fatal(err)
	}
	out := Cline(t, home, t.TempDir(), "config", "skills", "--json")
	if got := gjson.GetBytes(out, `#(name=="long").instructions`).Str; got != body || !gjson.ValidBytes(out) {
		t.Errorf("got %d bytes of the skill's %d", len(got), len(body))
	}
}

func TestClineRequestsEndAtTheProxy(t *testing.T) {
	var out strings.Builder
	// BUN_BE_BUN turns Cline's binary into the runtime that it is built on.
	c := exec.CommandContext(t.Context(), Bin(t, "cline"), "-e", `console.log((await fetch("https://clinectl.invalid")).status)`)
	c.Env = append(HomeEnv(t.TempDir()), "BUN_BE_BUN=1")
	c.Stdout = &out
	c.Stderr = t.Output()
	if err := RunOffline(c); err != nil || strings.TrimSpace(out.String()) != "403" {
		t.Errorf("got %q, %v; want the proxy's 403", &out, err)
	}
}
