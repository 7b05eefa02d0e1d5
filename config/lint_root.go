package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// checkRoot reports a missing mcpServers, and servers that stand beside it.
func (l *linter) checkRoot(doc *Document) {
	members := Members(doc.Root)
	l.checkDuplicates(members, "", "the key")
	names := 0
	doc.Servers.ForEach(func(_, _ gjson.Result) bool {
		names++
		return true
	})
	if names > len(doc.Entries) {
		l.checkDuplicates(Members(doc.Servers), "", "the server")
	}
	p := problem{rule: ruleNoServers, offset: doc.Root.Index, message: fmt.Sprintf("the file has no %q object", ServersKey),
		hint: `put the servers inside {"mcpServers": {…}}`}
	for _, member := range members {
		key := member.Key.Str
		// "servers" is right for VS Code, so it is renamed only in a file that is Cline's by its name.
		misspelled := foldKey(key) == foldKey(ServersKey)
		foreign := key == "servers"
		switch {
		case key == ServersKey:
		case !doc.Servers.Exists() && (misspelled || foreign):
			p.offset = member.Key.Index
			p.hint = fmt.Sprintf("rename %q to %q", key, ServersKey)
			if misspelled || l.Project || filepath.Base(l.path) == host.SettingsFileName {
				p.fix = replace(member.Key, Raw(ServersKey))
			}
		case (doc.Servers.Exists() || l.Project) && (isServer(member.Value) || (misspelled || foreign) && Members(member.Value) != nil):
			l.report(problem{
				rule: ruleIgnoredServer, hosts: host.All, offset: member.Key.Index,
				message: fmt.Sprintf("%q stands outside %q, so Cline passes over it", key, ServersKey),
				hint:    fmt.Sprintf("move it into %q", ServersKey),
			})
		}
	}
	if doc.Servers.Exists() || l.Project && p.fix == nil {
		return
	}
	if members == nil {
		p.fix = replace(doc.Root, l.layout.render(parseValue(rawObject([]Setting{{ServersKey, "{}"}})), ""))
	}
	p.hosts = host.Where(func(h host.Host) bool { return !takenAsEmpty(h, l.source) })
	l.refuse(p)
}

func isServer(value gjson.Result) bool {
	return Field(value, "command").Type == gjson.String || IsHTTP(Field(value, "url").Str) ||
		Field(Field(value, "transport"), "type").Exists()
}

// checkDuplicates reports each member that a later one overrides. Noun says what the keys are.
func (l *linter) checkDuplicates(members []Member, server, noun string) {
	kept := Distinct(members)
	for _, member := range members {
		if kept[0].Key.Index == member.Key.Index {
			kept = kept[1:]
			continue
		}
		l.report(problem{
			rule: ruleDuplicate, hosts: host.All, offset: member.Key.Index, server: server,
			message: fmt.Sprintf("%s %q appears again further on, so Cline ignores this one", noun, member.Key.Str),
			hint:    "rename or remove one of them",
		})
	}
}

// foldKey makes spellings of one key equal: mcp_servers, McpServers.
func foldKey(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "_", ""), "-", "")
}
