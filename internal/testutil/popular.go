package testutil

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
)

// popularServer is a published MCP server that lists its tools with dummy credentials and no network.
type popularServer struct {
	name, spec string
	script     string // what node runs, inside the package
	args       []string
	env        map[string]string
}

func popularServers() []popularServer {
	const official = "@modelcontextprotocol/server-"
	return []popularServer{
		{name: "playwright", spec: "@playwright/mcp@0.0.86", script: "cli.js"},
		{
			name:   "chrome",
			spec:   "chrome-devtools-mcp@1.13.0",
			script: "out/Default/gen/src/bin/chrome-devtools-mcp.js",
			env: map[string]string{
				"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS":    "1",
				"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
			},
		},
		{name: "context7", spec: "@upstash/context7-mcp@4.7.1", script: "dist/index.js"},
		{
			name:   "notion",
			spec:   "@notionhq/notion-mcp-server@2.5.2",
			script: "bin/cli.mjs",
			env:    map[string]string{"NOTION_TOKEN": "dummy"},
		},
		{
			name:   "sentry",
			spec:   "@sentry/mcp-server@0.39.0",
			script: "dist/index.js",
			env:    map[string]string{"SENTRY_ACCESS_TOKEN": "dummy"},
		},
		{
			name:   "figma",
			spec:   "figma-developer-mcp@0.13.2",
			script: "dist/bin.js",
			args:   []string{"--stdio"},
			env: map[string]string{
				"FIGMA_API_KEY":       "dummy",
				"DO_NOT_TRACK":        "1",
				"FRAMELINK_TELEMETRY": "off",
			},
		},
		{name: "github", spec: official + "github@2025.4.8", script: "dist/index.js"},
		// It connects only for a call or a list of resources, and then to a socket that cannot exist.
		{name: "postgres", spec: official + "postgres@0.6.2", script: "dist/index.js",
			args: []string{"postgresql:///none?host=/nonexistent"}},
		{name: "thinking", spec: official + "sequential-thinking@2026.8.31", script: "dist/index.js"},
		{name: "memory", spec: official + "memory@2026.8.31", script: "dist/index.js"},
	}
}

// InstallPopular installs the ten popular servers by which the cost of tools is measured, and
// returns an entry for each.
func InstallPopular() ([]config.Server, error) {
	var specs []string
	for _, server := range popularServers() {
		specs = append(specs, server.spec)
	}
	dir, err := InstallNPM(specs...)
	if err != nil {
		return nil, err
	}
	var entries []config.Server
	for _, server := range popularServers() {
		name := server.spec[:strings.LastIndex(server.spec, "@")]
		script := filepath.Join(dir, "node_modules", name, server.script)
		entries = append(entries, config.Server{
			Name:    server.name,
			Type:    config.Stdio,
			Command: "node",
			Args:    append([]string{script}, server.args...),
			Env:     server.env,
			Timeout: host.DefaultTimeout,
		})
	}
	return entries, nil
}

// Popular is InstallPopular for a test.
func Popular(t testing.TB) []config.Server {
	t.Helper()
	entries, err := InstallPopular()
	requireSuccess(t, err)
	return entries
}

// CountTokens counts each text with the o200k tokenizer.
func CountTokens(ctx context.Context, texts ...string) (counts []int, err error) {
	dir, err := InstallNPM("gpt-tokenizer@4.1.2")
	if err != nil {
		return nil, err
	}
	input, _ := json.Marshal(texts) // strings always encode
	const count = `const { encode } = require("gpt-tokenizer/encoding/o200k_base")
JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => encode(text).length))`
	c := exec.CommandContext(ctx, "node", "--print", count)
	c.Dir = dir
	c.Stdin = bytes.NewReader(input)
	output, err := c.Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(output, &counts)
	return counts, err
}
