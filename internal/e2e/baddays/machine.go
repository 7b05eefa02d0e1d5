//go:build unix

package baddays

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"clinectl/internal/testutil"
)

// way is one way to have the server in Cline. Its name is the server's name.
type way struct {
	name  string
	scope string // as for --scope
	wrap  string // the options of mcp wrap, or "" for an entry that is not wrapped
}

// plain is the judge: an entry with which clinectl has nothing to do once it is saved.
var plain = way{name: "plain", scope: "user"}

// ways are those in which clinectl stands between Cline and the server.
var ways = []way{
	{name: "wrapped", scope: "user", wrap: "--tools full"},
	{name: "ondemand", scope: "user", wrap: "--on-demand"},
	{name: "trimmed", scope: "user", wrap: "--tools trim"},
	{name: "briefed", scope: "user", wrap: "--tools brief"},
	{name: "indexed", scope: "user", wrap: "--tools index"},
	{name: "private", scope: "local"},
	{name: "shared", scope: "project"},
	{name: "layered", scope: "local", wrap: "--on-demand --tools index"},
}

func withPlain() []way { return append([]way{plain}, ways...) }

func waysNamed(names ...string) []way {
	return slices.DeleteFunc(withPlain(), func(w way) bool { return !slices.Contains(names, w.name) })
}

func (w way) shortensTools() bool {
	return strings.Contains(w.wrap, "--tools") && !strings.Contains(w.wrap, "full")
}

func (w way) isOnDemand() bool { return strings.Contains(w.wrap, "--on-demand") }

// usesPlugin reports whether Cline gets the tools from clinectl's plugin.
func (w way) usesPlugin() bool { return w.scope != "user" }

// setup is what sets a day's machine apart from the usual one.
type setup struct {
	hub     bool
	timeout string          // of each entry, in seconds
	idle    string          // of the on-demand entries; empty for the default
	env     []string        // of clinectl, Cline and its hub
	company *companyNetwork // where the servers are, if they are remote
}

// machine is a home folder with one project, in which Cline has the server in every way at once.
type machine struct {
	setup
	home    testutil.Home
	project string
	agent   *testutil.Agent
}

// starting lets one Cline start at a time. Cline gives a plugin 4 seconds to set up, and a hub 15
// to start, which several at once would miss on two cores.
var starting sync.Mutex

func newMachine(t *testing.T, s setup) *machine {
	t.Helper()
	starting.Lock()
	defer starting.Unlock()
	m := &machine{setup: s, home: testutil.NewHome(t)}
	m.project = filepath.Join(m.home.Dir, "project")
	m.agent = testutil.NewAgent(t, m.home.Dir)
	gitInit := exec.CommandContext(t.Context(), testutil.Require(t, "git"), "init", m.project)
	if err := gitInit.Run(); err != nil {
		t.Fatal(err)
	}

	// A project's file may name no path of this machine, so the server is found on the PATH.
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	testutil.Symlink(t, self, filepath.Join(m.home.Dir, "bad-days-server"))
	m.env = append(slices.Clone(s.env), "PATH="+m.home.Dir+":"+os.Getenv("PATH"))
	m.home.Env = m.env
	for _, w := range withPlain() {
		m.add(w)
	}
	if s.hub {
		// The hub is started outside the project, as it is whenever another project came first.
		if _, err := m.agent.StartHub(t.Context(), m.home.Dir, m.env...); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func (m *machine) add(w way) {
	target := []string{"--", "bad-days-server", serveArg, w.name}
	if m.company != nil {
		target = []string{"--transport", "http", m.company.serve(w.name, m.filesOf(w))}
	}
	mcp := []string{"-C", m.project, "--yes", "mcp"}
	add := []string{"add", w.name, "--scope", w.scope, "--timeout", m.timeout}
	m.home.Run(slices.Concat(mcp, add, target)...)
	if w.wrap == "" {
		return
	}
	options := strings.Fields(w.wrap)
	if w.isOnDemand() && m.idle != "" {
		options = append(options, "--idle", m.idle)
	}
	m.home.Run(slices.Concat(mcp, []string{"wrap", w.name, "--scope", w.scope}, options)...)
}

func (m *machine) filesOf(w way) serverFiles { return filesIn(m.home.Dir, w.name) }

// task runs a task in the project, in which play makes the calls.
func (m *machine) task(t *testing.T, play func(turns)) testutil.Transcript {
	t.Helper()
	transcript, err := m.try(t, nil, play)
	if err != nil {
		t.Fatal(err)
	}
	return transcript
}

// try is task for one that may end early, or that resumes another.
func (m *machine) try(
	t *testing.T, resumes *testutil.Transcript, play func(turns),
) (testutil.Transcript, error) {
	starting.Lock()
	started := sync.OnceFunc(starting.Unlock)
	defer started()
	return m.agent.Run(t.Context(), testutil.Task{
		Dir:     m.project,
		Env:     m.env,
		Resumes: resumes,
		// One task makes the mistakes of all the ways, which must not end it or be summarized away.
		Flags: []string{"--act", "--auto-approve", "true", "--retries", "1000", "--compaction", "off"},
		Play: func(model *testutil.Model) {
			started()
			play(turns{t: t, machine: m, model: model})
		},
	})
}
