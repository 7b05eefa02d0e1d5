package companion

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/testutil"
	"clinectl/platform"
)

func envOf(home testutil.Home) platform.Env {
	return platform.Env{OS: runtime.GOOS, Vars: testutil.HomeEnv(home.Dir), Dir: home.Dir}
}

func TestCodeServerInstallsAndRemovesIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the pinned code-server is tested on Linux")
	}
	t.Parallel()
	programs := testutil.Conda(t, "code-server=4.114")
	home := testutil.NewHome(t)
	home.Write(".local/share/code-server/extensions/"+host.ExtensionID+"-4.1.13/README.md", "")
	offline, stop := testutil.Offline()
	defer stop()
	env := envOf(home)
	env.Vars = slices.Concat(env.Vars, offline, []string{"PATH=" + programs + ":" + os.Getenv("PATH")})

	missing := Missing(env)
	if len(missing) != 1 {
		t.Fatalf("it is missing in %v", missing)
	}
	if err := Install(t.Context(), env, missing[0]); err != nil {
		t.Fatal(err)
	}
	if missing := Missing(env); len(missing) > 0 {
		t.Errorf("it is still missing in %v", missing)
	}
	if err := Uninstall(t.Context(), env); err != nil {
		t.Fatal(err)
	}
	if installed := Installed(env); len(installed) > 0 || platform.Exists(Dir(env)) {
		t.Errorf("it is left in %v", installed)
	}
}

func TestWithoutClinectlsFolderItWritesNothing(t *testing.T) {
	t.Parallel()
	node := testutil.Require(t, "node")
	home := testutil.NewHome(t)
	env := envOf(home)
	home.Write("extension.js", script(env))
	home.Write("node_modules/vscode.js",
		`exports.workspace = { workspaceFolders: [{ uri: { fsPath: "/a" } }], onDidChangeWorkspaceFolders() {} }`)
	activate := func() *Window {
		command := exec.CommandContext(t.Context(), node, "-e", `require("./extension.js").activate({ subscriptions: [] })`)
		command.Dir = home.Dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		window := WindowOf(env, command.Process.Pid)
		window.started = time.Now().Add(-time.Hour)
		return window
	}

	activate()
	if platform.Exists(env.StateDir()) {
		t.Error("it has made clinectl's folder again")
	}
	if err := os.MkdirAll(Dir(env), 0o700); err != nil {
		t.Fatal(err)
	}
	if folders, _ := activate().Folders(); !slices.Equal(folders, []string{"/a"}) {
		t.Errorf("the window has the folders %q", folders)
	}
}

func TestOnlyAWholeFileOfThisProcessCounts(t *testing.T) {
	t.Parallel()
	const whole = `{"version":1,"folders":["/a","/b"]}`
	for name, c := range map[string]struct {
		text  string
		age   time.Duration
		known bool
	}{
		"whole":                 {text: whole, known: true},
		"without a folder":      {text: `{"version":1,"folders":[]}`, known: true},
		"of an earlier process": {text: whole, age: 12 * time.Hour},
		"half written":          {text: whole[:20]},
		"from a later version":  {text: strings.Replace(whole, "1", "2", 1)},
		"deeply nested":         {text: strings.Repeat("[", 1<<20)},
	} {
		window := WindowOf(envOf(testutil.NewHome(t)), os.Getpid())
		written := time.Now().Add(-c.age)
		if err := os.MkdirAll(filepath.Dir(window.Path()), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(window.Path(), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(window.Path(), written, written); err != nil {
			t.Fatal(err)
		}
		if _, known := window.Folders(); known != c.known {
			t.Errorf("%s: known is %v", name, known)
		}
	}
}
