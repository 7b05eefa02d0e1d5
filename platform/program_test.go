package platform

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestOnlyWindowsFindsAProgramInTheWorkingFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shim.cmd"), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"shim.cmd", "shim"} {
		if _, found := (Env{OS: runtime.GOOS, Dir: dir}).LookPath(command, t.TempDir(), dir); found != (runtime.GOOS == "windows") {
			t.Errorf("%s: found is %t", command, found)
		}
	}
}
