package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// checkRoot reports a missing mcpServers, and servers that stand beside it.
func (l *linter) checkRoot(doc *Document) {
	members := Members(doc.Root)
	l.checkDuplicates(members, "", "the key")
	if countMembers(doc.Servers) > len(doc.Entries) {
		l.checkDuplicates(Members(doc.Servers), "", "the server")
	}
	if doc.Servers.Exists() {
		l.checkOutsideServers(members)
		return
	}
	p := l.missingServers(doc.Root)
	if l.Project && members == nil {
		l.refuseEmptyProject()
		return
	}
	// A project's file may lack mcpServers, as long as it has no servers elsewhere.
	if l.Project && p.fix == nil {
		l.checkOutsideServers(members)
		return
	}
	l.refuse(p)
}

// countMembers is len(Members(object)), without the memory that this takes in a large file.
func countMembers(object gjson.Result) int {
	count := 0
	object.ForEach(func(_, _ gjson.Result) bool {
		count++
		return true
	})
	return count
}

func (l *linter) missingServers(root gjson.Result) problem {
	p := problem{
		rule:    ruleNoServers,
		hosts:   host.Where(func(h host.Host) bool { return !takenAsEmpty(h, l.source) }),
		offset:  root.Index,
		message: fmt.Sprintf("the file has no %q object", ServersKey),
		hint:    `put the servers inside {"mcpServers": {…}}`,
	}
	for _, member := range slices.Backward(Members(root)) {
		key := member.Key.Str
		if !isOtherServersKey(key) {
			continue
		}
		p.offset = member.Key.Index
		p.hint = fmt.Sprintf("rename %q to %q", key, ServersKey)
		// "servers" is right for VS Code, so it is renamed only in a file that is Cline's.
		mayRename := key != "servers" || l.isClinesFile()
		canHoldServers := member.Value.IsObject() || member.Value.Type == gjson.Null || isNamedList(member.Value)
		if mayRename && canHoldServers {
			p.fix = replace(member.Key, Raw(ServersKey))
		} else if !canHoldServers {
			p.hint = `write "mcpServers": {"NAME": {"command": …}}`
		}
		return p
	}
	p.fix = l.repairMissingServers(root)
	return p
}

// isOtherServersKey reports whether a key is mcpServers in another spelling, or VS Code's word.
func isOtherServersKey(key string) bool {
	return key == "servers" || key != ServersKey && foldKey(key) == foldKey(ServersKey)
}

func (l *linter) checkOutsideServers(members []Member) {
	for _, member := range members {
		key := member.Key.Str
		holdsServers := isOtherServersKey(key) && children(member.Value) != nil
		if key != ServersKey && (holdsServers || isServer(member.Value)) {
			l.report(problem{
				rule:    ruleIgnoredServer,
				hosts:   host.All,
				offset:  member.Key.Index,
				message: fmt.Sprintf("%q stands outside %q, so Cline passes over it", key, ServersKey),
				hint:    fmt.Sprintf("move it into %q", ServersKey),
			})
		}
	}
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
