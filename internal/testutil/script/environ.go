package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func saveEnviron() {
	variables := strings.Join(os.Environ(), "\x00")
	if err := os.WriteFile(os.Args[1], []byte(variables), 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// scriptEnviron asks a child for the script's variables, which testscript does not list.
func environ(ts *testscript.TestScript) []string {
	file := filepath.Join(testOf(ts).TempDir(), "environ")
	// The test's PATH is searched, since a script may have emptied its own.
	program, err := exec.LookPath("save-environ")
	ts.Check(err)
	ts.Check(ts.Exec(program, file))
	return append([]string{"TERM=xterm-256color"}, strings.Split(ts.ReadFile(file), "\x00")...)
}
