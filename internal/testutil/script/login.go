package script

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// serveOAuthExample starts the TypeScript SDK's example server with its authorization server.
func serveOAuthExample(ts *testscript.TestScript, _ bool, _ []string) {
	t := testOf(ts)
	sdk := filepath.Join(testutil.NPM(t), "node_modules/@modelcontextprotocol/sdk")
	example := filepath.Join(sdk, "dist/esm/examples/server/simpleStreamableHttp.js")
	port, err := testutil.FreePort()
	ts.Check(err)
	authPort, err := testutil.FreePort()
	ts.Check(err)

	server := exec.CommandContext(t.Context(), testutil.Require(t, "node"),
		"--import", testutil.LoopbackOnly(t), example, "--oauth", "--oauth-strict")
	server.Env = append(testutil.HomeEnv(ts.Getenv("HOME")),
		fmt.Sprint("MCP_PORT=", port), fmt.Sprint("MCP_AUTH_PORT=", authPort))
	output, err := server.StdoutPipe()
	ts.Check(err)
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})

	// Each of the two servers says when it is listening.
	lines := bufio.NewScanner(output)
	for listening := 0; listening < 2 && lines.Scan(); {
		listening += strings.Count(lines.Text(), "listening")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	ts.Setenv("URL", fmt.Sprintf("http://localhost:%d/mcp", port))
}

// browse stands for a browser in which the person agrees to everything.
func browse() {
	if response, err := http.Get(os.Args[1]); err == nil {
		_ = response.Body.Close()
	}
}
