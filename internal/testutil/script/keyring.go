package script

import (
	"bufio"
	"os"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// keyringSession prints the bus's address once the keyring is on it, and lasts until stdin ends.
const keyringSession = `
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
until dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
	org.freedesktop.DBus.NameHasOwner string:org.freedesktop.secrets | grep -q true
do kill -0 $! || exit 1; sleep 0.05; done
echo "$DBUS_SESSION_BUS_ADDRESS"
cat >/dev/null
kill $! && wait`

// startKeyring gives the rest of the script a real Secret Service, on a session bus of its own.
func startKeyring(ts *testscript.TestScript, _ bool, _ []string) {
	t := testOf(ts)
	testutil.Require(t, "gnome-keyring-daemon")
	session := exec.Command(testutil.Require(t, "dbus-run-session"), "--", "sh", "-c", keyringSession)
	runtimeDir := ts.MkAbs("run")
	ts.Check(os.MkdirAll(runtimeDir, 0o700))
	session.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + ts.Getenv("HOME"),
		"XDG_RUNTIME_DIR=" + runtimeDir,
	}
	stdin, err := session.StdinPipe()
	ts.Check(err)
	stdout, err := session.StdoutPipe()
	ts.Check(err)
	ts.Check(session.Start())
	ts.Defer(func() {
		_ = stdin.Close()
		_ = session.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	ts.Check(err)
	ts.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
	ts.Setenv("CLINECTL_SECRET_STORE", "")
}
