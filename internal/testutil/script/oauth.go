package script

import (
	"reflect"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil/fakeoauth"
)

// serveOAuth starts a fakeoauth with the named fields of its Quirks, and sets $URL and $ORIGIN.
func serveOAuth(ts *testscript.TestScript, _ bool, names []string) {
	var quirks fakeoauth.Quirks
	for _, name := range names {
		field := reflect.ValueOf(&quirks).Elem().FieldByName(name)
		if !field.IsValid() {
			ts.Fatalf("fakeoauth has no quirk %s", name)
		}
		field.SetBool(true)
	}
	server, err := fakeoauth.Start(quirks)
	ts.Check(err)
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
	ts.Setenv("ORIGIN", strings.TrimSuffix(server.URL, "/mcp"))
}
