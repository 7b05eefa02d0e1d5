// Package route gives Cline the servers of one project. It stands behind the CLI's plugin and
// behind an editor's stand-in entries, and runs each server through the proxy, in its own process.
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
	"clinectl/internal/mcp/proxy"
)

const (
	methodInitialize = "initialize"
	methodPing       = "ping"
	methodListTools  = "tools/list"
	methodCallTool   = "tools/call"
	methodCancelled  = "notifications/cancelled"

	lineBuffer = 16 << 10
)

const errNoMethod = proxy.ReplyError(`{"code":-32601,"message":"Method not found"}`)

// peer is the plugin or the editor at the other end of stdin and stdout.
type peer struct {
	mu  sync.Mutex
	out io.Writer
}

// write drops a message for a reader that has gone, since the end of stdin reports that.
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
	failure, isServers := errors.AsType[proxy.ReplyError](err)
	if !isServers {
		message := config.Raw("clinectl: " + err.Error())
		failure = proxy.ReplyError(fmt.Sprintf(`{"code":-32603,"message":%s}`, message))
	}
	p.write(`"id":` + id.Raw + `,"error":` + string(failure))
}

// handler returns the result of a request, as JSON.
type handler func(ctx context.Context, method string, params gjson.Result) (string, error)

// serve answers requests, several at once, until in or ctx ends. It calls answered after each reply.
func (p *peer) serve(ctx context.Context, in io.Reader, handle handler, answered func(method string)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.Map // the function that cancels each request, by its id
	take := func(request gjson.Result) {
		id := request.Get("id")
		method := request.Get("method").Str
		params := request.Get("params")
		if cancel, found := running.Load(params.Get("requestId").Raw); found && method == methodCancelled {
			cancel.(context.CancelFunc)()
		}
		if !id.Exists() || method == "" {
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		running.Store(id.Raw, cancel)
		go func() {
			defer cancel()
			result, err := handle(ctx, method, params)
			running.Delete(id.Raw)
			if ctx.Err() == nil {
				p.reply(id, result, err)
				answered(method)
			}
		}()
	}
	go func() {
		defer stop()
		p.read(in, take)
	}()
	<-ctx.Done()
}

// read passes each message to take until in ends. A line that is too long costs only its own request.
func (p *peer) read(in io.Reader, take func(gjson.Result)) {
	lines := mcp.NewLineReader(in, lineBuffer)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, mcp.ErrTooLarge):
			p.reply(idAtStart(line), "", err)
		case err != nil:
			return
		default:
			take(gjson.ParseBytes(line))
		}
	}
}

// idAtStart returns the id of a request of which only the start was read, or null.
func idAtStart(start []byte) gjson.Result {
	id := gjson.GetBytes(start, "id")
	if id.Type != gjson.Number && id.Type != gjson.String {
		return gjson.Parse("null")
	}
	return id
}
