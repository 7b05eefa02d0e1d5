package script

import (
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil/fakemcp"
)

// serve starts a fake remote server for the rest of the script: serve sse|http [FLAG...].
// It sets $URL, which ends in /mcp, and $ORIGIN.
func serve(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: serve sse|http [FLAG...]")
	}
	url, stop, err := fakemcp.Start(args[0], args[1:]...)
	ts.Check(err)
	ts.Defer(stop)
	ts.Setenv("URL", url)
	ts.Setenv("ORIGIN", strings.TrimSuffix(url, "/mcp"))
}
