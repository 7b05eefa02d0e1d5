package realcline

import (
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

// syncProjects syncs a server named files in each project, which tells the folder that it runs in.
func syncProjects(h testutil.Home, names ...string) {
	for _, name := range names {
		h.Write(name+"/.git/HEAD", "")
		h.Write(name+"/.cline/mcp.json", `{"mcpServers":{"files":{"command":"fakemcp","args":["-tools","inspect,only_`+name+`"]}}}`)
		h.Run("-C", name, "mcp", "sync", "--yes")
	}
}

func TestTasksOnOneHubReachTheirOwnProjects(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("under Wine, cline hub start never returns")
	}
	t.Parallel()
	home := testutil.NewHome(t)
	projects := []string{"a", "b"}
	agent := testutil.NewAgent(t, home.Dir)
	syncProjects(home, projects...)
	if _, err := agent.StartHub(t.Context(), filepath.Join(home.Dir, "a")); err != nil {
		t.Fatal(err)
	}
	var begun, ended sync.WaitGroup
	begun.Add(len(projects))
	for _, name := range projects {
		ended.Go(func() {
			arrive := sync.OnceFunc(begun.Done)
			dir := filepath.Join(home.Dir, name)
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
	home := testutil.NewHome(t)
	syncProjects(home, "b", "a") // the first gets the entry of that name
	settings := testutil.ReadFile(t, filepath.Join(home.Dir, testutil.SettingsFile))
	entry := gjson.GetBytes(settings, "mcpServers.files")
	c := exec.CommandContext(t.Context(), entry.Get("command").Str, "mcp", "route")
	c.Dir = filepath.Join(home.Dir, "a")
	c.Env = append(testutil.HomeEnv(home.Dir), "CLINECTL_ROUTE="+entry.Get("env.CLINECTL_ROUTE").Str)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "Cline"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: c}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	task := func(id string, process int, project string) string {
		record := fmt.Sprintf(`{"pid":%d,"status":"running","workspace_root":%q}`, process, filepath.Join(home.Dir, project))
		home.Write(".cline/data/sessions/"+id+"/"+id+".json", record)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "inspect"})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	if got := task("other", os.Getppid(), "a"); !strings.Contains(got, "was not sent") {
		t.Errorf("with only another window's task, the call gave %.200q", got)
	}
	if got := task("of-a", os.Getpid(), "a"); !strings.Contains(got, "belongs to another") {
		t.Errorf("in a, the call of b's entry gave %.200q", got)
	}
	if got := task("own", os.Getpid(), "b"); !strings.HasPrefix(got, "cwd="+filepath.Join(home.Dir, "b")+"\n") {
		t.Errorf("in b, the call gave %.200q", got)
	}
	if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 2 || list.Tools[1].Name != "only_b" {
		t.Errorf("in b, the tools are %+v, %v", list, err)
	}
}
