package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

// entry translates one server. It takes each field that it understands out of fields, and reports
// the rest.
type entry struct {
	*reader
	rawEntry
	doc    document
	client Client
	inputs []declaredInput

	fields []config.Member
	draft  draft.Draft
}

// translate returns false for an entry that it has reported as skipped.
func (e *entry) translate() (draft.Draft, bool) {
	if !e.value.IsObject() {
		return e.skip("it is not an object", `write it as {"command": "…"} or {"url": "…"}`)
	}
	if wrap.IsStandIn(config.Entry{Member: config.Member{Value: e.value}}) {
		return e.skip("it only leads to a project's server on the machine that wrote it",
			"in that project, run: clinectl mcp sync")
	}
	e.fields = config.Members(e.value)
	e.flatten("transport") // as Cline's CLI writes it
	e.flatten("command")   // as Zed used to
	e.applyPlatformOverrides()
	if problem := e.readLaunch(); problem != "" {
		return e.skip(problem, "add it by hand with: clinectl mcp add")
	}
	e.name = cmp.Or(e.name, draft.NameFor(e.draft.Server))
	e.draft.Server.Name = e.name
	if root, isOwn := e.workspace(); isOwn {
		e.draft.Project = root
	}
	e.translateVariables()
	e.readCodexVariables()
	e.keepRelativePaths()
	e.draft.FindPlaceholders()
	e.readTimeout()
	e.readApproval()
	e.readLoginClient()
	e.readSwitch()
	e.reportRest()
	// A server that still has inputs to fill in is validated later, by Item.Complete.
	if err := e.draft.Server.Validate(); err != nil && len(e.draft.Inputs) == 0 {
		return e.skip(err.Error(), "correct it, and import again")
	}
	return e.draft, true
}

// take removes the first of these fields that is there, and returns its value. Null counts as absent.
func (e *entry) take(keys ...string) gjson.Result {
	for _, key := range keys {
		var value gjson.Result
		e.fields = slices.DeleteFunc(e.fields, func(member config.Member) bool {
			matches := normalizeName(member.Key.Str) == normalizeName(key)
			if matches {
				value = member.Value
			}
			return matches
		})
		if value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// flatten moves the fields of an inner object up into the entry, whose own fields win.
func (e *entry) flatten(key string) {
	if field(e.value, key).IsObject() {
		inner := config.Members(e.take(key))
		e.fields = slices.Concat(inner, e.fields)
	}
}

// applyPlatformOverrides takes what a bundle's manifest says for this operating system.
func (e *entry) applyPlatformOverrides() {
	system := e.env.OS
	if system == "windows" {
		system = "win32"
	}
	overrides := field(e.take("platform_overrides"), system)
	e.fields = append(e.fields, config.Members(overrides)...)
}

// takeMap reads variables or headers.
func (e *entry) takeMap(keys ...string) map[string]string {
	given := e.take(keys...)
	members, isReadable := namedValues(given)
	if !isReadable && !isEmpty(given) {
		message := keys[0] + " is left out: it is not an object of names and values"
		e.report(ruleDropped, given, message, "correct it, and import again with --force")
	}
	var values map[string]string
	for _, member := range members {
		if member.Value.Type == gjson.Null || member.Value.Type == gjson.JSON {
			message := fmt.Sprintf("%s in %s is left out: its value is not a string", member.Key.Str, keys[0])
			e.report(ruleDropped, member.Key, message, e.setHint(""))
			continue
		}
		values = put(values, member.Key.Str, scalar(member.Value))
	}
	return values
}

// namedValues reads an object, or a list whose items are {"name": …, "value": …} or "NAME=value".
func namedValues(given gjson.Result) (members []config.Member, isReadable bool) {
	if !given.IsArray() {
		return config.Members(given), given.IsObject()
	}
	for _, item := range config.Items(given) {
		member := config.Member{Key: field(item, "name"), Value: field(item, "value")}
		if name, value, isPair := strings.Cut(item.Str, "="); isPair {
			member.Key = gjson.Result{Type: gjson.String, Str: name, Index: item.Index}
			member.Value = gjson.Result{Type: gjson.String, Str: value, Index: item.Index}
		}
		if member.Key.Str == "" || strings.ContainsAny(member.Key.Str, ": ") {
			return nil, false
		}
		members = append(members, member)
	}
	return members, true
}

// scalar keeps a number as it is written, because 1.10 may be a version.
func scalar(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func put(values map[string]string, name, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[name] = value
	return values
}

// finding returns a finding about this entry. The offset counts from the start of the document.
func (e *entry) finding(rule diag.Rule, offset int, message, hint string) diag.Finding {
	finding := rule.Finding(nil, redact.Text(message), hint)
	finding.Server = e.name
	finding.Path = e.path
	if e.doc.format != jsonFormat {
		// TOML and YAML are converted to JSON first, so the offset says nothing about the file.
		return finding
	}
	return e.locate(finding, e.doc.offset+offset)
}

func (e *entry) report(rule diag.Rule, at gjson.Result, message, hint string) {
	message = cmp.Or(e.name, "the server") + ": " + message
	e.draft.Findings = append(e.draft.Findings, e.finding(rule, at.Index, message, hint))
}

func (e *entry) skip(why, hint string) (draft.Draft, bool) {
	message := fmt.Sprintf("%q is not imported: %s", e.name, why)
	e.result.Findings = append(e.result.Findings, e.finding(ruleSkipped, e.at, message, hint))
	return draft.Draft{}, false
}

// command returns a clinectl mcp command for this server.
func (e *entry) command(verb string) string { return diag.Shell("clinectl", "mcp", verb, e.name) }

// setHint says how to change the server. Without flags, it leaves their choice to the help.
func (e *entry) setHint(flags string) string {
	return "change it with: " + e.command("set") + " " + cmp.Or(flags, "FLAG...")
}
