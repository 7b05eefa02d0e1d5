// Package testutil gives tests the real programs that they are judged by: Cline, MCP servers and
// clinectl itself.
//
// Pinned packages are installed on first use into the user's cache folder, or CLINECTL_TEST_CACHE.
// A test whose program cannot be had fails when CI is set, and is skipped otherwise.
// Under go test -short nothing is installed, and the tests that need an install are skipped.
package testutil

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
)

// Require returns the path of a program that the machine must provide, such as git.
func Require(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	requireSuccess(t, err)
	return path
}

// NPM installs packages, each given as name@version, and returns the folder that holds their
// node_modules. With no arguments it installs the Pinned ones.
func NPM(t testing.TB, specs ...string) string {
	t.Helper()
	skipIfShort(t)
	if len(specs) == 0 {
		specs = Pinned
	}
	dir, err := InstallNPM(specs...)
	requireSuccess(t, err)
	return dir
}

// Bin returns the path of a program from the Pinned packages, or from the given ones.
func Bin(t testing.TB, name string, specs ...string) string {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(NPM(t, specs...), "node_modules", ".bin", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// LinkModules makes the Pinned packages the node_modules of dir. Below it, modules can import them
// and npx runs them without fetching.
func LinkModules(t testing.TB, dir string) {
	t.Helper()
	if link := filepath.Join(dir, "node_modules"); !exists(link) {
		Symlink(t, filepath.Join(NPM(t), "node_modules"), link)
	}
}

// DirWithModules returns a temporary folder that has the Pinned packages as LinkModules gives them,
// but needs no link.
func DirWithModules(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp(NPM(t), "test") //nolint:usetesting // it must lie beside node_modules
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Symlink makes a link. Windows may refuse that, and Wine reports success but makes none: there it
// skips the test.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	err := os.Symlink(target, link)
	if runtime.GOOS == "windows" && !exists(link) {
		t.Skip("this test needs symbolic links")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Conda installs conda-forge packages, each given as name=version, and returns the folder of their
// programs.
func Conda(t testing.TB, specs ...string) string {
	t.Helper()
	skipIfShort(t)
	dir, err := installConda(specs...)
	requireSuccess(t, err)
	return filepath.Join(dir, "bin")
}

// Python returns a Python that has FastMCP, and what the Python template's test needs.
func Python(t testing.TB) string {
	t.Helper()
	bin := Conda(t, "python=3.12", "pip", "fastmcp=3.1.0", "httpx=0.28.1", "pytest=9.1.1")
	return filepath.Join(bin, "python3")
}

// Script saves the source of an ES module where it can import the Pinned packages, and returns its
// path.
func Script(t testing.TB, source string) string {
	t.Helper()
	path := filepath.Join(DirWithModules(t), "script.mjs")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Node runs a Script in an empty home folder and returns its stdout. The arguments start at
// process.argv[2].
func Node(t testing.TB, source string, args ...string) []byte {
	t.Helper()
	args = append([]string{Script(t, source)}, args...)
	c := exec.CommandContext(t.Context(), Require(t, "node"), args...)
	home := t.TempDir()
	c.Dir = home
	c.Env = HomeEnv(home)
	return output(t, c)
}

// Cline runs the real Cline in dir, as a person whose home folder is home, and returns its stdout.
func Cline(t testing.TB, home, dir string, args ...string) []byte {
	t.Helper()
	c := exec.CommandContext(t.Context(), Bin(t, "cline"), args...)
	c.Dir = dir
	c.Env = HomeEnv(home)
	return output(t, c)
}

// HomeEnv returns the process's environment with another home folder, less the variables that lead
// back to the real one. It keeps clinectl away from the person's keychain too.
func HomeEnv(home string) []string {
	leadsBack := regexp.MustCompile(`^(CLINE|XDG_|DBUS_)`).MatchString
	return append(slices.DeleteFunc(os.Environ(), leadsBack),
		"HOME="+home,
		"USERPROFILE="+home,
		"APPDATA="+filepath.Join(home, "AppData", "Roaming"),
		"LOCALAPPDATA="+filepath.Join(home, "AppData", "Local"),
		"CLINECTL_SECRET_STORE=file",
	)
}

func output(t testing.TB, c *exec.Cmd) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	c.Stdout = &stdout
	c.Stderr = &stderr
	if err := RunOffline(c); err != nil {
		t.Fatalf("%s: %v\n%s%s", c, err, &stdout, &stderr)
	}
	return stdout.Bytes()
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test runs programs that have to be installed, and -short needs only Go")
	}
}

// requireSuccess ends a test that lacks something it needs.
func requireSuccess(t testing.TB, err error) {
	t.Helper()
	if err == nil {
		return
	}
	reason := fmt.Sprintf("this test needs a program that is missing: %v", err)
	if os.Getenv("CI") != "" && !testing.Short() {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
