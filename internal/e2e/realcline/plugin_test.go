//go:build unix

package realcline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"clinectl/internal/testutil"
)

const (
	pluginFile = ".cline/plugins/clinectl.js"
	stateDir   = "state"
	// idleSoon makes Cline end a plugin's worker after 1.5 seconds without a call, not 30 minutes.
	idleSoon = "CLINE_PLUGIN_IDLE_TIMEOUT_MS=1500"
)

// shop is a project with local servers, and a Cline that runs tasks in it.
type shop struct {
	t     *testing.T
	home  testutil.Home
	agent *testutil.Agent
	dir   string
}

func newShop(t *testing.T, clineEnv ...string) shop {
	t.Helper()
	home := testutil.NewHome(t)
	home.Env = []string{"CLINECTL_HOME=" + filepath.Join(home.Dir, stateDir)}
	home.Write("shop/.git/HEAD", "")
	// On a busy machine Cline can take longer to start a worker than it allows itself.
	agent := testutil.NewAgent(t, home.Dir, append(clineEnv, "CLINE_PLUGIN_IMPORT_TIMEOUT_MS=120000")...)
	return shop{t: t, home: home, agent: agent, dir: filepath.Join(home.Dir, "shop")}
}

// add adds a local server, whose tool inspect tells its name. It records each start in NAME.pids.
func (s shop) add(name string, flags ...string) {
	s.t.Helper()
	add := []string{"-C", "shop", "mcp", "add", name, "--scope", "local", "--yes", "--", "fakemcp"}
	own := []string{"-record", filepath.Join(s.home.Dir, name+".pids"), "i-am-" + name}
	s.home.Run(slices.Concat(add, flags, own)...)
}

func (s shop) useHub() {
	s.t.Helper()
	if _, err := s.agent.StartHub(s.t.Context(), s.home.Dir); err != nil {
		s.t.Fatal(err)
	}
}

func (s shop) play(play func(*testutil.Model)) testutil.Transcript {
	s.t.Helper()
	return s.agent.MustRun(s.t, testutil.Task{Dir: s.dir, Play: play})
}

