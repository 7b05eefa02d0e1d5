package host

import (
	"strings"
	"testing"
)

func TestRemoteProxyURL(t *testing.T) {
	const url = "https://example.com/mcp"
	for line, want := range map[string]bool{
		"npx mcp-remote " + url:                         true,
		`C:\bin\NPX.cmd -y --yes mcp-remote@0.1 ` + url: true,
		"npx mcp-remote@ " + url:                        false,
		"npx mcp-remote " + url + " --debug":            false,
		"npx -q mcp-remote " + url:                      false,
		"npx mcp-remote ftp://example.com":              false,
		"bunx mcp-remote " + url:                        false,
	} {
		words := strings.Fields(line)
		if got, dials := RemoteProxyURL(words[0], words[1:], nil); dials != want || dials && got != url {
			t.Errorf("%s: got %q, %v", line, got, dials)
		}
	}
	if _, dials := RemoteProxyURL("npx", []string{"mcp-remote", url}, map[string]string{"A": "1"}); dials {
		t.Error("an entry with env is rewritten")
	}
}

func TestFetchRefuses(t *testing.T) {
	for url, want := range map[string]bool{"http://localhost:6000/mcp": true, "https://me@example.com": true,
		"http://localhost:6001/mcp": false, "https://example.com": false} {
		if why := FetchRefuses(url); (why != "") != want {
			t.Errorf("%s: got %q", url, why)
		}
	}
}
