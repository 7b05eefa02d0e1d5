package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/servers/draft"
)

// layout is where a document keeps its servers, and what it says about them elsewhere.
type layout struct {
	entries  []rawEntry
	inputs   []declaredInput
	switches []func(name string) (off bool)
	client   Client // set if only one client has this layout
}

type rawEntry struct {
	name  string // empty for an entry that was pasted without its name
	at    int    // its offset in the document
	value gjson.Result

	replaces bool   // an earlier, different entry in the same object has its name
	folder   string // the project that Claude Code keeps it for
	outranks bool   // that project is this one, so the entry wins over any other of its name
	isOff    bool   // that project has switched it off
}

// field returns an object's value for key, however the key's words are joined.
// Of repeated keys the last counts.
func field(object gjson.Result, key string) gjson.Result {
	for _, member := range slices.Backward(config.Members(object)) {
		if normalizeName(member.Key.Str) == normalizeName(key) {
			return member.Value
		}
	}
	return gjson.Result{}
}

func texts(list gjson.Result) []string {
	var items []string
	for _, item := range config.Items(list) {
		items = append(items, item.String())
	}
	return items
}

// isEntry reports whether a value has a field that starts or dials a server.
func isEntry(value gjson.Result) bool {
	command := field(value, "command")
	if command.Type == gjson.String || command.IsArray() || field(command, "path").Exists() {
		return true
	}
	if field(value, "cmd").Type == gjson.String || field(field(value, "transport"), "type").Exists() {
		return true
	}
	return slices.ContainsFunc(urlKeys, func(key string) bool { return field(value, key).Type == gjson.String })
}

func (r *reader) findEntries(root gjson.Result) layout {
	var l layout
	found := l.addBundle(root)
	if !found {
		found = l.search(root, true)
	}
	if !found {
		l.addFragment(root)
	}
	r.addProjects(&l, field(root, "projects"))
	l.inputs = append(l.inputs, inputsOf(root)...)
	l.addGeminiSwitches(field(root, "mcp"))
	return l
}

// addBundle reads the manifest of an MCP bundle (.mcpb), and reports whether the document is one.
func (l *layout) addBundle(root gjson.Result) bool {
	launch := field(field(root, "server"), "mcp_config")
	if !launch.IsObject() {
		return false
	}
	name := draft.PlainName(field(root, "name").Str)
	l.entries = append(l.entries, rawEntry{name: name, at: launch.Index, value: launch})
	return true
}

// search collects the servers under every key that is known to hold them, and reports whether
// there is such a key.
func (l *layout) search(object gjson.Result, isTop bool) (found bool) {
	for _, member := range config.Members(object) {
		if l.searchMember(normalizeName(member.Key.Str), member.Value, isTop) {
			found = true
		}
	}
	return found
}

func (l *layout) searchMember(key string, value gjson.Result, isTop bool) (found bool) {
	if isTop && key == "projects" {
		return false // addProjects reads these
	}
	if !isTop && !mayHoldServers(key, value) {
		return false
	}
	if isEntry(value) {
		return false
	}
	// Claude Code's enabledMcpServers and disabledMcpServers are only lists of names.
	isListOfNames := strings.Contains(key, "abled")
	inner := field(value, "servers")
	switch {
	case strings.HasSuffix(key, "mcpservers") && !isListOfNames:
		l.add(value, Client{})
	case key == "contextservers":
		l.add(value, zed)
	case key == "mcp.servers", isTop && key == "servers":
		l.add(value, vsCode)
	case key == "mcp" && inner.Type == gjson.JSON && !isEntry(inner):
		l.add(inner, vsCode)
		l.inputs = inputsOf(value)
	case isTop && key == "mcp":
		l.addObjects(value)
	case isTop && key == "extensions": // Goose's, which has built-in ones too
		before := len(l.entries)
		l.addFragment(value)
		return len(l.entries) > before
	default:
		return l.search(value, false)
	}
	return true
}

// mayHoldServers is a quick test that lets the search skip most of a large file. Below the top, every
// key of interest ends in "servers" or "Servers", so the text is searched without that first letter.
func mayHoldServers(key string, value gjson.Result) bool {
	return strings.HasSuffix(key, "servers") || strings.Contains(value.Raw, `ervers"`)
}

func (l *layout) add(servers gjson.Result, client Client) {
	for _, found := range entriesOf(servers) {
		// A whole snippet is often pasted into the servers that a file has already.
		isServersKey := normalizeName(found.name) == normalizeName(config.ServersKey)
		if isServersKey && found.value.IsObject() && !isEntry(found.value) {
			l.add(found.value, client)
			continue
		}
		l.entries = append(l.entries, found)
		if !servers.IsArray() { // no client that we know has a list
			l.client = cmp.Or(l.client, client)
		}
	}
}

// addObjects reads OpenCode's "mcp". Gemini CLI keeps lists and strings under the same key.
func (l *layout) addObjects(servers gjson.Result) {
	for _, found := range entriesOf(servers) {
		if found.value.IsObject() {
			l.entries = append(l.entries, found)
			l.client = openCode
		}
	}
}

// addFragment reads one entry, or entries with nothing around them.
func (l *layout) addFragment(root gjson.Result) {
	if isEntry(root) {
		l.entries = append(l.entries, entryWithOwnName(root))
		return
	}
	// These fields of a package.json have a URL too.
	packageFields := []string{"repository", "author", "bugs", "funding"}
	for _, found := range entriesOf(root) {
		if isEntry(found.value) && !slices.Contains(packageFields, found.name) {
			l.entries = append(l.entries, found)
		}
	}
}

func entryWithOwnName(value gjson.Result) rawEntry {
	name := cmp.Or(field(value, "name").Str, field(value, "id").Str)
	return rawEntry{name: name, at: value.Index, value: value}
}

// entriesOf reads a list of servers, or servers by name, of which the last of a name counts.
func entriesOf(servers gjson.Result) []rawEntry {
	var entries []rawEntry
	for _, item := range config.Items(servers) {
		members := config.Members(item)
		if len(members) == 1 && isEntry(members[0].Value) && !isEntry(item) { // [{"NAME": {…}}]
			entries = append(entries, entriesOf(item)...)
		} else {
			entries = append(entries, entryWithOwnName(item))
		}
	}
	places := map[string]int{}
	for _, member := range config.Members(servers) {
		found := rawEntry{name: member.Key.Str, at: member.Key.Index, value: member.Value}
		if i, repeated := places[found.name]; repeated {
			found.replaces = entries[i].replaces || entries[i].value.Raw != found.value.Raw
			entries[i] = found
			continue
		}
		places[found.name] = len(entries)
		entries = append(entries, found)
	}
	return entries
}

func (l *layout) addGeminiSwitches(mcp gjson.Result) {
	excluded := texts(field(mcp, "excluded"))
	allowed := texts(field(mcp, "allowed"))
	if len(excluded)+len(allowed) == 0 {
		return
	}
	l.client = geminiCLI
	l.switches = append(l.switches, func(name string) bool {
		isAllowed := len(allowed) == 0 || slices.Contains(allowed, name)
		return !isAllowed || slices.Contains(excluded, name)
	})
}
