package script

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// changesSafely holds one command to what all that change a server promise. $SETTINGS must hold an entry that blocks the file.
func changesSafely(ts *testscript.TestScript, _ bool, args []string) {
	settings := ts.Getenv("SETTINGS")
	before := ts.ReadFile(settings)
	run := func(flags ...string) string {
		_ = ts.Exec("clinectl", append(append(args[:2:2], flags...), args[2:]...)...) // an add that no host loads exits 1
		output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
		if strings.Contains(output, "value-of-the-key") {
			ts.Fatalf("a secret is printed")
		}
		return output
	}
	undo := func() {
		if ts.ReadFile(settings) == before {
			ts.Fatalf("nothing was changed")
		}
		ts.Check(ts.Exec("clinectl", "undo"))
		if ts.ReadFile(settings) != before {
			ts.Fatalf("undo did not restore the file")
		}
	}
	if output := run("--dry-run"); ts.ReadFile(settings) != before || !strings.Contains(output, "\n+++ ") {
		ts.Fatalf("a dry run must print a diff and write nothing")
	}
	if !strings.Contains(run("--json"), `"rule": "settings-blocked"`) {
		ts.Fatalf("the refused file is not reported")
	}
	undo()
	decisions := ts.MkAbs(".cline/clinectl.yaml")
	ts.Check(os.MkdirAll(filepath.Dir(decisions), 0o755))
	ts.Check(os.WriteFile(decisions, []byte("rules:\n  settings-blocked: off\n"), 0o600))
	if strings.Contains(run(), "settings-blocked") {
		ts.Fatalf("the project's setting is not heeded")
	}
	undo()
	ts.Check(os.Remove(decisions))
}

// replaceInFile edits a file as another program would: replace FILE OLD NEW.
func replaceInFile(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
