package proxy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

// statelessHeaders repeats parts of a request in HTTP headers, as mcp.StatelessProtocol demands.
type statelessHeaders struct {
	stderr io.Writer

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
	if m.method != "" { // an older server ignores it, and a gateway may route by it
		header.Set("Mcp-Method", headerValue(m.method))
	}
	version := protocolOf(m)
	if version == "" {
		return
	}
	header.Set(mcp.VersionHeader, version)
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

// learn notes, from a list of tools, which arguments the server wants in headers. It returns the
// reply without the tools that ask for this in a way that the protocol forbids.
func (h *statelessHeaders) learn(request, reply message) message {
	if protocolOf(request) == "" || reply.failed() {
		return reply
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.used {
		h.used = true
		h.mirrored = map[string]map[string]string{}
	}
	if request.method != methodListTools {
		return reply
	}
	var kept []string
	tools := config.Items(reply.result.Get("tools"))
	for _, tool := range tools {
		name := strings.Clone(tool.Get("name").Str)
		paths := map[string]string{}
		if fault := findMirrored(tool.Get("inputSchema"), nil, paths); fault != "" {
			const warning = ownPrefix + "the tool %q is left out, because an %s in it %s\n"
			fmt.Fprintf(h.stderr, warning, name, mirrorKeyword, fault)
			continue
		}
		kept = append(kept, tool.Raw)
		h.mirrored[name] = paths
	}
	if len(kept) == len(tools) {
		return reply
	}
	return reply.with("result.tools", list(kept))
}

const mirrorKeyword = "x-mcp-header"

// findMirrored adds to paths each argument that is to be repeated in a header, or says what is
// wrong with one.
func findMirrored(schema gjson.Result, path []string, paths map[string]string) (fault string) {
	if len(path) > diag.MaxNesting {
		return ""
	}
	for _, keyword := range config.Members(schema) {
		switch keyword.Key.Str {
		case mirrorKeyword:
			suffix := http.CanonicalHeaderKey(keyword.Value.Str)
			fault = mirrorFault(schema, suffix, paths[suffix] != "")
			paths[strings.Clone(suffix)] = strings.Join(path, ".")
		case "properties":
			for _, property := range config.Members(keyword.Value) {
				propertyPath := append(slices.Clip(path), gjson.Escape(property.Key.Str))
				fault = cmp.Or(fault, findMirrored(property.Value, propertyPath, paths))
			}
		case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf",
			"not", "if", "then", "else", "$defs", "definitions":
			if strings.Contains(keyword.Value.Raw, quote(mirrorKeyword)) {
				fault = "is under " + keyword.Key.Str
			}
		}
		if fault != "" {
			return fault
		}
	}
	return ""
}

func mirrorFault(property gjson.Result, suffix string, taken bool) string {
	isNull := func(name gjson.Result) bool { return name.Str == "null" }
	types := slices.DeleteFunc(property.Get("type").Array(), isNull)
	switch {
	case !httpguts.ValidHeaderFieldName(suffix):
		return "is not the name of a header"
	case taken:
		return "repeats another"
	case len(types) != 1 || !slices.Contains([]string{"string", "integer", "boolean"}, types[0].Str):
		return "is not on a string, an integer or a boolean"
	}
	return ""
}

// headerValue encodes text that a header cannot carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	isUnsafe := func(r rune) bool { return r < ' ' || r > '~' }
	plain := !strings.ContainsFunc(text, isUnsafe) && strings.TrimSpace(text) == text
	if plain && (!strings.HasPrefix(text, prefix) || !strings.HasSuffix(text, suffix)) {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
