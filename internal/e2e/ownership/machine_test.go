//go:build unix

package ownership

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"clinectl/internal/testutil"
)

// secretPrefix starts every secret of the test, so that one search finds any leak. Nothing in its
// form gives it away as a credential.
const secretPrefix = "hush"

// machine is a home folder with some repositories, and the model of what they should hold.
type machine struct {
	model
	t        *rapid.T
	home     string
	counter  int
	undoable []change
}

// fresh returns a word that has not been used yet.
func (m *machine) fresh(prefix string) string {
	m.counter++
	return prefix + strconv.Itoa(m.counter)
}

// outcome is what a program printed, and its exit code.
type outcome struct {
	stdout string
	stderr string
	code   int
}

func (m *machine) start(folder, stdin string, words ...string) outcome {
	var stdout, stderr strings.Builder
	command := exec.Command(words[0], words[1:]...)
	command.Dir = folder
	command.Env = append(testutil.HomeEnv(m.home), "GIT_CONFIG_NOSYSTEM=1")
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		m.t.Fatal(err)
	}
	return outcome{stdout: stdout.String(), stderr: stderr.String(), code: command.ProcessState.ExitCode()}
}

// try runs clinectl, which may fail but may never print a secret.
func (m *machine) try(folder, stdin string, args ...string) outcome {
	result := m.start(folder, stdin, append([]string{"clinectl"}, args...)...)
	if strings.Contains(result.stdout+result.stderr, secretPrefix) {
		m.t.Fatalf("clinectl %v printed a secret:\n%s%s", args, result.stdout, result.stderr)
	}
	return result
}

// run takes a step that must succeed.
func (m *machine) run(folder, stdin string, args ...string) {
	m.t.Logf("%s$ %s clinectl %s", filepath.Base(folder), stdin, strings.Join(args, " "))
	if result := m.try(folder, stdin, args...); result.code != 0 {
		m.t.Fatalf("it exited with %d:\n%s%s", result.code, result.stdout, result.stderr)
	}
}

func (m *machine) git(folder string, args ...string) {
	words := append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)
	if result := m.start(folder, "", words...); result.code != 0 {
		m.t.Fatalf("git %v: %s", args, result.stderr)
	}
}

func (m *machine) check(err error) {
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(path, text string) {
	m.check(os.MkdirAll(filepath.Dir(path), 0o700))
	m.check(os.WriteFile(path, []byte(text), 0o600))
}

// clone makes a repository at folder, whose team has this entry.
func (m *machine) clone(folder string, team *teamEntry) *repository {
	m.git(m.home, "init", "--quiet", folder)
	m.git(folder, "commit", "--quiet", "--allow-empty", "--message", "Start")
	r := &repository{folders: []string{folder}, local: map[string]server{}, team: team}
	m.checkOut(r)
	return r
}

// checkOut writes the team's file in each of a repository's folders.
func (m *machine) checkOut(r *repository) {
	entry := ""
	if r.team != nil {
		options := ""
		if r.team.denied {
			options = `, "clinectl": {"denyTools": ["echo"]}`
		}
		const form = `%q: {"command": "fakemcp", "args": [%q], "env": {"TOKEN": "${secret:db.TOKEN}"}%s}`
		entry = fmt.Sprintf(form, teamServer, r.team.mark, options)
	}
	for _, folder := range r.folders {
		m.write(filepath.Join(folder, ".cline", "mcp.json"), `{"mcpServers": {`+entry+"}}\n")
	}
}
