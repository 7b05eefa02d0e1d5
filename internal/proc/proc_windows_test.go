package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/windows"
)

func expectGone(t *testing.T, pid string) {
	t.Helper()
	id, err := strconv.ParseUint(pid, 10, 32)
	if err != nil {
		t.Fatal(err)
	}
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(id))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return // no process has this id
	} else if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if event, err := windows.WaitForSingleObject(process, 20_000); event != windows.WAIT_OBJECT_0 {
		t.Errorf("process %s is still running (%v)", pid, err)
	}
}

func TestABatchFileGetsItsArgumentsAsText(t *testing.T) {
	shim := filepath.Join(t.TempDir(), "my server.cmd")
	if err := os.WriteFile(shim, []byte(`@"`+os.Args[0]+`" %*`), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"two words", "", "a&b", "a|b", "<a>", `C:\my dir\`, "é"}
	process := start(t.Context(), t, Spec{Path: shim, Args: args, Env: roleEnv("arguments")})
	if output, _ := io.ReadAll(process.Stdout); string(output) != fmt.Sprintf("%q", args) {
		t.Errorf("got %s, and on stderr %q", output, process.Stderr())
	}
}
