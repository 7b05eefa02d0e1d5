package script

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"clinectl/internal/store"
)

const exitKilled = 137

// runUntilCheckpoint is clinectl, ended without any cleanup at one side of a rename: clinectl-dying N ARG...
func runUntilCheckpoint(clinectl func() int) {
	left, _ := strconv.Atoi(os.Args[1])
	os.Args = slices.Delete(os.Args, 1, 2)
	store.Checkpoint = func() {
		if left--; left == 0 {
			os.Exit(exitKilled)
		}
	}
	os.Exit(clinectl())
}

// killedEverywhere runs a command that writes: killed [-stdin FILE] ARG... Before that, it kills the command on each side of
// each rename, and demands that the next command finds all of its changes or none, and that the next write leaves no stray.
func killedEverywhere(ts *testscript.TestScript, _ bool, args []string) {
	run := killRun{ts: ts, args: args}
	if args[0] == "-stdin" {
		run.stdin, run.args = ts.ReadFile(args[1]), args[2:]
	}
	before := run.look()
	run.must(run.args...)
	after := run.look()
	if len(before.differences(after)) == 0 {
		ts.Fatalf("the command changes nothing")
	}
	for checkpoint := 1; ; checkpoint++ {
		run.restore(before)
		if !run.killAt(checkpoint) {
			return
		}
		switch found := run.look(); {
		case len(found.differences(after)) == 0 && after.records <= before.records: // there is no record of it to undo
		case len(found.differences(after)) == 0:
			run.must("undo")
			run.demand(checkpoint, "undo", before.withSecretsOf(after))
		case len(found.withSecretsOf(before).differences(before)) == 0: // a secret is stored ahead of the entry that needs it
			run.must(run.args...)
			run.demand(checkpoint, "a second run", after)
		default:
			ts.Fatalf("killed at %d: %v differ from before, and %v from after", checkpoint, found.differences(before),
				found.differences(after))
		}
	}
}

type killRun struct {
	ts    *testscript.TestScript
	args  []string
	stdin string
}

func (r killRun) exec(program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(testOf(r.ts).Context(), program, args...)
	command.Dir, command.Stdin = r.ts.MkAbs("."), strings.NewReader(r.stdin)
	for _, name := range []string{"PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "TMPDIR", "TMP", "CLINECTL_SECRET_STORE"} {
		command.Env = append(command.Env, name+"="+r.ts.Getenv(name))
	}
	return command.Output()
}

func (r killRun) must(args ...string) []byte {
	out, err := r.exec("clinectl", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		r.ts.Fatalf("clinectl %v: %v\n%s%s", args, err, out, exit.Stderr)
	}
	r.ts.Check(err)
	return out
}

// killAt is false if the command came to its end before that checkpoint.
func (r killRun) killAt(checkpoint int) bool {
	_, err := r.exec("clinectl-dying", append([]string{strconv.Itoa(checkpoint)}, r.args...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitKilled {
		return true
	}
	r.ts.Check(err)
	return false
}

func (r killRun) demand(checkpoint int, step string, want diskState) {
	found := r.look()
	if differing := found.differences(want); len(differing) > 0 {
		r.ts.Fatalf("killed at %d: after %s, %v differ", checkpoint, step, differing)
	}
	for name := range found.files {
		if isLeftByAKill(name) {
			r.ts.Fatalf("killed at %d: after %s, %s is left", checkpoint, step, name)
		}
	}
}

// diskState is the home folder, in which these scripts keep their project too.
type diskState struct {
	files   store.Tree
	records int64
}

// look runs a command that only reads, which is enough to recover, and then reads the disk.
func (r killRun) look() diskState {
	records := gjson.GetBytes(r.must("history", "--json"), "history.#").Int()
	files, err := store.ReadTree(r.ts.Getenv("HOME"))
	r.ts.Check(err)
	return diskState{files, records}
}

func (r killRun) restore(state diskState) {
	home := r.ts.Getenv("HOME")
	r.ts.Check(os.RemoveAll(home))
	r.ts.Check(os.Mkdir(home, 0o700))
	for _, name := range slices.Sorted(maps.Keys(state.files)) {
		if node, file := state.files[name], filepath.Join(home, name); node.Mode.IsDir() {
			r.ts.Check(os.MkdirAll(file, node.Mode.Perm()))
		} else {
			r.ts.Check(os.WriteFile(file, node.Data, node.Mode))
		}
	}
}

func (s diskState) differences(other diskState) (names []string) {
	if s.records != other.records {
		names = append(names, "the history")
	}
	both := maps.Clone(s.files)
	maps.Copy(both, other.files)
	for name, node := range both {
		counts := !node.Mode.IsDir() && !isLeftByAKill(name) && path.Base(name) != "lock" && !strings.Contains(name, "/history/")
		if mine, theirs := s.files[name], other.files[name]; counts &&
			(mine.Mode != theirs.Mode || string(mine.Data) != string(theirs.Data)) {
			names = append(names, name)
		}
	}
	return names
}

func (s diskState) withSecretsOf(other diskState) diskState {
	isSecrets := func(name string, _ store.Node) bool { return path.Base(name) == "secrets.json" }
	s.files = maps.Clone(s.files)
	maps.DeleteFunc(s.files, isSecrets)
	for name, node := range other.files {
		if isSecrets(name, node) {
			s.files[name] = node
		}
	}
	return s
}

func isLeftByAKill(name string) bool {
	marks := []string{".tmp.", ".json.lock", "/.clinectl-", "/pending-"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(name, mark) })
}
