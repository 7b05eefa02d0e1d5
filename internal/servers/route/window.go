package route

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/switches"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// window serves one entry of Cline's settings for one window of an editor.
type window struct {
	standIn wrap.StandIn
	global  *definition // set if the entry is a global server, and not a project's
	env     platform.Env
	editor  *peer
	stderr  io.Writer

	mu      sync.Mutex
	locator *locator
	hello   string // the params of the editor's initialize
	listed  bool   // the editor has asked for the tools, so it must hear when they change
	closed  bool
	view    view
	server  *server // nil unless the view has a definition
}

func newWindow(env platform.Env, standIn wrap.StandIn, streams proxy.Streams) *window {
	env.Vars = append(slices.Clip(env.Vars), "CLINECTL_HOME="+standIn.Home)
	return &window{
		standIn: standIn,
		env:     env,
		editor:  &peer{out: streams.Out},
		stderr:  streams.Err,
		locator: newLocator(env, standIn.Sessions),
	}
}

func (w *window) entryName() string { return cmp.Or(w.standIn.EntryName, w.standIn.Name) }

func (w *window) serve(ctx context.Context, in io.Reader) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var watching sync.Once
	w.editor.serve(ctx, in, w.handle, func(method string) {
		switch {
		case method != methodListTools:
		case w.isCLI(): // It asks nothing more.
			stop()
		default:
			watching.Do(func() { go w.watch(ctx) })
		}
	})

	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.server != nil {
		w.server.proxy.Close()
	}
}

// isCLI is true if the CLI has started this entry. It gets a project's servers from the plugin.
func (w *window) isCLI() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return gjson.Get(w.hello, "clientInfo.name").Str == host.CLIClientName
}

func (w *window) handle(ctx context.Context, method string, params gjson.Result) (string, error) {
	switch {
	case method == methodInitialize:
		return w.greet(ctx, params), nil
	case method == methodPing:
		return "{}", nil
	case w.isCLI():
		return answerWithoutServer(method)
	case method == methodListTools:
		return w.listTools(ctx)
	case method == methodCallTool:
		return w.callTool(ctx, params)
	}
	_, s := w.refresh()
	if s == nil {
		return answerWithoutServer(method)
	}
	result, err := s.proxy.Request(ctx, method, params.Raw)
	return result.Raw, err
}

func answerWithoutServer(method string) (string, error) {
	if key := mcp.ListKey(method); key != "" {
		return `{"` + key + `":[]}`, nil
	}
	return "", errNoMethod
}

func (w *window) greet(ctx context.Context, hello gjson.Result) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hello = hello.Raw
	if hello.Get("clientInfo.name").Str != host.CLIClientName {
		w.locator.companion.Await(ctx)
	}
	const greeting = `{"protocolVersion":%q,"serverInfo":{"name":%s,"version":"clinectl"},"capabilities":` +
		`{"tools":{"listChanged":true},"resources":{"listChanged":true},"prompts":{"listChanged":true}}}`
	version := mcp.AgreedProtocol(hello.Get("protocolVersion").Str)
	return fmt.Sprintf(greeting, version, config.Raw(w.entryName()))
}

func (w *window) listTools(ctx context.Context) (string, error) {
	current, s := w.refresh()
	w.mu.Lock()
	w.listed = true
	w.mu.Unlock()

	tools := "[]"
	switch {
	case s != nil:
		result, err := s.proxy.Request(ctx, methodListTools, "")
		if err != nil {
			fmt.Fprintln(w.stderr, "clinectl: error:", err) // Cline's panel shows this, and not the reply.
			return "", err
		}
		tools = cmp.Or(result.Get("tools").Raw, tools)
	case !current.place.known:
		tools = w.toolsOfAnyProject().JSON()
	}
	return `{"tools":` + withNotice(tools, current.notice) + "}", nil
}

// callTool sets no limit on the call, because the editor holds it to the entry's timeout.
func (w *window) callTool(ctx context.Context, params gjson.Result) (string, error) {
	current, s, err := w.refreshForCall(params)
	switch {
	case err != nil:
		return "", err
	case s == nil && current.notice != "":
		return "", fmt.Errorf("the call was not sent. %s", current.notice)
	case s == nil:
		return "", fmt.Errorf("the server %q is switched off in this project, or belongs to another, "+
			"so the call was not sent; to see this project's servers, run: clinectl mcp list", w.entryName())
	}
	result, err := s.proxy.Request(ctx, methodCallTool, params.Raw)
	return result.Raw, err
}

// refresh returns what the entry is in this window now, and its server if it has one.
func (w *window) refresh() (view, *server) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := w.locator.window()
	if !at.known {
		at = w.view.place
	}
	w.enter(at)
	return w.view, w.server
}

// refreshForCall is refresh for a call, which may come from a task that began in another window.
func (w *window) refreshForCall(params gjson.Result) (view, *server, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tool, _ := host.ToolName(w.entryName(), params.Get("name").Str)
	at, err := w.locator.call(tool, params.Get("arguments"))
	if err != nil && w.global == nil {
		return view{}, nil, err
	}
	if err != nil { // A global server is the same in every project, so doubt is no reason to refuse.
		at = w.view.place
	}
	w.enter(at)
	return w.view, w.server, nil
}

// enter makes the entry what it is in a place, and tells the editor of a change. The caller holds mu.
func (w *window) enter(at place) {
	if w.closed {
		return
	}
	before := w.view
	w.view = w.viewIn(at)
	if !w.view.runsSameAs(before) {
		w.replaceServer()
	}
	if w.listed && !w.view.offersSameAs(before) {
		for _, list := range []string{"tools", "resources", "prompts"} {
			w.editor.notify("notifications/"+list+"/list_changed", "{}")
		}
	}
}

func (w *window) replaceServer() {
	if w.server != nil {
		w.server.proxy.Close()
		w.server = nil
	}
	if !w.view.hasServer() {
		return
	}
	d := w.view.definition
	d.spec.Server.Name = w.entryName() // Cline's own rules about tools go by this name.
	if w.standIn.EntryName != "" {
		d.spec.Options.DenyTools = slices.Concat(d.spec.Options.DenyTools, disabledTools(w.env, w.standIn.Name))
	}
	client := proxy.Client{Hello: w.hello, Stderr: w.stderr, Notify: w.editor.notify}
	w.server = newServer(w.env, w.view.root, d, client)
}

// disabledTools returns the tools that Cline's disabledTools names under a server's own name.
// Cline does not recognise them in an entry of another name.
func disabledTools(env platform.Env, server string) (tools []string) {
	for _, name := range switches.Read(env).DisabledTools {
		if tool, isOfServer := strings.CutPrefix(name, host.ToolPrefix(server)); isOfServer {
			tools = append(tools, tool)
		}
	}
	return tools
}
