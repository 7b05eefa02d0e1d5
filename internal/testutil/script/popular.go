package script

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/config"
	"clinectl/internal/testutil"
)

func namePopular(ts *testscript.TestScript, _ bool, args []string) {
	servers := testutil.Popular(testOf(ts))
	for _, server := range servers {
		ts.Setenv(strings.ToUpper(server.Name), server.Args[0])
	}
	if len(args) == 0 {
		return
	}
	settings, err := config.Put(nil, servers...)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(args[0]), 0o700))
	ts.Check(os.WriteFile(args[0], settings, 0o600))
}
