package cmd

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// What scripts can run. A test file adds its own from an init function.
var (
	scriptPrograms = map[string]func(){"clinectl": func() { os.Exit(Main()) }}
	scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){"exits": exits}
)

func TestMain(m *testing.M) { testscript.Main(m, scriptPrograms) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/script",
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("SETTINGS", filepath.Join(home, ".cline", "data", "settings", "cline_mcp_settings.json"))
			return os.MkdirAll(home, 0o755)
		},
	})
}

// exits runs a program and demands its exit code: exits 2 clinectl mcp typo.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
