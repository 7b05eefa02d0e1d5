package slow

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clinectl/internal/testutil"
)

func TestLintWatchFollowsNewSkillsAndTheConfiguration(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	watcher := exec.CommandContext(t.Context(), testutil.Clinectl(t), "-C", project, "lint", "--watch")
	watcher.Env = testutil.HomeEnv(t.TempDir())
	stdout, err := watcher.StdoutPipe()
	watcher.Stderr = watcher.Stdout
	if err = errors.Join(err, watcher.Start()); err != nil {
		t.Fatal(err)
	}
	timeout := time.AfterFunc(2*time.Minute, func() { _ = watcher.Process.Kill() })
	t.Cleanup(func() {
		timeout.Stop()
		_ = watcher.Wait() // the test's context has killed it
	})
	lines := bufio.NewScanner(stdout)
	for _, step := range []struct{ file, text, want string }{
		{"unrelated", "", "Nothing to check"},
		{".cline/skills/a/SKILL.md", "---\nname: a\ndescription: a: b\n---\nx", "[skill-yaml]"},
		{".cline/skills/a/SKILL.md", "---\nname: b\ndescription: a\n---\nx", "[skill-name-mismatch]"},
		{".cline/clinectl.yaml", "hosts: [clj]", `did you mean "cli"?`},
		{".cline/clinectl.yaml", "hosts: [cli]", "1 file checked, no findings"},
	} {
		file := filepath.Join(project, step.file)
		draft := filepath.Join(project, "draft")
		err := errors.Join(
			os.MkdirAll(filepath.Dir(file), 0o755),
			os.WriteFile(draft, []byte(step.text), 0o644),
			os.Rename(draft, file),
		)
		if err != nil {
			t.Fatal(err)
		}
		for !strings.Contains(lines.Text(), step.want) {
			if !lines.Scan() {
				t.Fatalf("lint --watch never printed %q", step.want)
			}
		}
	}
}
