package testutil

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// SettingsFile is where Cline keeps its MCP servers, below the home folder.
const SettingsFile = ".cline/data/settings/cline_mcp_settings.json"

// Home is a temporary home folder, in which a test runs the built clinectl.
type Home struct {
	Dir string
	Env []string // added to HomeEnv for each command

	t testing.TB
}

// NewHome returns an empty home folder that lasts as long as the test.
func NewHome(t testing.TB) Home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { removeWhenQuiet(dir) })
	return Home{Dir: dir, t: t}
}

// removeWhenQuiet keeps trying, because a hub that was told to stop writes for a while longer.
// If it never succeeds, the cleanup of t.TempDir reports that.
func removeWhenQuiet(dir string) {
	deadline := time.Now().Add(30 * time.Second)
	for os.RemoveAll(dir) != nil && time.Now().Before(deadline) {
		time.Sleep(200 * time.Millisecond)
	}
}

// Write saves a file below the home folder, and makes the folders that lead to it.
func (h Home) Write(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
}

// Command returns a clinectl command that starts in the home folder.
func (h Home) Command(args ...string) *exec.Cmd {
	h.t.Helper()
	command := exec.CommandContext(h.t.Context(), Clinectl(h.t), args...)
	command.Dir = h.Dir
	command.Env = append(HomeEnv(h.Dir), h.Env...)
	return command
}

// Run runs a clinectl command that must succeed, and returns its stdout.
func (h Home) Run(args ...string) string {
	h.t.Helper()
	var stderr strings.Builder
	command := h.Command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s%s", command, err, output, &stderr)
	}
	return string(output)
}

// ReadFile returns the content of a file that must exist.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
