package route

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/tasks"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// window is a stand-in, started by one window of an editor. Nothing tells it the project until a task begins there.
type window struct {
	wrap.StandIn
	env    platform.Env
	client *peer
	stderr io.Writer
	began  time.Time
	isCLI  atomic.Bool

	mu     sync.Mutex
	tasks  tasks.Watcher
	root   string  // empty while the project is unknown
	entry  string  // the project's entry of this name, if it has one that is on
	server *server // for entry
}

// ServeStandIn speaks MCP for a stand-in entry, and passes each call to the server of the window's project.
func ServeStandIn(ctx context.Context, env platform.Env, standIn wrap.StandIn, streams proxy.Streams) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	env.Vars = append(slices.Clip(env.Vars), "CLINECTL_HOME="+standIn.Home)
	w := &window{
		StandIn: standIn, env: env, client: &peer{out: streams.Out}, stderr: streams.Err, began: time.Now(),
		tasks: tasks.Watcher{Dir: standIn.Sessions, Process: os.Getppid()},
	}
	var watching sync.Once
	w.client.serve(ctx, streams.In, w.handle, func(method string) {
		switch {
		case method == methodListTools && w.isCLI.Load(): // the plugin serves it, and it asks nothing more
			stop()
		case method == methodListTools:
			watching.Do(func() { go w.watch(ctx) })
		}
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.server != nil {
		w.server.close()
	}
}

func (w *window) handle(ctx context.Context, method string, params gjson.Result) (string, error) {
	switch {
	case method == methodInitialize:
		w.isCLI.Store(params.Get("clientInfo.name").Str == host.CLIClientName)
		const greeting = `{"protocolVersion":%q,"capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":%s,` +
			`"version":"clinectl"}}`
		return fmt.Sprintf(greeting, mcp.AgreedProtocol(params.Get("protocolVersion").Str), config.Raw(w.Name)), nil
	case method == "ping":
		return "{}", nil
	case method == methodListTools && w.isCLI.Load():
		return `{"tools":[]}`, nil
	case method == methodListTools:
		return w.list(ctx)
	case method != methodCallTool || w.isCLI.Load():
		return "", errNoMethod
	}
	s, root, err := w.locateCall(params)
	switch {
	case err != nil:
		return "", err
	case s == nil:
		return "", fmt.Errorf("the project %s has no server %q that is on; see: clinectl mcp list", root, w.Name)
	}
	result, err := s.ask(ctx, method, params.Raw)
	return result.Raw, err
}

func (w *window) list(ctx context.Context) (string, error) {
	s, root := w.locate()
	if s != nil {
		result, err := s.ask(ctx, methodListTools, "")
		return result.Raw, err
	}
	// The first task may take its tools before it is recorded, so until then those of every project are on offer.
	var tools toolset.List
	if root != "" {
		return `{"tools":[]}`, nil
	}
	for _, other := range allRoots(w.env) {
		if d, found := readProject(w.env, other).find(w.Name); found {
			known := newServer(w.env, other, d, w.stderr).knownTools()
			tools = append(tools, known.Where(func(tool toolset.Tool) bool {
				_, offered := tools.Find(tool.Name())
				return !offered && mcp.SchemaFault(tool.Schema()) == ""
			})...)
		}
	}
	return `{"tools":` + tools.JSON() + "}", nil
}

// locate returns the window's project and its server, as they are now.
// An ended task from before this process is no evidence: an earlier window may have had the same process id.
func (w *window) locate() (*server, string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	root := w.root
	if task, found := w.tasks.Newest(); found && (task.Running || task.Written.After(w.began)) {
		root = rootOf(w.env, task.Project)
	}
	return w.enter(root), root
}

// locateCall does the same for a call, which may come from a task that was begun in another window and resumed here.
func (w *window) locateCall(params gjson.Result) (*server, string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tool, _ := host.ToolName(w.Name, params.Get("name").Str)
	var callers []string
	for _, project := range w.tasks.Callers(tool, params.Get("arguments"), w.began) {
		if root := rootOf(w.env, project); !slices.Contains(callers, root) {
			callers = append(callers, root)
		}
	}
	var root string
	switch task, found := w.tasks.Newest(); {
	case found:
		if root = rootOf(w.env, task.Project); len(callers) > 0 && !slices.Contains(callers, root) {
			return nil, "", fmt.Errorf("this task is of the project %s and this window of %s, so the call goes to neither; "+
				"resume the task in a window on its own project", callers[0], root)
		}
	case len(callers) == 1:
		root = callers[0]
	case len(callers) > 1:
		return nil, "", errors.New("tasks of several projects wait for this same call, so it goes to none; call again, or start a new task")
	default:
		return nil, "", errors.New("this host has not recorded which project it is in, so the call goes to none; " +
			"to make a project's servers global, run there: clinectl mcp sync --everywhere")
	}
	return w.enter(root), root, nil
}

// enter returns the server of the project at root. It tells the editor when either has changed. The caller holds mu.
func (w *window) enter(root string) *server {
	var current definition
	var found bool
	if root != "" {
		current, found = readProject(w.env, root).find(w.Name)
	}
	if root == w.root && current.text == w.entry {
		return w.server
	}
	if w.server != nil {
		w.server.close()
	}
	w.root = root
	w.entry = current.text
	w.server = nil
	if found {
		w.server = newServer(w.env, root, current, w.stderr)
		w.server.notices = w.client
	}
	w.client.notify(methodToolsChanged, "{}")
	return w.server
}

// watch looks again after a task has begun or a scope file has changed. Each does so to its folder's time.
func (w *window) watch(ctx context.Context) {
	const pause, settling = 250 * time.Millisecond, 8 // a task's folder comes a moment before its record
	var stamps [2]time.Time
	for looks := 0; mcp.Pause(ctx, pause); {
		for i, dir := range []string{w.Sessions, recordsDir(w.env)} {
			if info, err := os.Stat(dir); err == nil && !info.ModTime().Equal(stamps[i]) {
				stamps[i], looks = info.ModTime(), settling
			}
		}
		if looks == 0 {
			continue
		}
		if _, root := w.locate(); root != "" {
			looks = 0
		} else {
			looks--
		}
	}
}
