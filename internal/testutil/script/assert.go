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
