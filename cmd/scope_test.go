package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// testHome is a home folder with projects in it, and runs the built clinectl there.
type testHome struct {
	t   *testing.T
	dir string
	env []string
}

func newTestHome(t *testing.T) testHome {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return testHome{t: t, dir: dir}
}

func (h testHome) write(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		h.t.Fatal(err)
	}
}

func (h testHome) command(args ...string) *exec.Cmd {
	h.t.Helper()
	c := exec.CommandContext(h.t.Context(), testutil.Clinectl(h.t), args...)
	c.Dir, c.Env = h.dir, append(testutil.HomeEnv(h.dir), h.env...)
	return c
}

func (h testHome) run(args ...string) string {
	h.t.Helper()
	var stderr strings.Builder
	c := h.command(args...)
	c.Stderr = &stderr
	output, err := c.Output()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s%s", c, err, output, &stderr)
	}
	return string(output)
}

// withProjects syncs a server named files in each project, which tells the folder that it runs in.
func (h testHome) withProjects(names ...string) {
	for _, name := range names {
		h.write(name+"/.git/HEAD", "")
		h.write(name+"/.cline/mcp.json", `{"mcpServers":{"files":{"command":"fakemcp","args":["-tools","inspect,only_`+name+`"]}}}`)
		h.run("-C", name, "mcp", "sync", "--yes")
	}
}

func TestTasksOnOneHubReachTheirOwnProjects(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("under Wine, cline hub start never returns")
	}
	t.Parallel()
	home, projects := newTestHome(t), []string{"a", "b"}
	agent := testutil.NewAgent(t, home.dir)
	home.withProjects(projects...)
	if _, err := agent.StartHub(t.Context(), filepath.Join(home.dir, "a")); err != nil {
		t.Fatal(err)
	}
	var begun, ended sync.WaitGroup
	begun.Add(len(projects))
	for _, name := range projects {
		ended.Go(func() {
			arrive, dir := sync.OnceFunc(begun.Done), filepath.Join(home.dir, name)
			defer arrive()
			call := testutil.Call{Tool: "files__inspect", Before: func() { arrive(); begun.Wait() }}
			transcript, err := agent.Run(t.Context(), testutil.Task{Dir: dir, Calls: []testutil.Call{call, call}})
			if err != nil || strings.Count(strings.Join(transcript.Results, ""), "cwd="+dir+`\n`) != 2 {
				t.Errorf("in %s: %v %.200q", name, err, transcript.Results)
			}
		})
	}
	ended.Wait()
}

// The test stands in for a window's extension host: it is the stand-in's parent, and writes a task's record.
func TestAnEditorWindowReachesItsOwnProject(t *testing.T) {
	t.Parallel()
	home := newTestHome(t)
	home.withProjects("a", "b")
	entry := gjson.Get(string(mustRead(t, filepath.Join(home.dir, ".cline/data/settings/cline_mcp_settings.json"))), "mcpServers.files")
	c := exec.CommandContext(t.Context(), entry.Get("command").Str, "mcp", "route")
	c.Dir, c.Env = filepath.Join(home.dir, "a"), append(testutil.HomeEnv(home.dir), "CLINECTL_ROUTE="+entry.Get("env.CLINECTL_ROUTE").Str)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "Cline"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: c}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	task := func(id string, process int, project string) string {
		record := fmt.Sprintf(`{"pid":%d,"status":"running","workspace_root":%q}`, process, filepath.Join(home.dir, project))
		home.write(".cline/data/sessions/"+id+"/"+id+".json", record)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "inspect"})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	if got := task("other", os.Getppid(), "a"); !strings.Contains(got, "goes to none") {
		t.Errorf("with only another window's task, the call gave %.200q", got)
	}
	if got := task("own", os.Getpid(), "b"); !strings.HasPrefix(got, "cwd="+filepath.Join(home.dir, "b")+"\n") {
		t.Errorf("in b, the call gave %.200q", got)
	}
	if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 2 || list.Tools[1].Name != "only_b" {
		t.Errorf("in b, the tools are %+v, %v", list, err)
	}
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
