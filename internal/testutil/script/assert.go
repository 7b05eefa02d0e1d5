package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// exits runs a program and demands its exit code: exits 2 clinectl mcp typo.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := exitCode(ts, args[1], args[2:]...)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// exitCode runs a program as exec does. Only one that cannot be started fails the script.
func exitCode(ts *testscript.TestScript, program string, args ...string) int {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// assertJSON compares a string without its quotes, and anything else as compact JSON:
// json stdout servers.0.name memory.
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
	matches := result.Exists() && (len(args) == 2 || got == args[2])
	if matches == neg {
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
	got := fmt.Sprintf("%03o", info.Mode().Perm())
	if got != strings.TrimPrefix(args[1], "0") && runtime.GOOS != "windows" {
		ts.Fatalf("%s has mode %s, want %s", args[0], got, args[1])
	}
}
