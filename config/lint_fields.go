package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// checkMeaning reports what loads, but not as meant.
func (e entryLinter) checkMeaning() {
	if !e.Value.IsObject() {
		return
	}
	e.checkName()
	e.checkKeys()
	e.checkTransport()
	e.checkTimeout()
	for _, tool := range Items(lastValue(e.fields, "autoApprove")) {
		if strings.Contains(tool.Str, "*") {
			e.warn(ruleApproveWildcard, host.Editors, tool, `"autoApprove" has no wildcards, so this approves nothing`,
				"name the tools with: "+e.command("approve")+" TOOL...")
		}
	}
	// A wrapped entry's values describe the proxy, which checks them itself.
	if args := e.server.Args; len(args) < 2 || args[0] != "mcp" || args[1] != "proxy" && args[1] != "route" {
		e.checkCommand()
		e.checkURL()
		e.checkHeaders()
		e.checkValues()
	}
}

func (e entryLinter) checkName() {
	switch {
	case e.Name == protoName:
		e.warn(ruleIgnoredServer, host.SDK, e.Key, "JavaScript reserves this name, so Cline drops the server", e.command("rename")+" NEW")
	case host.HashesEveryTool(e.Name):
		example, _ := host.ToolName(e.Name, "tool")
		e.warn(ruleHashedName, host.SDK, e.Key,
			fmt.Sprintf("this name makes Cline hash its tool names (%s), and the extension runs such tools without asking", example),
			"give the server a short name of letters, digits, - and _: "+e.command("rename")+" NEW")
	}
}

func (e entryLinter) checkKeys() {
	e.checkDuplicates(e.fields, e.Name, "the key")
	for _, key := range []string{"env", "headers"} {
		e.checkDuplicates(Members(lastValue(e.launch, key)), e.Name, "the name")
	}
	for _, member := range Distinct(e.fields) {
		e.checkKey(member)
	}
	if !e.nested() {
		return
	}
	for _, member := range e.launch {
		if key := member.Key.Str; key == "timeout" || key == "disabled" || key == "autoApprove" {
			e.warn(ruleIgnoredField, host.SDK, member.Key, fmt.Sprintf(`%q has no effect inside "transport"`, key),
				`move it beside "transport"`)
		}
	}
}

func (e entryLinter) checkKey(member Member) {
	key := member.Key.Str
	value := member.Value
	ignored := func(why, hint string, fix ...diag.Edit) {
		e.warn(ruleIgnoredField, host.All, member.Key, fmt.Sprintf("Cline ignores %q%s", key, why), hint, fix...)
	}
	if value.Type == gjson.Null || value.Raw == `""` || value.Type == gjson.JSON && children(value) == nil {
		return
	}
	switch meant := meantKey(key); {
	case meant == "autoApprove" && key != meant:
		e.checkAlwaysAllow(member)
	case meant == "url" && !strings.EqualFold(key, meant) && (e.fits(Stdio) || e.fits(SSE) && !IsHTTP(value.Str)):
		return // a setting of some other program's
	case meant != "" && key != meant:
		ignored("", fmt.Sprintf("write %q", meant), e.renameKey(member, meant)...)
	case e.nested() && isLaunchKey(key) && key != "type":
		ignored(` beside "transport"`, `move it into "transport", or remove it`)
	case e.server.Type == Stdio && (key == "url" || key == "headers") && e.fits(Stdio):
		ignored(` beside a "command"`, "remove whichever is not meant")
	case e.server.Type != Stdio && (key == "command" || key == "args" || key == "env") && e.fits(SSE):
		ignored(" on a remote server", `remove it; a remote server takes its credentials in "headers"`)
	case (key == "enabled" || key == "isActive") && value.Type == gjson.False && !e.server.Disabled:
		ignored(", so the server is on", `write "disabled": true`)
	case key == "envFile":
		ignored("", `put the variables in "env"`)
	case key == "includeTools" || key == "excludeTools" || key == "disabledTools":
		ignored(", so the model gets every tool", "hide tools with: "+e.command("wrap")+" --deny-tool GLOB")
	case meant == "" && key != "transport" && key != "metadata" && isServer(value):
		e.warn(ruleIgnoredServer, host.All, member.Key, fmt.Sprintf("%q stands inside this entry, so Cline passes over it", key),
			"close this entry's brace before it")
	}
}

// meantKey returns Cline's key for one in any spelling, or "" if Cline has none.
func meantKey(key string) string {
	switch folded := foldKey(key); folded {
	case "type", "command", "args", "cwd", "env", "url", "headers", "timeout", "disabled":
		return folded
	case "autoapprove", "alwaysallow":
		return "autoApprove"
	case "serverurl", "httpurl", "baseurl", "uri", "endpoint":
		return "url"
	case "cmd":
		return "command"
	case "environment", "envs":
		return "env"
	case "arguments":
		return "args"
	}
	return ""
}

