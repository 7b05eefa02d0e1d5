//go:build unix

package slow

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clinectl/config"
	"clinectl/internal/testutil"
)

func clinectlIn(t *testing.T, home, dir string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), testutil.Clinectl(t), args...)
	command.Dir = dir
	command.Env = testutil.HomeEnv(home)
	return command
}

func serverNamesIn(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	doc, parseErr := config.Parse(data)
	if err != nil || parseErr != nil {
		t.Fatalf("%s is not whole: %v, %v", path, err, parseErr)
	}
	var names []string
	for _, entry := range doc.Entries {
		names = append(names, entry.Name)
	}
	return names
}

func TestTheFileIsWholeAfterAKillAtAnyMoment(t *testing.T) {
	const size, rounds = 2000, 25
	home := t.TempDir()
	path := filepath.Join(home, "settings.json")
	servers := make([]config.Server, size)
	for i := range servers {
		servers[i] = config.Server{Name: fmt.Sprint("s", i), Type: config.Stdio, Command: "x"}
	}
	data, err := config.Put(nil, servers...)
	if err != nil {
		t.Fatal(err)
	}
	var whole time.Duration // of one undisturbed run; the kills are spread over it
	for round := range rounds + 1 {
		if err := errors.Join(os.WriteFile(path, data, 0o600), os.RemoveAll(path+".lock")); err != nil {
			t.Fatal(err)
		}
		add := clinectlIn(t, home, home, "mcp", "add", "new", "--no-verify", "--file", path, "--", "x")
		if err := add.Start(); err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if round > 0 {
			time.Sleep(whole * time.Duration(round) / rounds)
			_ = add.Process.Kill()
		}
		err := add.Wait()
		if round == 0 {
			whole = time.Since(start)
		}
		if count := len(serverNamesIn(t, path)); count != size+1 && (count != size || err == nil) {
			t.Fatalf("round %d left %d servers (%v)", round, count, err)
		}
	}
}

func TestSyncWatchAppliesOnlyWhatHasConsent(t *testing.T) {
	home := t.TempDir()
	root := t.TempDir()
	live := filepath.Join(home, "live.json")
	checkOut := func(servers string) {
		// As git does it: the whole folder goes and comes back.
		folder := filepath.Join(root, ".cline")
		staged := t.TempDir()
		text := `{"mcpServers":{` + servers + `}}`
		err := errors.Join(
			os.WriteFile(filepath.Join(staged, "mcp.json"), []byte(text), 0o644),
			os.RemoveAll(folder),
			os.Rename(staged, folder),
		)
		if err != nil {
			t.Fatal(err)
		}
	}
	checkOut(`"a":{"command":"x"}`)
	watcher := clinectlIn(t, home, root, "mcp", "sync", "--watch", "--yes", "--no-verify", "--file", live)
	output, err := watcher.StdoutPipe()
	watcher.Stderr = watcher.Stdout
	if err = errors.Join(err, watcher.Start()); err != nil {
		t.Fatal(err)
	}
	giveUp := time.AfterFunc(time.Minute, func() { _ = watcher.Process.Kill() })
	defer giveUp.Stop()
	lines := bufio.NewScanner(output)
	await := func(text, names string) {
		t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) && strings.Join(serverNamesIn(t, live), ",") == names {
				return
			}
		}
		t.Fatalf("the watcher never said %q with %q live", text, names)
	}
	await("Synced", "a")
	checkOut(`"b":{"command":"y"}`)
	await("review and accept", "")
	checkOut(`"a":{"command":"x"}`)
	await("Synced", "a")
	if err := errors.Join(watcher.Process.Signal(os.Interrupt), watcher.Wait()); err != nil {
		t.Errorf("Ctrl-C gave %v", err)
	}
}
