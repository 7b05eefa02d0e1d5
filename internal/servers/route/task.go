package route

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// task serves the plugin for one task of the CLI.
type task struct {
	env     platform.Env
	project project
	servers []*server
	within  time.Duration // for listing the tools, if the plugin gives no deadline

	mu      sync.Mutex
	targets map[string]target // by the name that the model sees
	record  taskRecord
	// restarted names the servers that an earlier process of this task had called,
	// until the model has been told that they were started anew.
	restarted []string
}

// cliHello greets a server in the CLI's name, so that the proxy treats long results as the CLI needs.
const cliHello = `{"protocolVersion":"` + host.Protocol + `","capabilities":{},` +
	`"clientInfo":{"name":"` + host.CLIClientName + `","version":"clinectl"}}`

// target is a tool of a server, under the server's own name for it.
type target struct {
	server *server
	tool   string
}

// ServePlugin serves the CLI's plugin for a task in env's working folder, until its input ends.
// The first released plugin gives the time for listing the tools as within; later ones send a deadline.
func ServePlugin(ctx context.Context, env platform.Env, within time.Duration, streams proxy.Streams) {
	if err := scope.UpgradePlugin(env); err != nil {
		fmt.Fprintln(streams.Err, "clinectl: the plugin was not brought up to date:", err)
	}
	t := &task{env: env, project: readProject(env, env.Dir), within: within, targets: map[string]target{}}
	client := proxy.Client{Hello: cliHello, Stderr: streams.Err}
	for _, definition := range t.project.servers {
		t.servers = append(t.servers, newServer(env, t.project.root, definition, client))
	}
	plugin := &peer{out: streams.Out}
	plugin.serve(ctx, streams.In, t.handle, func(string) {})

	var closing sync.WaitGroup
	for _, s := range t.servers {
		closing.Go(s.proxy.Close)
	}
	closing.Wait()
}

func (t *task) handle(ctx context.Context, method string, params gjson.Result) (string, error) {
	switch method {
	case methodListTools:
		return t.list(ctx, params)
	case methodCallTool:
		result, err := t.call(ctx, params)
		if err != nil {
			return failedCall(err), nil
		}
		return result, nil
	}
	return "", errNoMethod
}

// failedCall returns a failure as a result, in the form that Cline gives any tool's failure.
// The first released plugin turns an error reply into a rejection, and five of those block it.
func failedCall(cause error) string {
	return `{"error":` + config.Raw(cause.Error()) + "}"
}

func (t *task) call(ctx context.Context, params gjson.Result) (string, error) {
	to, err := t.find(ctx, params.Get("name").Str)
	if err != nil {
		return "", err
	}
	arguments := "{}"
	if given := params.Get("arguments"); given.IsObject() {
		arguments = given.Raw
	}
	wasRestarted := t.noteCall(to.server.name())
	result, err := to.server.callTool(ctx, to.tool, arguments)
	switch {
	case err != nil && wasRestarted:
		return "", fmt.Errorf("%w (%s)", err, restartNote)
	case err != nil:
		return "", err
	case wasRestarted:
		return withNote(result, restartNote), nil
	case !result.Exists():
		return "null", nil
	}
	return result.Raw, nil
}

const restartNote = "clinectl: this server was started anew after a pause in the task, " +
	"so it has lost whatever it kept in memory from earlier calls."

// withNote adds a text to the end of a tool's result.
func withNote(result gjson.Result, note string) string {
	if !result.Get("content").IsArray() {
		return result.Raw
	}
	item := `{"type":"text","text":` + config.Raw(note) + "}"
	noted, _ := sjson.SetRaw(result.Raw, "content.-1", item) // the path was checked above
	return noted
}

// noteCall records that the task uses a server, and reports once if that server has lost its state.
func (t *task) noteCall(name string) (wasRestarted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.record.Called, name) {
		t.record.Called = append(t.record.Called, name)
		t.record.save()
	}
	wasRestarted = slices.Contains(t.restarted, name)
	t.restarted = slices.DeleteFunc(t.restarted, func(other string) bool { return other == name })
	return wasRestarted
}

// find returns the tool that the model knows by this name. The name may come from a list that an
// earlier process gave the task, so the servers that it could belong to are asked before it is refused.
func (t *task) find(ctx context.Context, name string) (target, error) {
	if to, found := t.knownTarget(name); found {
		return to, nil
	}
	failure := fmt.Errorf("the tool %s is no longer available in this project, so the call was not sent. "+
		"Its server was changed, disabled or removed; to see which, run: clinectl mcp list", name)
	for _, s := range t.servers {
		if !strings.HasPrefix(name, host.ToolPrefix(s.name())) {
			continue
		}
		tools, err := s.listTools(ctx)
		if err != nil {
			failure = fmt.Errorf("the server %q is not running, so the call was not sent: %w", s.name(), err)
			continue
		}
		t.register(s, tools)
		if to, found := t.knownTarget(name); found {
			return to, nil
		}
	}
	return target{}, failure
}

func (t *task) knownTarget(name string) (target, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	to, found := t.targets[name]
	return to, found
}

// list starts the servers, and returns what the plugin is to register.
func (t *task) list(ctx context.Context, params gjson.Result) (string, error) {
	deadline := time.Now().Add(t.within)
	if given := params.Get("deadline"); given.Exists() {
		deadline = time.UnixMilli(given.Int())
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	tools, notices := t.gatherTools(ctx)
	answer := offer{
		Prefixes:   prefixesOf(t.project),
		Notice:     noticeText(slices.Concat(t.project.notices, notices)),
		HasServers: len(t.servers) > 0,
	}
	answer.Tools, answer.Fillers = t.keepPositions(params.Get("task").Str, tools)
	encoded, err := json.Marshal(answer)
	return string(encoded), err
}

// keepPositions puts each tool where this task has had it before, and records the list.
func (t *task) keepPositions(taskID string, tools []pluginTool) (placed []pluginTool, fillers []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.record = loadTaskRecord(t.env, taskID, t.project.root)
	t.restarted = slices.Clone(t.record.Called)
	placed, fillers = placeTools(t.record.Tools, tools)
	if len(placed) > len(t.record.Tools) {
		t.record.Tools = namesOf(placed)
		t.record.save()
	}
	return placed, fillers
}
