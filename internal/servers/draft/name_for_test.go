package draft

import (
	"strings"
	"testing"

	"clinectl/config"
)

func TestNameFor(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-memory@1.2.3":                  "memory",
		"npx -y @playwright/mcp@latest":                                     "playwright",
		"uvx --python 3.12 mcp-server-git==0.6 --repository .":              "git",
		"docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:v1.0": "github",
		"node /srv/weather/build/index.js":                                  "weather",
		"python3 -m notes_server":                                           "notes",
		"/usr/bin/tickets-mcp stdio":                                        "tickets",
		"npx -y mcp-remote https://mcp.linear.app/sse":                      "linear",
		"npm start": "server",
	} {
		words := strings.Fields(line)
		if got := NameFor(config.Server{Command: words[0], Args: words[1:]}); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	for url, want := range map[string]string{"https://api.example.com/mcp": "example", "http://127.0.0.1:3000/mcp": "local"} {
		if got := NameFor(config.Server{URL: url}); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
