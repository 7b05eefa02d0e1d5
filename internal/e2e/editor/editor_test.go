//go:build linux

package editor

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/companion"
	"clinectl/internal/testutil"
)

// editor is code-server in a temporary home, with the test's extension in Cline's place.
type editor struct {
	testutil.Home
	t        *testing.T
	chromium string

	address  string // of code-server, once it runs
	devTools string // of the browser, once it runs
}

func newEditor(t *testing.T) *editor {
	t.Helper()
	bin := testutil.Conda(t, "code-server=4.114", "nodejs=22.22.3")
	e := &editor{Home: testutil.NewHome(t), t: t, chromium: testutil.Require(t, "chromium")}
	offline, stop := testutil.Offline()
	t.Cleanup(stop)
	ownBin := filepath.Join(e.Dir, "bin")
	e.Env = slices.Concat(offline, []string{"PATH=" + ownBin + ":" + os.Getenv("PATH")})

	// The package's own starter splits arguments at spaces, and chooses another folder of extensions.
	start := diag.Shell(filepath.Join(bin, "node"), filepath.Join(bin, "../share/code-server/out/node/entry.js"))
	e.Write("bin/code-server", "#!/bin/sh\nexec "+start+" \"$@\"\n")
	e.must(os.Chmod(filepath.Join(ownBin, "code-server"), 0o700))

	extensions := filepath.Join(e.Dir, ".local/share/code-server/extensions")
	e.must(os.CopyFS(filepath.Join(extensions, host.ExtensionID+"-"+host.ExtensionVersion), os.DirFS("testdata/extension")))
	e.must(os.Mkdir(filepath.Join(e.Dir, "windows"), 0o700))
	return e
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) start() {
	e.address = "127.0.0.1:" + e.freePort()
	e.launch(filepath.Join(e.Dir, "bin/code-server"), "--bind-addr", e.address, "--auth", "none",
		"--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
	port := e.freePort()
	e.devTools = "127.0.0.1:" + port
	e.launch(e.chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-background-timer-throttling",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-port="+port, "--user-data-dir="+filepath.Join(e.Dir, "browser"))
	for _, address := range []string{e.address + "/healthz", e.devTools + "/json/version"} {
		e.await("an answer from "+address, func() bool {
			_, err := e.send(http.MethodGet, "http://"+address, "")
			return err == nil
		})
	}
}

func (e *editor) freePort() string {
	port, err := testutil.FreePort()
	e.must(err)
	return strconv.Itoa(port)
}

// launch starts a program that ends with the test, with all its children.
func (e *editor) launch(program string, args ...string) {
	command := exec.CommandContext(e.t.Context(), program, args...)
	command.Dir = e.Dir
	command.Env = append(testutil.HomeEnv(e.Dir), e.Env...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	e.must(command.Start())
	e.t.Cleanup(func() { _ = command.Wait() }) // it has been killed
}

// patience gives a slow machine all the time that it needs. It only ends a test that has failed.
const patience = 2 * time.Minute

func (e *editor) await(what string, isThere func() bool) {
	e.t.Helper()
	deadline := time.Now().Add(patience)
	for !isThere() {
		if time.Now().After(deadline) {
			e.t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (e *editor) send(method, address, body string) (string, error) {
	ctx, cancel := context.WithTimeout(e.t.Context(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s: %s", address, response.Status, answer)
	}
	return string(answer), err
}

func (e *editor) uninstallCompanion() {
	command := exec.CommandContext(e.t.Context(), filepath.Join(e.Dir, "bin/code-server"), "--uninstall-extension", companion.ID)
	command.Env = append(testutil.HomeEnv(e.Dir), e.Env...)
	if output, err := command.CombinedOutput(); err != nil {
		e.t.Fatalf("%s: %v\n%s", command, err, output)
	}
}
