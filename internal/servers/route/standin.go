package route

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/proxy"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// ServeStandIn speaks MCP for a stand-in entry. In a window on the entry's project it is that
// project's server, and anywhere else it has no tools.
func ServeStandIn(ctx context.Context, env platform.Env, standIn wrap.StandIn, streams proxy.Streams) {
	newWindow(env, standIn, streams).serve(ctx, streams.In)
}

// ServeGlobal is proxy.Run for a global server that some project has switched off.
// In an editor's window on such a project the server has no tools, and is not started.
func ServeGlobal(ctx context.Context, env platform.Env, standIn wrap.StandIn, spec wrap.Spec, streams proxy.Streams) error {
	greeting, in := peekLine(ctx, streams.In)
	streams.In = in
	// In the CLI the plugin hides the tools, and clinectl's own checks must see them.
	clientName := gjson.GetBytes(greeting, "params.clientInfo.name").Str
	if clientName == "" || clientName == host.CLIClientName || env.Get(mcp.TrialVariable) != "" {
		return proxy.Run(ctx, env, spec, streams)
	}
	w := newWindow(env, standIn, streams)
	w.global = &definition{spec: spec, text: standIn.Name}
	w.serve(ctx, in)
	return nil
}

// peekLine returns the first line of in, and a reader that still starts with it.
func peekLine(ctx context.Context, in io.Reader) ([]byte, io.Reader) {
	lines := mcp.NewLineReader(in, lineBuffer)
	read := make(chan []byte, 1)
	go func() {
		line, _ := lines.Next() // whoever reads on meets the error again
		read <- slices.Concat(line, []byte("\n"))
	}()
	select {
	case line := <-read:
		return line, io.MultiReader(bytes.NewReader(line), lines)
	case <-ctx.Done():
		return nil, bytes.NewReader(nil)
	}
}
