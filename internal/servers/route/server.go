package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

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

// server runs one definition. It is started when it is first asked, and again if it has died.
type server struct {
	definition
	env     platform.Env
	stderr  io.Writer
	notices *peer // gets its notifications; may be nil

	mu      sync.Mutex
	current *connection
	closed  bool
}

// newServer returns a server that runs in the project at root.
func newServer(env platform.Env, root string, d definition, stderr io.Writer) *server {
	env.Dir = root
	return &server{definition: d, env: env, stderr: stderr}
}

// knownTools returns the tools as the server last listed them, or else as the person accepted them.
func (s *server) knownTools() toolset.List {
	tools, found := remembered.Of(s.spec.StateDir(s.env), s.spec.Server).Tools()
	if !found && s.accepted != nil {
		tools = s.accepted()
	}
	return tools.Offered(s.spec.Options.Effective(), s.spec.Server.AutoApprove)
}

func (s *server) listTools(ctx context.Context) (toolset.List, error) {
	result, err := s.ask(ctx, methodListTools, "")
	return toolset.Of(mcp.Items(result.Get("tools"))), err
}

var errStillStarting = errors.New("the server is still starting")

// toolsInTime starts the server and lists its tools. If ctx ends first, the server goes on
// starting, and its known tools are returned.
func (s *server) toolsInTime(ctx context.Context) (toolset.List, error) {
	var tools toolset.List
	listed := make(chan error, 1)
	go func() {
		var err error
		tools, err = s.listTools(context.WithoutCancel(ctx))
		listed <- err
	}()
	select {
	case err := <-listed:
		return tools, err
	case <-ctx.Done():
	}
	if known := s.knownTools(); len(known) > 0 {
		return known, nil
	}
	return nil, errStillStarting
}

// ask gives the start of the server and the request the entry's timeout each, as Cline does.
func (s *server) ask(ctx context.Context, method, params string) (gjson.Result, error) {
	c := s.connection()
	if c == nil {
		return gjson.Result{}, errStopped
	}
	select {
	case <-c.greeted:
	case <-ctx.Done():
		return gjson.Result{}, context.Cause(ctx)
	}
	if c.greetErr != nil {
		return gjson.Result{}, c.greetErr
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	return c.ask(ctx, method, params)
}

func (s *server) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := host.Timeout(s.spec.Server.Timeout)
	hint := diag.Shell("clinectl", "mcp", "set", s.name(), "--timeout", "SECONDS")
	cause := fmt.Errorf("the request to %q timed out after %v; to allow more, run: %s", s.name(), limit, hint)
	return context.WithTimeoutCause(ctx, limit, cause)
}

var errStopped = errors.New("the server was stopped")

func (s *server) connection() *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && (s.current == nil || s.current.life.Err() != nil) {
		s.current = s.connect()
	}
	return s.current
}

// close returns when the server has ended.
func (s *server) close() {
	s.mu.Lock()
	c := s.current
	s.current, s.closed = nil, true
	s.mu.Unlock()
	if c != nil {
		c.end()
		<-c.done
	}
}

// connection is one run of the proxy.
type connection struct {
	peer
	life     context.Context
	end      func()
	done     chan struct{}
	greeted  chan struct{}
	greetErr error

	askMu   sync.Mutex
	lastID  int
	waiting map[string]chan gjson.Result
}

func (s *server) connect() *connection {
	proxyIn, requests := io.Pipe()
	replies, proxyOut := io.Pipe()
	life, cancel := context.WithCancel(context.Background())
	c := &connection{
		peer: peer{out: requests}, life: life, done: make(chan struct{}), greeted: make(chan struct{}),
		waiting: map[string]chan gjson.Result{},
	}
	c.end = func() {
		cancel()
		_ = requests.Close()
	}
	go func() {
		// Each request that it could not serve has had the reason as its reply.
		_ = proxy.Run(life, s.env, s.spec, proxy.Streams{In: proxyIn, Out: proxyOut, Err: s.stderr, Remember: true})
		c.end()
		_ = proxyOut.Close()
	}()
	go c.read(replies, s.notices)
	go func() {
		defer close(c.greeted)
		ctx, stop := s.withTimeout(context.Background())
		defer stop()
		const hello = `{"protocolVersion":"` + host.Protocol + `","capabilities":{},"clientInfo":{"name":"Cline","version":"clinectl"}}`
		if _, c.greetErr = c.ask(ctx, methodInitialize, hello); c.greetErr != nil {
			c.end()
			return
		}
		c.notify("notifications/initialized", "{}")
	}()
	return c
}

func (c *connection) read(replies io.Reader, notices *peer) {
	defer close(c.done)
	for lines := mcp.NewLineReader(replies, lineBuffer); ; {
		line, err := lines.Next()
		if errors.Is(err, mcp.ErrTooLarge) {
			continue
		} else if err != nil {
			return
		}
		message := gjson.ParseBytes(line)
		switch id, method := message.Get("id"), message.Get("method").Str; {
		case method == "":
			if waiter := c.take(id.String()); waiter != nil {
				waiter <- message
			}
		case id.Exists() && method == "ping":
			go c.reply(id, "{}", nil)
		case id.Exists(): // Cline has no capability that a server could ask for
			go c.reply(id, "", errNoMethod)
		case notices != nil:
			notices.notify(method, cmp.Or(message.Get("params").Raw, "{}"))
		}
	}
}

func (c *connection) take(id string) chan gjson.Result {
	c.askMu.Lock()
	defer c.askMu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

func (c *connection) ask(ctx context.Context, method, params string) (gjson.Result, error) {
	replies := make(chan gjson.Result, 1)
	c.askMu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.waiting[id] = replies
	c.askMu.Unlock()
	c.write(`"id":` + id + `,"method":` + config.Raw(method) + `,"params":` + cmp.Or(params, "{}"))
	var reply gjson.Result
	select {
	case reply = <-replies:
	case <-c.done:
		if c.take(id) != nil {
			return reply, errStopped
		}
		reply = <-replies
	case <-ctx.Done():
		c.take(id)
		c.notify(methodCancelled, `{"requestId":`+id+`}`)
		return reply, context.Cause(ctx)
	}
	if failure := reply.Get("error"); failure.IsObject() {
		return reply, rpcError(failure.Raw)
	}
	return reply.Get("result"), nil
}
