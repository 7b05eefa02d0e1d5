package proxy

import (
	"encoding/base64"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"clinectl/config"
	"clinectl/internal/diag"
)

// statelessHeaders repeats parts of a request in HTTP headers, as statelessProtocol demands.
type statelessHeaders struct {
	mu       sync.Mutex
	used     bool                         // a request of that protocol has been answered
	mirrored map[string]map[string]string // by tool: each header's gjson path in the arguments
}

func protocolOf(request message) string {
	return request.params.Get(metaPrefix + "protocolVersion").Str
}

func (h *statelessHeaders) inUse() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.used
}

func (h *statelessHeaders) add(header http.Header, m message) {
	version := protocolOf(m)
	if version == "" {
		return
	}
	header.Set(versionHeader, version)
	header.Set("Mcp-Method", m.method)
	name := m.param("name").Str
	switch m.method {
	case methodRead:
		header.Set("Mcp-Name", headerValue(m.param("uri").Str))
	case "prompts/get":
		header.Set("Mcp-Name", headerValue(name))
	case methodCallTool:
		header.Set("Mcp-Name", headerValue(name))
		h.mu.Lock()
		defer h.mu.Unlock()
		for suffix, path := range h.mirrored[name] {
			if value := m.param("arguments").Get(path); value.Type != gjson.Null && value.Type != gjson.JSON {
				header.Set("Mcp-Param-"+suffix, headerValue(value.String()))
			}
		}
	}
}

// learn notes, from a list of tools, which arguments the server wants in headers.
func (h *statelessHeaders) learn(request, reply message) {
	if protocolOf(request) == "" || reply.failed() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.used {
		h.used, h.mirrored = true, map[string]map[string]string{}
	}
	if request.method != methodListTools {
		return
	}
	for _, tool := range config.Items(reply.result.Get("tools")) {
		paths := map[string]string{}
		findMirrored(tool.Get("inputSchema"), nil, paths)
		h.mirrored[strings.Clone(tool.Get("name").Str)] = paths
	}
}

func findMirrored(schema gjson.Result, path []string, paths map[string]string) {
	if suffix := schema.Get("x-mcp-header").Str; httpguts.ValidHeaderFieldName(suffix) && len(path) > 0 {
		paths[suffix] = strings.Join(path, ".")
	}
	if len(path) < diag.MaxNesting {
		for _, property := range config.Members(schema.Get("properties")) {
			findMirrored(property.Value, append(path, gjson.Escape(property.Key.Str)), paths)
		}
	}
}

// headerValue encodes text that a header cannot carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && strings.TrimSpace(text) == text
	if plain && (!strings.HasPrefix(text, prefix) || !strings.HasSuffix(text, suffix)) {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
