package route

import (
	"cmp"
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
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// task is what one task of the CLI gets beyond the global servers.
type task struct {
	servers  []*server
	prefixes []prefix
	within   time.Duration
	targets  sync.Map // a target for each tool, by the name that the model sees
}

// prefix says whether the tools of a server that Cline starts itself are to reach the model.
type prefix struct {
	Server string `json:"server"`
	Prefix string `json:"prefix"`
	On     bool   `json:"on"`
}

type target struct {
	server *server
	tool   string
}

// pluginTool is a tool as a plugin registers it.
type pluginTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	TimeoutMS   int64           `json:"timeoutMs"`
}

// ServePlugin serves the CLI's plugin for a task in env's working folder. It lists the tools within the given time.
func ServePlugin(ctx context.Context, env platform.Env, within time.Duration, streams proxy.Streams) error {
	t := &task{within: within}
	if err := t.load(env, streams); err != nil {
		return err
	}
	if len(t.servers) == 0 && !slices.ContainsFunc(t.prefixes, func(p prefix) bool { return !p.On }) {
		return nil
	}
	(&peer{out: streams.Out}).serve(ctx, streams.In, t.handle, func(string) {})
	var closing sync.WaitGroup
	for _, s := range t.servers {
		closing.Go(s.close)
	}
	closing.Wait()
	return nil
}

func (t *task) load(env platform.Env, streams proxy.Streams) error {
	root, ok := live.ScopeRoot(env)
	if !ok || !live.ScopeAt(env, root).Exists {
		return nil
	}
	// Without the shared file it cannot tell whether the person's own server has a name, so it then serves nothing.
	files, err := live.Load(live.WithScope(env, env.LiveFiles()[:1], root))
	if err != nil {
		return err
	}
	env.Dir = root
	for _, name := range files.Names() {
		entry, _ := files.Find(name)
		on, startedByCline := files.IsOn(name), !files.Holding(name)[0].IsScope() && !entry.Server().Disabled
		t.prefixes = append(t.prefixes, prefix{Server: name, Prefix: host.ToolPrefix(name), On: on || !startedByCline})
		if startedByCline || !on {
			continue
		}
		if s, err := newServer(env, entry, streams.Err); err == nil {
			t.servers = append(t.servers, s)
		}
	}
	slices.SortFunc(t.prefixes, func(a, b prefix) int { return len(b.Prefix) - len(a.Prefix) })
	return nil
}

func (t *task) handle(ctx context.Context, method string, params gjson.Result) (string, error) {
	if method == methodListTools {
		return t.list(ctx)
	}
	found, ok := t.targets.Load(params.Get("name").Str)
	if method != methodCallTool || !ok {
		return "", errNoMethod
	}
	to, arguments := found.(target), params.Get("arguments")
	if !arguments.IsObject() {
		arguments = gjson.Parse("{}")
	}
	// Cline would end the plugin, and with it every server, so the call is given up just before.
	const patience = host.PluginCallLimit - time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		fmt.Errorf("Cline's CLI gives the tool of a project's server %v; "+ //nolint:staticcheck // A name.
			"a slower server has to be global: clinectl mcp sync --everywhere", host.PluginCallLimit))
	defer cancel()
	result, err := to.server.ask(ctx, methodCallTool, `{"name":`+config.Raw(to.tool)+`,"arguments":`+arguments.Raw+"}")
	return cmp.Or(result.Raw, "null"), err
}

// list starts the servers, and returns the tools that the plugin is to register.
func (t *task) list(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, t.within)
	defer cancel()
	lists := make([]toolset.List, len(t.servers))
	var listing sync.WaitGroup
	for i, s := range t.servers {
		listing.Go(func() { lists[i] = s.tools(ctx) })
	}
	listing.Wait()
	tools := []pluginTool{}
	for i, s := range t.servers {
		tools = append(tools, t.register(s, lists[i])...)
	}
	encoded, err := json.Marshal(struct {
		Tools    []pluginTool `json:"tools"`
		Prefixes []prefix     `json:"prefixes"`
	}{tools, t.prefixes})
	return string(encoded), err
}

// register gives tools the form that the CLI gives those of a server that it starts itself.
func (t *task) register(s *server, list toolset.List) (tools []pluginTool) {
	for _, tool := range list {
		name, _ := host.ToolName(s.spec.Server.Name, tool.Name())
		if !tool.IsWhole() || !tool.Schema().IsObject() || tool.IsForApp() {
			continue
		}
		if _, taken := t.targets.LoadOrStore(name, target{s, tool.Name()}); taken {
			continue
		}
		schema := tool.SchemaAsSent()
		if !config.Field(tool.Schema(), "type").Exists() {
			schema, _ = sjson.Set(schema, "type", "object") // it fails only on an empty path
		}
		tools = append(tools, pluginTool{
			Name: name, InputSchema: json.RawMessage(schema), TimeoutMS: host.Timeout(s.spec.Server.Timeout).Milliseconds(),
			Description: cmp.Or(strings.TrimSpace(tool.Description()), "The tool "+tool.Name()+" of "+s.spec.Server.Name+"."),
		})
	}
	return tools
}