// renameKey gives a field Cline's name for it, unless the entry has that field already or its
// value would not fit.
func (e entryLinter) renameKey(member Member, meant string) []diag.Edit {
	hasRival := slices.ContainsFunc(e.fields, func(other Member) bool {
		return other.Key.Index != member.Key.Index && meantKey(other.Key.Str) == meant
	})
	if hasRival || e.nested() || describe(member.Value) != kindOfField(meant) {
		return nil
	}
	edits := replace(member.Key, Raw(meant))
	// Cline takes a url without a type for SSE, which the clients with another key for it do not.
	if meant == "url" && !strings.EqualFold(member.Key.Str, meant) && !e.namesTransport() {
		transport := GuessTransport(member.Value.Str)
		if foldKey(member.Key.Str) == "httpurl" {
			transport = StreamableHTTP
		}
		edits[0].New = e.member("type", Raw(transport)) + e.separator(member.Key) + edits[0].New
	}
	if e.breaksEntry(edits[0]) {
		return nil
	}
	return edits
}

// kindOfField returns what a field must hold, in the words of describe.
func kindOfField(key string) string {
	switch key {
	case "args":
		return "a list"
	case "env", "headers":
		return "an object"
	case "timeout":
		return "a number"
	case "disabled":
		return "a boolean"
	}
	return "a string"
}

func (e entryLinter) namesTransport() bool {
	return slices.ContainsFunc(e.fields, func(member Member) bool {
		return slices.Contains([]string{"type", "transport", "transporttype"}, foldKey(member.Key.Str))
	})
}

// breaksEntry reports whether an edit makes a host refuse the entry: an ignored field can wake up as a wrong one.
func (e entryLinter) breaksEntry(edit diag.Edit) bool {
	edited := e.Entry
	edited.Value = parseValue(e.text[e.Value.Index:edit.Start] + edit.New + e.text[edit.End:end(e.Value)])
	return slices.ContainsFunc(host.All, func(h host.Host) bool {
		_, before := e.Judge(h, e.Lookup)
		_, after := edited.Judge(h, e.Lookup)
		return before == nil && after != nil
	})
}

func (e entryLinter) checkAlwaysAllow(member Member) {
	items := Items(member.Value)
	approved := lastValue(e.fields, "autoApprove")
	tools := slices.Clone(e.server.AutoApprove)
	known := make(map[string]bool, len(tools))
	for _, tool := range tools {
		known[tool] = true
	}
	for _, item := range items {
		if !known[item.Str] {
			tools = append(tools, item.Str)
			known[item.Str] = true
		}
	}
	var fix []diag.Edit
	switch {
	case items == nil || slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Type != gjson.String }):
	case len(tools) == len(e.server.AutoApprove):
		return // all are approved already, as in a file shared with a client that reads this key
	case !approved.Exists():
		fix = replace(member.Key, `"autoApprove"`)
	case approved.IsArray():
		fix = append(cut(e.Value, member.Value), replace(approved, e.list(tools))...)
	}
	e.warn(ruleAlwaysAllow, host.All, member.Key, fmt.Sprintf("Cline ignores %q, so it approves no tool", member.Key.Str),
		`list the tools under "autoApprove", which lets them run unasked in the extensions`, fix...)
}

func (e entryLinter) checkTransport() {
	older := lastValue(e.fields, "transportType")
	if older.Type == gjson.String && !e.Project {
		message := `only the CLI reads "transportType"`
		if own, _ := e.Judge(host.Extension, e.Lookup); own.Type != "" && own.Type != e.server.Type {
			message += fmt.Sprintf(", so the extensions take this server for %s, not %s", own.Type, e.server.Type)
		}
		e.warn(ruleTransportType, host.All, memberOf(e.fields, older).Key, message, `say it in "type" alone`, e.retireTransportType()...)
	}
	url := lastValue(e.fields, "url")
	if url.Type != gjson.String || e.nested() || e.server.Type == Stdio || older.Exists() ||
		slices.ContainsFunc(e.fields, func(m Member) bool { return meantKey(m.Key.Str) == "type" }) {
		return
	}
	var fix []diag.Edit
	foreign := lastValue(e.fields, "transport")
	if transport, known := ParseTransport(foreign.Str); known && transport != Stdio {
		fix = append(replace(memberOf(e.fields, foreign).Key, `"type"`), replace(foreign, Raw(transport))...)
	} else if GuessTransport(url.Str) == SSE {
		fix = e.addType(SSE)
	}
	e.warn(ruleBareURL, host.All, memberOf(e.fields, url).Key,
		`a "url" with no "type" is taken for SSE, which fails on a streamable HTTP server`,
		`add "type": "streamableHttp" or "sse"; to find out which, run: `+e.command("verify"), fix...)
}

func (e entryLinter) checkTimeout() {
	const millisecondsPerSecond = 1000
	switch timeout := lastValue(e.fields, "timeout"); {
	case timeout.Type == gjson.Null:
	case timeout.Type != gjson.Number:
		e.warn(ruleTimeout, host.SDK, timeout, fmt.Sprintf(`"timeout" is %s, so it is ignored`, describe(timeout)), secondsHint(),
			unquoteSeconds(timeout)...)
	case timeout.Num < host.MinTimeout:
		e.warn(ruleTimeout, host.SDK, timeout,
			fmt.Sprintf(`"timeout" is raised to %d second, too short for most servers to start`, host.MinTimeout), secondsHint())
	case timeout.Num > host.MaxTimeout:
		e.warn(ruleTimeout, host.All, timeout, `"timeout" counts seconds, not milliseconds, so Cline waits an hour or more`,
			fmt.Sprintf("if milliseconds were meant, write %v", min(math.Ceil(timeout.Num/millisecondsPerSecond), host.MaxTimeout)))
	}
}
