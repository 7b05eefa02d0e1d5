package proxy

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil"
	"clinectl/internal/testutil/fakemcp"
	"clinectl/platform"
)

// patience only ends a test that has already failed.
const patience = 2 * time.Minute

// The test binary doubles as the servers that the tests start.
func TestMain(m *testing.M) {
	switch role := os.Getenv("PROXY_TEST_SERVER"); role {
	case "":
		m.Run()
	case "fake":
		fakemcp.Main()
	case "stateless":
		_ = statelessServer(make(chan string, 8)).Run(context.Background(), &mcp.StdioTransport{})
	case "echo":
		echoServer()
	default:
		puppet(role)
	}
}

// puppet joins its stdin and stdout to the test at address.
func puppet(address string) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		os.Exit(1)
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		os.Exit(0)
	}()
	_, _ = io.Copy(os.Stdout, conn)
}

// echoServer answers each request with its params, and does as little else as it can.
func echoServer() {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", gjson.GetBytes(in.Bytes(), "id").Raw,
			gjson.GetBytes(in.Bytes(), "params").Raw)
	}
}

func helper(t testing.TB, role string, args ...string) config.Server {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return config.Server{Type: config.Stdio, Command: self, Args: args,
		Env: map[string]string{"PROXY_TEST_SERVER": role, "GORACE": "atexit_sleep_ms=0"}}
}

// peer is one end of a conversation in JSON lines.
type peer struct {
	t     testing.TB
	out   io.WriteCloser
	lines chan string
}

func newPeer(t testing.TB, in io.Reader, out io.WriteCloser) *peer {
	p := &peer{t: t, out: out, lines: make(chan string, 4096)}
	go func() {
		defer close(p.lines)
		for reader := bufio.NewReader(in); ; {
			line, err := reader.ReadString('\n')
			if err != nil {
				return
			}
			p.lines <- strings.TrimSuffix(line, "\n")
		}
	}()
	return p
}

func (p *peer) say(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.out, line+"\n"); err != nil {
		p.t.Fatal(err)
	}
}

func (p *peer) hear() gjson.Result {
	p.t.Helper()
	select {
	case line, open := <-p.lines:
		if !open {
			p.t.Fatal("the other side has closed")
		}
		return gjson.Result{Type: gjson.JSON, Raw: line}
	case <-time.After(patience):
		p.t.Fatal("nothing came")
		return gjson.Result{}
	}
}

// expect hears a line, and demands that each gjson path in pairs gives the text after it.
func (p *peer) expect(pairs ...string) gjson.Result {
	p.t.Helper()
	got := p.hear()
	for i := 0; i < len(pairs); i += 2 {
		if value := got.Get(pairs[i]).String(); value != pairs[i+1] {
			p.t.Fatalf("%s is %.200q, want %.200q, in %.500s", pairs[i], value, pairs[i+1], got.Raw)
		}
	}
	return got
}

// expectError hears an error reply whose message has all of parts.
func (p *peer) expectError(id int, parts ...string) string {
	p.t.Helper()
	got := p.expect("id", fmt.Sprint(id))
	for _, part := range parts {
		if !strings.Contains(got.Get("error.message").Str, part) {
			p.t.Fatalf("want an error with %q, got %.500s", part, got.Raw)
		}
	}
	return got.Raw
}

func (p *peer) ask(id int, method, params string) {
	p.t.Helper()
	p.say(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params))
}

func (p *peer) callTool(id int, name string) {
	p.t.Helper()
	p.ask(id, methodCallTool, `{"name":"`+name+`","arguments":{}}`)
}

func (p *peer) reply(request gjson.Result, result string) {
	p.t.Helper()
	p.say(`{"jsonrpc":"2.0","id":` + request.Get("id").Raw + `,"result":` + result + `}`)
}

func (p *peer) initialize(capabilities string) gjson.Result {
	p.t.Helper()
	p.ask(0, methodInitialize, `{"protocolVersion":"2025-11-25","capabilities":`+capabilities+
		`,"clientInfo":{"name":"test","version":"1"}}`)
	reply := p.expect("id", "0", "error", "")
	p.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return reply
}

type syncBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

// client is Cline's end of a running proxy.
type client struct {
	*peer
	stderr syncBuffer
	wait   func() error // for Run to return
}

// hangUp ends the task, and waits for the proxy to end.
func (c *client) hangUp() {
	_ = c.out.Close()
	_ = c.wait()
}

func testEnv(t testing.TB) platform.Env {
	env, err := platform.Current()
	if err != nil {
		t.Fatal(err)
	}
	env.Vars = append(testutil.HomeEnv(t.TempDir()), "CLINECTL_SECRET_STORE=file")
	return env
}

func start(t testing.TB, env platform.Env, spec wrap.Spec) *client {
	inR, inW := io.Pipe()
	outR, outW := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	c := &client{peer: newPeer(t, outR, inW)}
	done := make(chan error, 1)
	go func() {
		done <- Run(ctx, env, spec, Streams{In: inR, Out: outW, Err: &c.stderr})
		_ = outW.Close()
	}()
	c.wait = sync.OnceValue(func() error { return <-done })
	t.Cleanup(func() {
		stop()
		_ = inW.Close()
		_ = c.wait()
	})
	return c
}

// connect runs the proxy to a started server whose stdin and stdout are the returned connection.
func connect(t *testing.T, env platform.Env, options wrap.Options, args ...string) (*client, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	c := start(t, env, wrap.Spec{Server: helper(t, listener.Addr().String(), args...), Options: options})
	defer time.AfterFunc(patience, func() { _ = listener.Close() }).Stop()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err, c.stderr.String())
	}
	t.Cleanup(func() { _ = conn.Close() })
	return c, conn
}

// between lets the test play both Cline and the server.
func between(t *testing.T, options wrap.Options) (cline *client, server *peer) {
	t.Parallel()
	cline, conn := connect(t, testEnv(t), options)
	return cline, newPeer(t, conn, conn)
}

// sentinel shows that nothing else was on its way from one side to the other.
func sentinel(from, to *peer) {
	from.t.Helper()
	from.say(`{"jsonrpc":"2.0","method":"sentinel"}`)
	to.expect("method", "sentinel")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
