package wizard

import (
	"maps"
	"slices"
	"testing"

	"clinectl/config"
)

func TestExtractMovesAHiddenValueOutOfArguments(t *testing.T) {
	plan := Plan{
		Server: config.Server{Name: "bank", Command: "x", Args: []string{"--pin=4711", "4711", "v47110", "${env:4711}"}},
		Hidden: []string{"4711"},
	}
	server, values := extract(plan, nil)
	if want := []string{"--pin=${secret:bank.secret}", "${secret:bank.secret}", "v47110", "${env:4711}"}; !slices.Equal(server.Args, want) {
		t.Errorf("arguments %q, want %q", server.Args, want)
	}
	if !maps.Equal(values, map[string]string{"bank.secret": "4711"}) {
		t.Errorf("secrets %v", values)
	}
}
