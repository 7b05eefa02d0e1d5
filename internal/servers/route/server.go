package route

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/remembered"
	"clinectl/internal/mcp/toolset"
	"clinectl/platform"
)

// server is a definition with the proxy that runs it.
type server struct {
	definition
	env   platform.Env
	proxy *proxy.InProcess
	// starting is held for as long as the task's first request for the tools has no answer.
	starting sync.WaitGroup
}

// newServer returns a server that runs in the project at root. Its first request starts it.
func newServer(env platform.Env, root string, d definition, client proxy.Client) *server {
	env.Dir = root
	return &server{definition: d, env: env, proxy: proxy.Open(env, d.spec, client)}
}

// knownTools returns the tools as the server last listed them, or else as the person accepted them.
func (d definition) knownTools(env platform.Env) toolset.List {
	tools, found := remembered.Of(d.spec.StateDir(env), d.spec.Identity()).Tools()
	if !found && d.accepted != nil {
		tools = d.accepted()
	}
	return toolset.NewOffer(env, d.spec).Of(tools)
}

var errStillStarting = errors.New("the server is still starting")

// toolsInTime starts the server and lists its tools. If ctx ends first, the server goes on
// starting, and its known tools are returned.
func (s *server) toolsInTime(ctx context.Context) (toolset.List, error) {
	var tools toolset.List
	listed := make(chan error, 1)
	s.starting.Go(func() {
		var err error
		tools, err = s.listTools(context.WithoutCancel(ctx))
		listed <- err
	})
	select {
	case err := <-listed:
		return tools, err
	case <-ctx.Done():
	}
	if known := s.knownTools(s.env); len(known) > 0 {
		return known, nil
	}
	return nil, errStillStarting
}

// listTools allows the entry's timeout twice, as Cline does: for the start, and for the list.
func (s *server) listTools(ctx context.Context) (toolset.List, error) {
	result, err := s.request(ctx, methodListTools, "", 2*host.Timeout(s.spec.Server.Timeout))
	return toolset.Of(mcp.Items(result.Get("tools"))), err
}

// callTool does not count the rest of a slow start toward the call's timeout.
func (s *server) callTool(ctx context.Context, tool, arguments string) (gjson.Result, error) {
	s.starting.Wait()
	params := `{"name":` + config.Raw(tool) + `,"arguments":` + arguments + "}"
	return s.request(ctx, methodCallTool, params, host.Timeout(s.spec.Server.Timeout))
}

func (s *server) request(ctx context.Context, method, params string, limit time.Duration) (gjson.Result, error) {
	if ctx.Err() != nil { // A call that was cancelled while the server started must not run.
		return gjson.Result{}, context.Cause(ctx)
	}
	hint := diag.Shell("clinectl", "mcp", "set", s.name(), "--timeout", "SECONDS")
	timedOut := fmt.Errorf("the request to %q timed out after %v; to allow more, run: %s", s.name(), limit, hint)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	return s.proxy.Request(ctx, method, params)
}
