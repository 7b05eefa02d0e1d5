package script

import (
	"bufio"
	"errors"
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

// serveOAuthExample starts the TypeScript SDK's example server with its authorization server, and sets $URL.
func serveOAuthExample(ts *testscript.TestScript, _ bool, _ []string) {
	t := testOf(ts)
	example := filepath.Join(testutil.NPM(t), "node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	port, errPort := testutil.FreePort()
	authPort, errAuthPort := testutil.FreePort()
	ts.Check(errors.Join(errPort, errAuthPort))
	c := exec.CommandContext(t.Context(), testutil.Require(t, "node"), "--import", testutil.LoopbackOnly(t),
		example, "--oauth", "--oauth-strict")
	c.Env = append(testutil.HomeEnv(ts.Getenv("HOME")), fmt.Sprint("MCP_PORT=", port), fmt.Sprint("MCP_AUTH_PORT=", authPort))
	output, err := c.StdoutPipe()
	ts.Check(err)
	ts.Check(c.Start())
	ts.Defer(func() { _, _ = c.Process.Kill(), c.Wait() })
	for lines, listening := bufio.NewScanner(output), 0; listening < 2 && lines.Scan(); {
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
