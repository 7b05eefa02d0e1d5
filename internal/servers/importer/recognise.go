package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
)

// recognise tells the client from the layout, the file's name, or fields that only one client has.
func recognise(path string, doc document, l layout) Client {
	switch doc.format {
	case tomlFormat:
		return codex
	case yamlFormat:
		return Client{}
	}
	var byFields Client
	for _, found := range l.entries {
		byFields = cmp.Or(byFields, clientOfEntry(found.value))
	}
	if byFields == openCode { // its newer versions share "mcp.servers" with VS Code
		return openCode
	}
	return cmp.Or(l.client, clientOfPath(path), byFields)
}

func clientOfPath(path string) Client {
	folder := strings.ToLower(filepath.Base(filepath.Dir(path)))
	name := strings.ToLower(filepath.Base(path))
	switch {
	case name == host.SettingsFileName, folder == ".cline":
		return cline
	case name == "claude_desktop_config.json":
		return claudeDesktop
	case name == ".mcp.json", name == ".claude.json", folder == ".claude-plugin":
		return claudeCode
	case name == "mcp_config.json":
		return windsurf
	case name == "mcp_settings.json", folder == ".roo":
		return rooCode
	case folder == ".cursor":
		return cursor
	case folder == ".gemini", name == "gemini-extension.json":
		return geminiCLI
	}
	return Client{}
}

func clientOfEntry(value gjson.Result) Client {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return field(value, key).Exists() })
	}
	kind := field(value, "type").Str
	switch {
	case kind == "remote", kind == "local" && field(value, "command").IsArray():
		return openCode
	case kind == string(config.StreamableHTTP), field(value, "transport").IsObject():
		return clineSnippet
	case has("autoApprove", "transportType"):
		return clineSnippet
	case has("httpUrl", "trust", "includeTools", "excludeTools"):
		return geminiCLI
	case has("serverUrl"):
		return windsurf
	case has("alwaysAllow", "watchPaths"):
		return rooCode
	}
	return Client{}
}
