package script

import (
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// namePopular sets a variable, such as $PLAYWRIGHT, to the script of each pinned popular server.
func namePopular(ts *testscript.TestScript, _ bool, _ []string) {
	for _, server := range testutil.Popular(testOf(ts)) {
		ts.Setenv(strings.ToUpper(server.Name), server.Args[0])
	}
}
