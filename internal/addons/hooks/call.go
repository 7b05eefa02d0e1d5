package hooks

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/jsontext"
)

// Call is a use of a tool, as the model would ask for it.
type Call struct {
	Tool  string // such as run_commands, or SERVER__TOOL
	Input string // a JSON object
}

// ParseCall reads NAME=value pairs. A value that is valid JSON is taken as that, any other as text.
func ParseCall(tool string, pairs []string) (Call, error) {
	values := map[string]json.RawMessage{}
	for _, pair := range pairs {
		name, text, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return Call{}, diag.Usage("an argument is written NAME=value")
		}
		value := text
		if !gjson.Valid(text) {
			value = quote(text)
		}
		if isListArgument(tool, name) && !gjson.Parse(value).IsArray() {
			value = "[" + value + "]"
		}
		values[name] = json.RawMessage(value)
	}
	return Call{Tool: tool, Input: encode(values)}, nil
}

func quote(text string) string { return encode(text) }

// encode writes JSON as JavaScript does, which leaves & and < as they are. A guard may look for them.
func encode[T any](value T) string {
	text, _ := jsontext.Compact(value) // Only text, numbers and valid JSON come here.
	return string(text)
}

// renamedTool is one of Cline's own tools, which the legacy extension knows by another name.
type renamedTool struct {
	name, legacyName string
	arguments        map[string]string // the path of each argument, by its legacy name
}

var renamedTools = []renamedTool{
	{"run_commands", "execute_command", map[string]string{"command": "commands.0"}},
	{"read_files", "read_file", map[string]string{"path": "files.0.path"}},
	{"editor", "write_to_file", map[string]string{"content": "new_text"}},
	{"editor", "replace_in_file", map[string]string{"diff": "new_text"}},
	{"search_codebase", "search_files", map[string]string{"regex": "queries.0"}},
	{"fetch_web_content", "web_fetch", map[string]string{"url": "requests.0.url"}},
}

const legacyMCPTool = "use_mcp_tool"

func isListArgument(tool, argument string) bool {
	return slices.ContainsFunc(renamedTools, func(known renamedTool) bool {
		return known.name == tool && slices.Contains(slices.Collect(maps.Values(known.arguments)), argument+".0")
	})
}

// On returns the call under the names that a host's hooks see.
func (c Call) On(h host.Host) Call {
	if host.UsesLegacyToolNames.Has(h) {
		return c.toLegacy()
	}
	return c.fromLegacy()
}

func (c Call) toLegacy() Call {
	if server, tool, isMCP := strings.Cut(c.Tool, "__"); isMCP {
		input := map[string]string{"server_name": server, "tool_name": tool, "arguments": c.Input}
		return Call{Tool: legacyMCPTool, Input: encode(input)}
	}
	for _, known := range renamedTools {
		if known.name != c.Tool {
			continue
		}
		c.Tool = known.legacyName
		for legacyName, path := range known.arguments {
			c.Input = move(c.Input, path, legacyName)
		}
		break
	}
	return c
}

func (c Call) fromLegacy() Call {
	if c.Tool == legacyMCPTool {
		input := gjson.Parse(c.Input)
		name, _ := host.ToolName(input.Get("server_name").Str, input.Get("tool_name").Str)
		arguments := input.Get("arguments").String()
		if !gjson.Valid(arguments) {
			arguments = "{}"
		}
		return Call{Tool: name, Input: arguments}
	}
	if server, tool, isMCP := strings.Cut(c.Tool, "__"); isMCP {
		c.Tool, _ = host.ToolName(server, tool)
	}
	for _, known := range renamedTools {
		if known.legacyName != c.Tool {
			continue
		}
		c.Tool = known.name
		for legacyName, path := range known.arguments {
			c.Input = move(c.Input, legacyName, path)
		}
	}
	return c
}

// move gives an argument another path, if the input has it.
func move(input, from, to string) string {
	value := gjson.Get(input, from)
	if !value.Exists() {
		return input
	}
	top, _, _ := strings.Cut(from, ".")
	input, _ = sjson.Delete(input, top) // the paths are our own, and valid
	input, _ = sjson.SetRaw(input, to, value.Raw)
	return input
}

// parameters gives each argument as text, as every host does for a hook.
func (c Call) parameters() map[string]string {
	texts := map[string]string{}
	for name, value := range gjson.Parse(c.Input).Map() {
		texts[name] = string(pretty.Ugly([]byte(value.Raw)))
		if value.Type == gjson.String {
			texts[name] = value.Str
		}
	}
	return texts
}

// trialID stands where Cline gives the id of a task, a user or a call.
const trialID = "clinectl-hook-test"

// payload returns what a host writes to a PreToolUse hook's stdin.
func (c Call) payload(h host.Host, root string) string {
	fields := map[string]json.RawMessage{}
	set := func(key, raw string) { fields[key] = json.RawMessage(raw) }
	set("taskId", quote(trialID))
	set("userId", quote(trialID))
	set("workspaceRoots", "["+quote(root)+"]")
	set("preToolUse", `{"toolName":`+quote(c.Tool)+`,"parameters":`+encode(c.parameters())+"}")
	if host.RunsHooksAsPrograms.Has(h) {
		set("hookName", quote(host.PreToolUse))
		set("clineVersion", quote(host.ExtensionVersion))
		if host.UsesLegacyToolNames.Has(h) {
			set("clineVersion", quote(host.LegacyVersion))
		}
		set("timestamp", quote(strconv.FormatInt(time.Now().UnixMilli(), 10)))
		set("model", `{"provider":"unknown","slug":"unknown"}`)
		return encode(fields)
	}
	set("hookName", quote("tool_call"))
	set("clineVersion", quote(""))
	set("timestamp", quote(time.Now().UTC().Format("2006-01-02T15:04:05.000Z")))
	set("sessionContext", `{"rootSessionId":`+quote(trialID)+"}")
	set("workspaceInfo", `{"rootPath":`+quote(root)+`,"hint":`+quote(filepath.Base(root))+"}")
	set("agent_id", quote(trialID))
	set("parent_agent_id", "null")
	set("iteration", "1")
	set("tool_call", `{"id":`+quote(trialID)+`,"name":`+quote(c.Tool)+`,"input":`+c.Input+"}")
	return encode(fields)
}
