package cmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// What scripts can run. A test file adds its own from an init function.
var (
	scriptPrograms = map[string]func(){"clinectl": func() { os.Exit(Main()) }}
	scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
		"exits": exits, "json": assertJSON, "mode": assertMode, "need": need,
	}
)

func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "cline" {
		os.Exit(runRealCline())
	}
	testscript.Main(m, scriptPrograms)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/script",
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup:               setUpScript,
	})
}

// testKey finds a script's testing.TB among its values.
type testKey struct{}

// scriptTest returns the test that runs a script, for the functions of testutil.
func scriptTest(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func setUpScript(env *testscript.Env) error {
	env.Values[testKey{}] = env.T()
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("APPDATA", filepath.Join(home, "AppData", "Roaming"))
	env.Setenv("CLINECTL_SECRET_STORE", "file") // never the person's keychain
	env.Setenv("SETTINGS", filepath.Join(home, ".cline", "data", "settings", "cline_mcp_settings.json"))
	return os.MkdirAll(home, 0o755)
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

// assertJSON demands that a gjson query matches, and that it gives VALUE if there is one: json stdout servers.0.name memory.
// A string is compared without its quotes, and anything else as compact JSON.
func assertJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 && len(args) != 3 {
		ts.Fatalf("usage: [!] json stdout|FILE QUERY [VALUE]")
	}
	text := ts.ReadFile(args[0])
	if !json.Valid([]byte(text)) {
		ts.Fatalf("%s is not one JSON value:\n%s", args[0], text)
	}
	result := gjson.Get(text, args[1])
	got := "nothing"
	switch {
	case result.Type == gjson.String:
		got = result.Str
	case result.Exists():
		var compact bytes.Buffer
		ts.Check(json.Compact(&compact, []byte(result.Raw)))
		got = compact.String()
	}
	if matches := result.Exists() && (len(args) == 2 || got == args[2]); matches == neg {
		ts.Fatalf("%s of %s is %s", args[1], args[0], got)
	}
}

// assertMode demands a file's permissions, on the systems that have them: mode $SETTINGS 600.
func assertMode(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: mode FILE OCTAL")
	}
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if got := fmt.Sprintf("%03o", info.Mode().Perm()); got != strings.TrimPrefix(args[1], "0") && runtime.GOOS != "windows" {
		ts.Fatalf("%s has mode %s, want %s", args[0], got, args[1])
	}
}