// awaitEnd waits until every process that was started for a server has ended.
func (s shop) awaitEnd(name string) {
	s.t.Helper()
	deadline := time.Now().Add(time.Minute)
	pids := testutil.ReadFile(s.t, filepath.Join(s.home.Dir, name+".pids"))
	for field := range strings.FieldsSeq(string(pids)) {
		pid, err := strconv.Atoi(field)
		for err == nil && syscall.Kill(pid, 0) == nil {
			if time.Now().After(deadline) {
				s.t.Errorf("the server %s still runs, as process %d", name, pid)
				return
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (s shop) remove(path string) {
	s.t.Helper()
	if err := os.RemoveAll(filepath.Join(s.home.Dir, path)); err != nil {
		s.t.Error(err)
	}
}

// useReleasedPlugin puts back the plugin of release d3abd9d, with the settings of today's.
func (s shop) useReleasedPlugin() {
	s.t.Helper()
	archive, err := txtar.ParseFile(testutil.InCheckout("testdata/release/d3abd9d.txtar"))
	if err != nil {
		s.t.Fatal(err)
	}
	isPlugin := func(file txtar.File) bool { return strings.Contains(file.Name, pluginFile) }
	isSettings := func(line string) bool { return strings.HasPrefix(line, "const clinectl = ") }
	released := strings.Split(string(archive.Files[slices.IndexFunc(archive.Files, isPlugin)].Data), "\n")
	current := strings.Split(string(testutil.ReadFile(s.t, filepath.Join(s.home.Dir, pluginFile))), "\n")
	released[slices.IndexFunc(released, isSettings)] = current[slices.IndexFunc(current, isSettings)]
	s.home.Write(pluginFile, strings.Join(released, "\n"))
}

func wantText(t *testing.T, got, wanted string) {
	t.Helper()
	if !strings.Contains(got, wanted) {
		t.Errorf("%q is not in: %.400s", wanted, got)
	}
}

func TestErrorsInARowDoNotBlockThePlugin(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.add("db", "-refuse", "tools/call")
	s.add("other")
	s.useHub()
	failOften := func(model *testutil.Model) {
		for i := range 6 {
			wantText(t, model.Call("db__echo", fmt.Sprintf(`{"text":"%d"}`, i)), `{"error":"the database is locked"}`)
		}
		wantText(t, model.Call("other__inspect", ""), "i-am-other")
	}
	s.play(failOften)
	s.awaitEnd("db")

	s.useReleasedPlugin()
	s.play(failOften)
	s.awaitEnd("other")
	wantText(t, string(testutil.ReadFile(t, filepath.Join(s.home.Dir, pluginFile))), "function calledTool")
}

func TestAfterAPauseACallReachesOnlyTheToolThatItNames(t *testing.T) {
	t.Parallel()
	disableDev := func(s shop) { s.home.Run("-C", "shop", "mcp", "disable", "dev") }
	breakDev := func(s shop) { s.remove("dev-works") }
	cases := map[string]struct {
		before, duringPause func(shop)
		inSubAgent          bool
		losesRecords        bool
		// The released plugin does not name its task, so its successor may not know what the task has called.
		changesPlugin bool
	}{
		"dev is disabled":           {before: shop.useHub, duringPause: disableDev},
		"dev fails to start":        {duringPause: breakDev},
		"with the released plugin":  {before: shop.useReleasedPlugin, duringPause: breakDev, changesPlugin: true},
		"in a sub-agent":            {duringPause: disableDev, inSubAgent: true},
		"with the task's list lost": {duringPause: disableDev, losesRecords: true},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, idleSoon)
			s.home.Write("dev-works", "")
			s.add("dev", "-tools", "inspect", "-need-file", filepath.Join(s.home.Dir, "dev-works"))
			s.add("prod", "-tools", "inspect")
			if c.before != nil {
				c.before(s)
			}
			pauseAndCall := func(model *testutil.Model) {
				wantText(t, model.Call("prod__inspect", ""), "i-am-prod")
				c.duringPause(s)
				s.awaitEnd("prod")
				if c.losesRecords {
					s.remove(stateDir + "/tasks")
					s.remove(stateDir + "/remembered")
				}
				got := model.Call("dev__inspect", "")
				if !strings.HasPrefix(got, `{"error":`) || !strings.Contains(got, "dev") || strings.Contains(got, "prod") {
					t.Errorf("the call of dev gave: %.400s", got)
				}
				if !c.losesRecords {
					got = model.Call("prod__inspect", `{"text":"again"}`)
					wantText(t, got, "i-am-prod")
				}
				if !c.losesRecords && !c.changesPlugin {
					wantText(t, got, "started anew after a pause")
				}
			}
			s.play(func(model *testutil.Model) {
				if c.inSubAgent {
					model.SubAgent(pauseAndCall)
				} else {
					pauseAndCall(model)
				}
			})
			s.awaitEnd("prod")
		})
	}
}

func TestAResumedTaskGetsTheServersOfNow(t *testing.T) {
	t.Parallel()
	s := newShop(t, idleSoon)
	s.add("dev", "-tools", "inspect")
	s.add("prod", "-tools", "inspect")
	s.useHub()
	first := s.play(func(model *testutil.Model) { wantText(t, model.Call("dev__inspect", ""), "i-am-dev") })

	s.home.Run("-C", "shop", "mcp", "disable", "dev")
	s.add("cache", "-tools", "inspect")
	resumed := s.agent.MustRun(t, testutil.Task{Dir: s.dir, Resumes: &first, Play: func(model *testutil.Model) {
		wantText(t, model.Call("cache__inspect", ""), "i-am-cache")
		s.awaitEnd("cache")
		wantText(t, model.Call("prod__inspect", ""), "i-am-prod")
		wantText(t, model.Call("dev__inspect", ""), `{"error":`)
	}})
	if slices.Contains(resumed.Offered, "dev__inspect") {
		t.Errorf("the disabled server is offered: %v", resumed.Offered)
	}
}

func TestAProjectsServerGetsWhatAGlobalOneDoes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.add("db", "-tools", "big,sleep,echo")
	s.home.Run("-C", "shop", "mcp", "set", "db", "--timeout", "120")
	s.home.Write(".cline/data/settings/global-settings.json", `{"disabledTools":["db__echo"]}`)
	transcript := s.play(func(model *testutil.Model) {
		wantText(t, model.Call("db__big", `{"text":"100000"}`), "cline://cache")
		wantText(t, model.Call("db__sleep", `{"text":"65s"}`), "slept")
	})
	if slices.Contains(transcript.Offered, "db__echo") {
		t.Errorf("a tool in disabledTools is offered: %v", transcript.Offered)
	}
}

func TestASlowServerHasItsToolsWithNothingRemembered(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.add("slow", "-slow-start", "4s")
	s.remove(stateDir + "/remembered")
	transcript := s.play(func(model *testutil.Model) { wantText(t, model.Call("slow__inspect", ""), "i-am-slow") })
	if !slices.Contains(transcript.Offered, "slow__echo") {
		t.Errorf("the task is offered %v", transcript.Offered)
	}
}
