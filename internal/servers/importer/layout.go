package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// layout is where a document keeps its servers, and what it says about them elsewhere.
type layout struct {
	entries  []rawEntry
	inputs   []gjson.Result // VS Code's
	switches []func(name string) (off bool)
	client   Client // the one that alone has this layout, if any
}

type rawEntry struct {
	name  string // empty for an entry that was pasted without its name
	at    int
	value gjson.Result

	replaces bool   // an earlier, different entry in the same object has its name
	folder   string // the project that Claude Code keeps it for
	outranks bool   // that project is this one, so the entry wins over any other of its name
}

// field returns an object's value for key, however the key's words are joined. Of repeated keys the last counts.
func field(object gjson.Result, key string) gjson.Result {
	for _, member := range slices.Backward(config.Members(object)) {
		if fold(member.Key.Str) == fold(key) {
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

func isEntry(value gjson.Result) bool {
	command := field(value, "command")
	return command.Type == gjson.String || command.IsArray() || field(command, "path").Exists() ||
		field(field(value, "transport"), "type").Exists() ||
		slices.ContainsFunc(urlKeys, func(key string) bool { return field(value, key).Type == gjson.String })
}

func (r *reader) findEntries(root gjson.Result) layout {
	var l layout
	if !l.search(root, true) {
		l.addFragment(root)
	}
	r.addProjects(&l, field(root, "projects"))
	l.inputs = slices.Concat(l.inputs, config.Items(field(root, "inputs")))
	l.addGeminiSwitches(field(root, "mcp"))
	return l
}

// search collects the servers under every key that is known to hold them, and reports whether there is such a key.
func (l *layout) search(object gjson.Result, top bool) (found bool) {
	for _, member := range config.Members(object) {
		key, value := fold(member.Key.Str), member.Value
		switch {
		case top && key == "projects", !top && !mayHoldServers(key, value), isEntry(value):
			continue
		case strings.HasSuffix(key, "mcpservers") && !strings.Contains(key, "abled"):
			l.add(value, Client{})
		case key == "contextservers":
			l.add(value, zed)
		case key == "mcp.servers", top && key == "servers":
			l.add(value, vsCode)
		case key == "mcp" && field(value, "servers").IsObject() && !isEntry(field(value, "servers")):
			l.add(field(value, "servers"), vsCode)
			l.inputs = config.Items(field(value, "inputs"))
		case key == "mcp" && top:
			l.addObjects(value)
		default:
			if !l.search(value, false) {
				continue
			}
		}
		found = true
	}
	return found
}

// mayHoldServers spares the search the bulk of a large file. Every key that it looks for below the top ends in "servers".
func mayHoldServers(key string, value gjson.Result) bool {
	return strings.HasSuffix(key, "servers") || strings.Contains(value.Raw, `ervers"`)
}

func (l *layout) add(servers gjson.Result, client Client) {
	before := len(l.entries)
	l.entries = append(l.entries, entriesOf(servers)...)
	if len(l.entries) > before {
		l.client = cmp.Or(l.client, client)
	}
}

// addObjects reads OpenCode's "mcp". Gemini CLI keeps lists and strings under the same key.
func (l *layout) addObjects(servers gjson.Result) {
	for _, found := range entriesOf(servers) {
		if found.value.IsObject() {
			l.entries, l.client = append(l.entries, found), openCode
		}
	}
}

// addFragment reads one entry, or entries with nothing around them.
func (l *layout) addFragment(root gjson.Result) {
	if isEntry(root) {
		l.entries = []rawEntry{{name: field(root, "name").Str, at: root.Index, value: root}}
		return
	}
	for _, found := range entriesOf(root) {
		// The repository of a package.json has a URL too.
		if isEntry(found.value) && !slices.Contains([]string{"repository", "author", "bugs", "funding"}, found.name) {
			l.entries = append(l.entries, found)
		}
	}
}

// entriesOf reads servers by name, where the last of a name counts, or a list of servers that carry their names.
func entriesOf(servers gjson.Result) []rawEntry {
	var entries []rawEntry
	for _, item := range config.Items(servers) {
		entries = append(entries, rawEntry{name: field(item, "name").Str, at: item.Index, value: item})
	}
	seen := map[string]int{}
	for _, member := range config.Members(servers) {
		found := rawEntry{name: member.Key.Str, at: member.Key.Index, value: member.Value}
		if i, repeated := seen[found.name]; repeated {
			found.replaces = entries[i].replaces || entries[i].value.Raw != found.value.Raw
			entries[i] = found
			continue
		}
		seen[found.name] = len(entries)
		entries = append(entries, found)
	}
	return entries
}

// addProjects reads what Claude Code keeps for each project.
func (r *reader) addProjects(l *layout, projects gjson.Result) {
	root, _ := r.env.ProjectRoot()
	var elsewhere []rawEntry
	var offElsewhere []string
	for _, project := range config.Members(projects) {
		folder, entries := project.Key.Str, entriesOf(field(project.Value, config.ServersKey))
		here := platform.SameFile(folder, root) || platform.SameFile(folder, r.env.Dir)
		off := slices.Concat(texts(field(project.Value, "disabledMcpServers")), texts(field(project.Value, "disabledMcpjsonServers")))
		for _, found := range entries {
			found.folder, found.outranks, l.client = folder, here, claudeCode
			if here {
				l.entries = append(l.entries, found)
			} else if elsewhere = append(elsewhere, found); slices.Contains(off, found.name) {
				offElsewhere = append(offElsewhere, found.name)
			}
		}
		if here {
			l.switches = append(l.switches, among(off))
		}
	}
	if !r.thisProjectOnly || len(l.entries)+len(r.result.Servers) == 0 {
		l.entries, l.switches = append(l.entries, elsewhere...), append(l.switches, among(offElsewhere))
		return
	}
	for _, found := range elsewhere {
		finding := ruleSkipped.Finding(nil, fmt.Sprintf("%q is not imported: it belongs to the project %s", found.name, found.folder),
			"import it with: "+diag.Shell("clinectl", "-C", found.folder, "mcp", "import", claudeCode.Name))
		finding.Path, finding.Server, finding.Severity = r.path, found.name, diag.SeverityNote
		r.result.Findings = append(r.result.Findings, finding)
	}
}

func among(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

func (l *layout) addGeminiSwitches(mcp gjson.Result) {
	excluded, allowed := texts(field(mcp, "excluded")), texts(field(mcp, "allowed"))
	if len(excluded)+len(allowed) > 0 {
		l.client = geminiCLI
		l.switches = append(l.switches, func(name string) bool {
			return slices.Contains(excluded, name) || len(allowed) > 0 && !slices.Contains(allowed, name)
		})
	}
}

// recognise tells the client from the layout, the file's name, or fields that only one client has.
func recognise(path string, doc document, l layout) Client {
	var byFields Client
	for _, found := range l.entries {
		byFields = cmp.Or(byFields, clientOfEntry(found.value))
	}
	switch {
	case doc.isTOML:
		return codex
	case byFields == openCode: // newer versions share "mcp.servers" with VS Code
		return openCode
	}
	return cmp.Or(l.client, clientOfPath(path), byFields)
}

func clientOfPath(path string) Client {
	folder, name := strings.ToLower(filepath.Base(filepath.Dir(path))), strings.ToLower(filepath.Base(path))
	switch {
	case name == host.SettingsFileName, folder == ".cline":
		return cline
	case name == "claude_desktop_config.json":
		return claudeDesktop
	case name == ".mcp.json", name == ".claude.json":
		return claudeCode
	case name == "mcp_config.json":
		return windsurf
	case name == "mcp_settings.json", folder == ".roo":
		return rooCode
	case folder == ".cursor":
		return cursor
	case folder == ".gemini":
		return geminiCLI
	}
	return Client{}
}

func clientOfEntry(value gjson.Result) Client {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return field(value, key).Exists() })
	}
	switch kind := field(value, "type").Str; {
	case kind == "remote", kind == "local" && field(value, "command").IsArray():
		return openCode
	case kind == string(config.StreamableHTTP), has("autoApprove", "transportType"), field(value, "transport").IsObject():
		return cline
	case has("httpUrl", "trust", "includeTools", "excludeTools"):
		return geminiCLI
	case has("serverUrl"):
		return windsurf
	case has("alwaysAllow", "watchPaths"):
		return rooCode
	}
	return Client{}
}
