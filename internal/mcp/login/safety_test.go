package login

import (
	"errors"
	"testing"
)

func TestALoginIsNoLessEncryptedThanItsServer(t *testing.T) {
	for _, c := range []struct {
		server, tokenEndpoint string
		unsafe                bool
	}{
		{"https://mcp.example/mcp", "https://id.example/token", false},
		{"https://mcp.example/mcp", "http://id.example/token", true},
		{"HTTPS://mcp.example/mcp", "http://id.example/token", true},
		{"https://mcp.example/mcp", "http://127.0.0.1:8080/token", false},
		{"http://mcp.example/mcp", "http://id.example/token", false},
	} {
		found := authority{loginPage: "https://id.example/authorize", tokenEndpoint: c.tokenEndpoint}
		err := found.checkEndpoints(c.server)
		if _, unsafe := errors.AsType[UnsafeError](err); unsafe != c.unsafe {
			t.Errorf("%s with %s: %v", c.server, c.tokenEndpoint, err)
		}
	}
}
