package route

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/toolset"
)

// offer is what the plugin registers for a task. Every released plugin must be able to read it.
type offer struct {
	Tools []pluginTool `json:"tools"`
	// Fillers names those of the tools that only keep a position, and are hidden from the model.
	Fillers    []string `json:"fillers,omitempty"`
	Prefixes   []prefix `json:"prefixes,omitempty"`
	Notice     string   `json:"notice,omitempty"`
	HasServers bool     `json:"hasServers"`
}

// prefix says whether the tools of a server are to reach the model.
type prefix struct {
	Server string `json:"server"`
	Prefix string `json:"prefix"`
	On     bool   `json:"on"`
}

// pluginTool is a tool as a plugin registers it.
type pluginTool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	TimeoutMS    int64           `json:"timeoutMs"`
	ResultPolicy string          `json:"resultPolicy"`
}

// newPluginTool gives Cline a limit that is never reached, because Cline ends all the task's servers
// when it is. The entry's own timeout holds here, once each for starting, listing and calling.
func newPluginTool(name, description, schema string) pluginTool {
	limit := 4 * host.Timeout(host.MaxTimeout)
	return pluginTool{
		Name:         name,
		Description:  description,
		InputSchema:  json.RawMessage(schema),
		TimeoutMS:    limit.Milliseconds(),
		ResultPolicy: host.CacheLongResults,
	}
}

func namesOf(tools []pluginTool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// prefixesOf lists every server, longest prefix first, since one prefix can start with another.
func prefixesOf(p project) []prefix {
	var prefixes []prefix
	for _, name := range p.names {
		isOn := !slices.Contains(p.hidden, name)
		prefixes = append(prefixes, prefix{Server: name, Prefix: host.ToolPrefix(name), On: isOn})
	}
	slices.SortStableFunc(prefixes, func(a, b prefix) int { return len(b.Prefix) - len(a.Prefix) })
	return prefixes
}

// noticeText returns what the model is told, since a plugin or a server cannot tell the person.
func noticeText(notices []string) string {
	if len(notices) == 0 {
		return ""
	}
	const start = "A notice from clinectl, which manages this project's MCP servers. Tell the user:\n- "
	return start + strings.Join(notices, "\n- ")
}

// gatherTools starts the servers, and returns the tools that are known when ctx ends.
// As in Cline, a server that fails has none.
func (t *task) gatherTools(ctx context.Context) (tools []pluginTool, notices []string) {
	lists := make([]toolset.List, len(t.servers))
	failures := make([]error, len(t.servers))
	var listing sync.WaitGroup
	for i, s := range t.servers {
		listing.Go(func() { lists[i], failures[i] = s.toolsInTime(ctx) })
	}
	listing.Wait()

	for i, s := range t.servers {
		tools = append(tools, t.register(s, lists[i])...)
		if errors.Is(failures[i], errStillStarting) {
			const notice = "The MCP server %q was still starting when this task began, and its tools are " +
				"not on record. To have them in the next task, run: clinectl mcp verify"
			notices = append(notices, fmt.Sprintf(notice, s.name()))
		}
	}
	return tools, notices
}

// register gives tools the form that the CLI gives those of a server that it starts itself.
// Of two tools that would have the same name, the first keeps it.
func (t *task) register(s *server, list toolset.List) []pluginTool {
	t.mu.Lock()
	defer t.mu.Unlock()
	var tools []pluginTool
	for _, tool := range list {
		name, _ := host.ToolName(s.name(), tool.Name())
		_, taken := t.targets[name]
		if taken || !tool.IsWhole() || !tool.Schema().IsObject() || tool.IsForApp() {
			continue
		}
		t.targets[name] = target{server: s, tool: tool.Name()}

		schema := tool.SchemaAsSent()
		if !config.Field(tool.Schema(), "type").Exists() {
			schema, _ = sjson.Set(schema, "type", "object") // it fails only on an empty path
		}
		description := strings.TrimSpace(tool.Description())
		if description == "" {
			description = "The tool " + tool.Name() + " of " + s.name() + "."
		}
		tools = append(tools, newPluginTool(name, description, schema))
	}
	return tools
}

// placeTools orders tools as they were named earlier, with the new ones last. A filler takes the
// place of one that is gone, because Cline goes on calling the others by their first positions.
func placeTools(earlier []string, tools []pluginTool) (placed []pluginTool, fillers []string) {
	placed = make([]pluginTool, len(earlier))
	for _, tool := range tools {
		if position := slices.Index(earlier, tool.Name); position >= 0 {
			placed[position] = tool
		} else {
			placed = append(placed, tool)
		}
	}
	for position, name := range earlier {
		if placed[position].Name == "" {
			placed[position] = newPluginTool(name, "This tool is no longer available.", `{"type":"object"}`)
			fillers = append(fillers, name)
		}
	}
	return placed, fillers
}
