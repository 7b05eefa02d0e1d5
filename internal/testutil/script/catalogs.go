package script

import (
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil/fakecatalog"
)

// catalogs points both catalogues at a loopback server of the script's marketplace.json and
// registry.json, a list of API items. A catalogue without its file is down.
func catalogs(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) > 0 {
		ts.Fatalf("usage: catalogs")
	}
	marketplace, _ := os.ReadFile(ts.MkAbs("marketplace.json"))
	registry, _ := os.ReadFile(ts.MkAbs("registry.json"))
	server := httptest.NewServer(fakecatalog.Handler(string(marketplace), string(registry)))
	ts.Defer(server.Close)
	ts.Setenv("CLINE_MARKETPLACE_CATALOG_URL", server.URL+fakecatalog.MarketplacePath)
	ts.Setenv("CLINECTL_REGISTRY_URL", server.URL)
}
