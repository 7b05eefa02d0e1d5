package script

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"clinectl/internal/secrets"
	"clinectl/internal/store"
	"clinectl/platform"
)

const exitKilled = 137

// runUntilCheckpoint is clinectl, ended without any cleanup just before or after a rename.
// The first argument says at which such checkpoint.
func runUntilCheckpoint(clinectl func() int) {
	left, _ := strconv.Atoi(os.Args[1])
	os.Args = slices.Delete(os.Args, 1, 2)
	store.Checkpoint = func() {
		left--
		if left == 0 {
			os.Exit(exitKilled)
		}
	}
	os.Exit(clinectl())
}

// killedEverywhere runs a command that writes. Before that, it kills the command at each
// checkpoint. The next command must find all of its changes or none, and the next write must
// leave no temporary file.
func killedEverywhere(ts *testscript.TestScript, _ bool, args []string) {
	run := killRun{ts: ts, args: args}
	if args[0] == "-stdin" {
		run.stdin = ts.ReadFile(args[1])
		run.args = args[2:]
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
		run.checkRecovery(checkpoint, before, after)
	}
}

// checkRecovery judges what a kill has left, against the states before and after a whole run.
func (r killRun) checkRecovery(checkpoint int, before, after diskState) {
	found := r.look()
	isDone := len(found.differences(after)) == 0
	// A secret is stored ahead of the entry that needs it, so it may be there alone.
	isNotBegun := len(found.withSecretsOf(before).differences(before)) == 0
	switch {
	case isDone && after.records <= before.records: // The history has nothing of it to undo.
	case isDone:
		r.must("undo")
		r.demand(checkpoint, "undo", before.withSecretsOf(after))
	case isNotBegun:
		r.must(r.args...)
		r.demand(checkpoint, "a second run", after)
	default:
		r.ts.Fatalf("killed at %d: %v differ from before, and %v from after",
			checkpoint, found.differences(before), found.differences(after))
	}
}

// killRun is a clinectl command that is run many times.
type killRun struct {
	ts    *testscript.TestScript
	args  []string
	stdin string
}

func (r killRun) exec(program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(testOf(r.ts).Context(), program, args...)
	command.Dir = r.ts.MkAbs(".")
	command.Stdin = strings.NewReader(r.stdin)
	variables := "PATH HOME USERPROFILE APPDATA SYSTEMROOT TMPDIR TMP CLINECTL_SECRET_STORE"
	for name := range strings.FieldsSeq(variables) {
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
	files   homeFiles
	secrets string // what each name stands for; the files that hold this also hold times and spare values
	records int64
}

// look runs a command that only reads, which is enough to recover, and then reads the disk.
func (r killRun) look() diskState {
	records := gjson.GetBytes(r.must("history", "--json"), "history.#").Int()
	// The remembered tools are a cache, which the next start of a server fills again.
	isCached := func(name string) bool { return strings.Contains(name, "/remembered/") }
	return diskState{files: readHome(r.ts).without(isCached), secrets: r.readSecrets(), records: records}
}

func (r killRun) readSecrets() string {
	env := platform.Env{OS: runtime.GOOS, Vars: environ(r.ts), Dir: r.ts.MkAbs(".")}
	stored := secrets.Store{Env: env}
	all, err := stored.List()
	r.ts.Check(err)
	var lines []string
	for _, secret := range all {
		value, err := stored.For(secret.Owner).Get(testOf(r.ts).Context(), secret.Name)
		r.ts.Check(err)
		lines = append(lines, secret.Name+"="+value)
	}
	return strings.Join(lines, "\n")
}

func (r killRun) restore(state diskState) {
	home := r.ts.Getenv("HOME")
	r.ts.Check(os.RemoveAll(home))
	r.ts.Check(os.Mkdir(home, 0o700))
	for _, name := range slices.Sorted(maps.Keys(state.files)) {
		node := state.files[name]
		file := filepath.Join(home, name)
		if node.Mode.IsDir() {
			r.ts.Check(os.MkdirAll(file, node.Mode.Perm()))
		} else {
			r.ts.Check(os.WriteFile(file, node.Data, node.Mode))
		}
	}
}

func (s diskState) differences(other diskState) []string {
	isBookkeeping := func(name string) bool {
		isOwnFile := slices.Contains([]string{"lock", "migrate.lock", "secrets.json", "secret-owners.json"}, path.Base(name))
		// A repository's token is random, and undo leaves it.
		isIdentity := path.Base(name) == "clinectl-id" || strings.Contains(name, "/repositories/places")
		return isOwnFile || isIdentity || isLeftByAKill(name) || strings.Contains(name, "/history/")
	}
	names := slices.DeleteFunc(changedFiles(s.files, other.files), isBookkeeping)
	if s.secrets != other.secrets {
		names = append(names, "the secrets")
	}
	if s.records != other.records {
		names = append(names, "the history")
	}
	return names
}

func (s diskState) withSecretsOf(other diskState) diskState {
	s.secrets = other.secrets
	return s
}

func isLeftByAKill(name string) bool {
	marks := []string{".tmp.", ".json.lock", "/.clinectl-", "/pending-"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(name, mark) })
}
