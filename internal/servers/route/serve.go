// Package route gives Cline the servers of one project. It stands behind the CLI's plugin and an editor's stand-in entries,
// and runs each server through the proxy, in its own process.
package route

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp"
)

const (
	methodInitialize   = "initialize"
	methodListTools    = "tools/list"
	methodCallTool     = "tools/call"
	methodCancelled    = "notifications/cancelled"
	methodToolsChanged = "notifications/tools/list_changed"

	lineBuffer = 64 << 10
)

// rpcError is a JSON-RPC error, as its sender wrote it.
type rpcError string

func (r rpcError) Error() string { return gjson.Get(string(r), "message").Str }

const errNoMethod = rpcError(`{"code":-32601,"message":"Method not found"}`)

// peer writes JSON-RPC messages, one on each line.
type peer struct {
	mu  sync.Mutex
	out io.Writer
}

// write drops a message for a reader that has gone: the end of its own stream says so.
func (p *peer) write(fields string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = io.WriteString(p.out, `{"jsonrpc":"2.0",`+fields+"}\n")
}

func (p *peer) notify(method, params string) {
	p.write(`"method":` + config.Raw(method) + `,"params":` + params)
}

func (p *peer) reply(id gjson.Result, result string, err error) {
	if err == nil {
		p.write(`"id":` + id.Raw + `,"result":` + result)
		return
	}
	failure, ok := errors.AsType[rpcError](err)
	if !ok {
		failure = rpcError(fmt.Sprintf(`{"code":-32603,"message":%s}`, config.Raw("clinectl: "+err.Error())))
	}
	p.write(`"id":` + id.Raw + `,"error":` + string(failure))
}

// handler returns the result of a request, as JSON.
type handler func(ctx context.Context, method string, params gjson.Result) (string, error)

// serve answers requests, each beside the others, until in or ctx ends.
func (p *peer) serve(ctx context.Context, in io.Reader, handle handler, answered func(method string)) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.Map
	go func() {
		defer stop()
		for lines := mcp.NewLineReader(in, lineBuffer); ; {
			line, err := lines.Next()
			if errors.Is(err, mcp.ErrTooLarge) {
				p.reply(idAtStart(line), "", err)
				continue
			}
			if err != nil {
				return
			}
			request := gjson.ParseBytes(line)
			id, method, params := request.Get("id"), request.Get("method").Str, request.Get("params")
			if cancel, ok := running.Load(params.Get("requestId").Raw); ok && method == methodCancelled {
				cancel.(context.CancelFunc)()
			}
			if !id.Exists() || method == "" {
				continue
			}
			ctx, cancel := context.WithCancel(ctx)
			running.Store(id.Raw, cancel)
			go func() {
				defer cancel()
				result, err := handle(ctx, method, params)
				if running.Delete(id.Raw); ctx.Err() == nil {
					p.reply(id, result, err)
					answered(method)
				}
			}()
		}
	}()
	<-ctx.Done()
}

// idAtStart returns the id of a request of which only the start was read, or null.
func idAtStart(start []byte) gjson.Result {
	id := gjson.GetBytes(start, "id")
	if id.Type != gjson.Number && id.Type != gjson.String {
		return gjson.Parse("null")
	}
	return id
}
