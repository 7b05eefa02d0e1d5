package probe

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"clinectl/config"
	"clinectl/internal/proc"
	"clinectl/internal/testutil"
)

// listen starts a real server on a free port, which it finds in $PORT, and returns its origin.
func listen(t *testing.T, program string, args ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	_ = listener.Close()
	process, err := proc.Start(t.Context(), proc.Spec{Path: program, Args: args, Env: append(machine(t).Vars, "PORT="+port)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	for {
		if connection, err := net.Dial("tcp", address); err == nil {
			_ = connection.Close()
			return "http://" + address
		}
		select {
		case <-process.Done():
			t.Fatalf("the server ended: %s", process.Stderr())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// try verifies a server, also by the wrong transport, and then calls one of its tools.
func try(t *testing.T, server config.Server, tool, want string, pairs ...string) *Session {
	t.Helper()
	env := machine(t)
	server.Name = "real"
	server.Timeout = 120
	result := Verify(t.Context(), env, server, Options{})
	expect(t, result, "yyy", "")
	if !slices.Contains(result.Names, tool) {
		t.Fatalf("%s is not among %v", tool, result.Names)
	}
	if server.Type != config.Stdio {
		wrong := server
		wrong.Type = config.SSE
		if server.Type == config.SSE {
			wrong.Type = config.StreamableHTTP
		}
		expect(t, Verify(t.Context(), env, wrong, Options{}), "nnn", "wrong-transport", "speaks "+string(server.Type))
	}
	session, err := Open(t.Context(), env, Target{Server: server}, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	arguments := Arguments{}
	if err := arguments.Set(result.Tools[slices.Index(result.Names, tool)], pairs); err != nil {
		t.Fatal(err)
	}
	called, err := session.Call(t.Context(), tool, arguments, 3)
	if err != nil || called.Stats.Succeeded != 3 || !strings.Contains(called.Text(), want) {
		t.Fatalf("got %q, %+v, %v; want %q", called.Text(), called.Stats, err, want)
	}
	return session
}

func expectResource(t *testing.T, session *Session, want string) {
	t.Helper()
	resources, templates, err := session.Resources(t.Context())
	if err != nil || len(resources) == 0 || len(templates) == 0 {
		t.Fatalf("got %v, %v, %v", resources, templates, err)
	}
	contents, err := session.Read(t.Context(), resources[0].URI)
	if err != nil || len(contents) != 1 || !strings.Contains(*contents[0].Text, want) {
		t.Errorf("got %+v, %v; want %q", contents, err, want)
	}
}

func TestEverythingServer(t *testing.T) {
	program := testutil.Bin(t, "mcp-server-everything")
	for _, server := range []config.Server{
		{Type: config.Stdio, Command: program},
		{Type: config.SSE, URL: listen(t, program, "sse") + "/sse"},
		{Type: config.StreamableHTTP, URL: listen(t, program, "streamableHttp") + "/mcp"},
	} {
		t.Run(string(server.Type), func(t *testing.T) {
			expectResource(t, try(t, server, "get-sum", "is 5.5", "a=2", "b=3.5"), "Architecture")
		})
	}
}

func TestMemoryServer(t *testing.T) {
	graph := filepath.Join(t.TempDir(), "graph.jsonl")
	server := config.Server{Type: config.Stdio, Command: testutil.Bin(t, "mcp-server-memory"),
		Env: map[string]string{"MEMORY_FILE_PATH": graph}}
	try(t, server, "create_entities", "[", `entities={"name":"alice","entityType":"person","observations":[]}`)
	if data, _ := os.ReadFile(graph); !strings.Contains(string(data), "alice") {
		t.Errorf("the graph holds %q", data)
	}
}

func TestFilesystemServer(t *testing.T) {
	dir := t.TempDir()
	server := config.Server{Type: config.Stdio, Command: testutil.Bin(t, "mcp-server-filesystem"), Args: []string{dir}}
	try(t, server, "read_text_file", "first", "path="+write(t, filepath.Join(dir, "a.txt"), "first\nsecond\n"), "head=1")
	server.Args = []string{filepath.Join(dir, "missing")}
	expect(t, Verify(t.Context(), machine(t), server, Options{}), "nnn", "exited", "missing")
}

const pythonServer = `
import os, sys
from fastmcp import FastMCP

server = FastMCP("notes")

@server.tool
def total(numbers: list[int], scale: float | None = None, label: str = "") -> str:
    """Adds numbers up and scales the sum."""
    return f"{label}:{sum(numbers) * (scale or 1)}"

@server.resource("notes://first")
def first() -> str:
    return "the first note"

@server.resource("notes://by-id/{number}")
def by_id(number: int) -> str:
    return str(number)

address = {"host": "127.0.0.1", "port": int(os.environ["PORT"])} if sys.argv[1] != "stdio" else {}
server.run(transport=sys.argv[1], show_banner=False, **address)
`

func TestPythonFastMCP(t *testing.T) {
	t.Parallel()
	python := testutil.Python(t)
	script := write(t, filepath.Join(t.TempDir(), "server.py"), pythonServer)
	for _, server := range []config.Server{
		{Type: config.Stdio, Command: python, Args: []string{script, "stdio"}},
		{Type: config.SSE, URL: listen(t, python, script, "sse") + "/sse"},
		{Type: config.StreamableHTTP, URL: listen(t, python, script, "http") + "/mcp"},
	} {
		t.Run(string(server.Type), func(t *testing.T) {
			expectResource(t, try(t, server, "total", "007:1.5", "numbers=1", "numbers=2", "scale=0.5", "label=007"), "the first note")
		})
	}
}
