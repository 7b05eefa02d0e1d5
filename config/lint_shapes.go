package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// This file repairs the shapes in which other programs keep their servers, and which people paste
// into Cline's settings. A repair is offered only if it leaves the servers where Cline reads them.

// isClinesFile reports whether the file is meant for Cline. Another program's shape is right in any
// other file.
func (l *linter) isClinesFile() bool {
	return l.Project || filepath.Base(l.path) == host.SettingsFileName
}

// looksLikeServer is isServer for an entry that may use another program's keys.
func looksLikeServer(value gjson.Result) bool {
	return isServer(value) || slices.ContainsFunc(Members(value), func(member Member) bool {
		meant := meantKey(member.Key.Str)
		return meant == "command" || meant == "url" && IsHTTP(member.Value.Str)
	})
}

// holdsOnlyServers reports whether a value is an object of one or more servers by name.
func holdsOnlyServers(value gjson.Result) bool {
	members := Members(value)
	isOther := func(member Member) bool { return !looksLikeServer(member.Value) }
	return len(members) > 0 && !slices.ContainsFunc(members, isOther)
}

// isNamedList reports whether a value is a list of servers that each carry a name of their own.
func isNamedList(value gjson.Result) bool {
	names := map[string]bool{"": true}
	for _, item := range Items(value) {
		name := Field(item, "name").Str
		if names[name] || !looksLikeServer(item) {
			return false
		}
		names[name] = true
	}
	return value.IsArray()
}

// listToObject turns a list of which isNamedList is true into servers by name.
func (l *linter) listToObject(list gjson.Result) []diag.Edit {
	edits := []diag.Edit{{Start: list.Index, End: list.Index + 1, New: "{"}}
	for _, item := range Items(list) {
		name := Field(item, "name")
		edits = append(edits, diag.Edit{Start: item.Index, End: item.Index + 1, New: name.Raw + l.layout.colon + "{"})
		edits = append(edits, cut(item, name)...)
	}
	return append(edits, diag.Edit{Start: end(list) - 1, End: end(list), New: "}"})
}

// wrapInServers replaces the whole file by one that holds these servers.
func (l *linter) wrapInServers(root gjson.Result, servers string) []diag.Edit {
	file := parseValue(rawObject([]Setting{{ServersKey, servers}}))
	return replace(root, l.layout.render(file, ""))
}

// repairRoot returns the repair for a file that is JSON, but whose root or whose mcpServers is no
// object. It returns nil if there is none.
func (l *linter) repairRoot(root gjson.Result) []diag.Edit {
	servers := Field(root, ServersKey)
	switch {
	case root.IsArray() && Items(root) != nil && isNamedList(root) && l.isClinesFile():
		l.layout = detectStyle(l.text, gjson.Result{}) // a list has no member to learn from
		return l.wrapInServers(root, root.Raw)         // the next round turns the list into an object
	case !root.IsObject():
		return nil
	case servers.Type == gjson.Null, servers.IsArray() && Items(servers) == nil:
		return replace(servers, "{}")
	case isNamedList(servers):
		l.layout = detectStyle(l.text, root)
		return l.listToObject(servers)
	}
	return nil
}

// repairMissingServers returns the repair for an object without mcpServers, or nil.
func (l *linter) repairMissingServers(root gjson.Result) []diag.Edit {
	members := Members(root)
	inner := Field(Field(root, "mcp"), "servers") // as in VS Code's settings.json
	switch {
	case members == nil:
		return l.wrapInServers(root, "{}")
	case !l.isClinesFile():
		return nil
	case len(members) == 1 && len(Members(members[0].Value)) == 1 && holdsOnlyServers(inner):
		return l.wrapInServers(root, inner.Raw)
	case holdsOnlyServers(root):
		return l.wrapInServers(root, root.Raw)
	}
	return nil
}

// hoistPastedServers repairs a whole snippet that was pasted into mcpServers, so that its own
// mcpServers has become an entry. It returns nil for any other entry, or if a name would clash.
func (e entryLinter) hoistPastedServers() []diag.Edit {
	if e.Name != ServersKey || !holdsOnlyServers(e.Value) {
		return nil
	}
	outer := Field(parseValue(e.text), ServersKey)
	separator := e.separator(e.Key)
	_, margin, _ := strings.Cut(separator, "\n")
	var hoisted []string
	for _, member := range e.fields {
		if Field(outer, member.Key.Str).Exists() {
			return nil
		}
		entry := e.layout.like(member.Value).render(member.Value, margin)
		hoisted = append(hoisted, member.Key.Raw+e.layout.colon+entry)
	}
	return []diag.Edit{{Start: e.Key.Index, End: end(e.Value), New: strings.Join(hoisted, separator)}}
}
