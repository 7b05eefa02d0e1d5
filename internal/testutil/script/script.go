// Package script runs the testscript files in testdata/script. Their language is that of
// github.com/rogpeppe/go-internal/testscript, with the commands that commands.go lists.
//
// Each script has a home folder of its own, $HOME, and $SETTINGS names Cline's settings file
// there. With UPDATE=1, a failing cmp rewrites the file in the script.
package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// Main is the TestMain of a package that runs scripts. Clinectl is cmd.Main, which this package
// cannot import because the tests of cmd import it.
func Main(m *testing.M, clinectl func() int) {
	startedAs := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if startedAs == "cline" {
		os.Exit(runRealCline())
	}
	testscript.Main(m, programs(clinectl))
}

// Run runs each script in a folder of the checkout as a subtest.
func Run(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:                 testutil.InCheckout(dir),
		Cmds:                commands,
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup:               setUp,
	})
}

// testKey finds a script's testing.TB among its values.
type testKey struct{}

// testOf returns the test that runs a script, for the functions of testutil.
func testOf(ts *testscript.TestScript) testing.TB {
	return ts.Value(testKey{}).(testing.TB)
}

func setUp(env *testscript.Env) error {
	env.Values[testKey{}] = env.T()
	watchHints(env)
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("APPDATA", filepath.Join(home, "AppData", "Roaming"))
	env.Setenv("CLINECTL_SECRET_STORE", "file") // Tests never touch the person's keychain.
	env.Setenv("SETTINGS", filepath.Join(home, testutil.SettingsFile))
	return os.MkdirAll(home, 0o755)
}
