package script

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// need gives a script real programs, or ends it as testutil does:
//
//	cline               the pinned Cline, offline and with its whole output
//	mcp-server-NAME     the pinned memory, everything or filesystem server
//	npx, node_modules   the pinned packages in $WORK/node_modules, for npx and for imports
//	npm:NAME@VERSION    the programs of another npm package
//	conda:NAME=VERSION  the programs of a conda-forge package
//	any other name      a program of the machine, such as git
func need(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: need PROGRAM...")
	}
	t := testOf(ts)
	for _, name := range args {
		switch kind, spec, _ := strings.Cut(name, ":"); {
		case name == "cline":
			self, err := os.Executable()
			ts.Check(err)
			ts.Setenv(realClineVar, testutil.Bin(t, name))
			linkProgram(ts, name, self)
		case strings.HasPrefix(name, "mcp-server-"):
			linkProgram(ts, name, testutil.Bin(t, name))
		case name == "npx", name == "node_modules":
			testutil.LinkModules(t, ts.Getenv("WORK"))
			ts.Setenv("npm_config_offline", "true")
			ts.Setenv("npm_config_update_notifier", "false")
		case kind == "npm":
			prependPath(ts, filepath.Join(testutil.NPM(t, spec), "node_modules", ".bin"))
		case kind == "conda":
			prependPath(ts, testutil.Conda(t, spec))
		default:
			testutil.Require(t, name)
		}
	}
}

// linkProgram puts target on the script's PATH under a name, without its neighbours.
func linkProgram(ts *testscript.TestScript, name, target string) {
	dir := testOf(ts).TempDir()
	switch path := filepath.Join(dir, name); filepath.Ext(target) {
	case ".cmd": // npm's shims look for their package beside themselves
		ts.Check(os.WriteFile(path+".cmd", []byte(`@"`+target+`" %*`), 0o755))
	case ".exe":
		ts.Check(os.WriteFile(path+".exe", []byte(ts.ReadFile(target)), 0o755))
	default:
		ts.Check(os.Symlink(target, path))
	}
	prependPath(ts, dir)
}

func prependPath(ts *testscript.TestScript, dir string) {
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
}

const realClineVar = "TEST_REAL_CLINE"

// runRealCline is the test binary's main when it is started as cline.
func runRealCline() int {
	c := exec.Command(os.Getenv(realClineVar), os.Args[1:]...)
	c.Stdin = os.Stdin
	c.Stdout = os.Stdout
	c.Stderr = os.Stderr
	err := testutil.RunOffline(c)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "cline:", err)
	return max(c.ProcessState.ExitCode(), 1)
}
