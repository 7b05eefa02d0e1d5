package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// serverNames finds the server of a tool by the start of the name that the model uses.
type serverNames struct {
	byPrefix map[string][]string // Entries can share one, as g.x and g_x do.
	servers  map[string]string   // by the name of an entry that an editor lists otherwise
}

func namesOf(env platform.Env, names []string) serverNames {
	known := serverNames{byPrefix: map[string][]string{}, servers: scope.ServersByEntryName(env)}
	for _, name := range slices.AppendSeq(slices.Clone(names), maps.Keys(known.servers)) {
		prefix := host.ToolPrefix(name)
		known.byPrefix[prefix] = append(known.byPrefix[prefix], name)
	}
	return known
}

// split takes the longest known prefix. A server that is gone has the shortest.
func (n serverNames) split(modelName string) (server, tool string) {
	for end := min(len(modelName), host.MaxToolName); end > 0; end-- {
		if entries, known := n.byPrefix[modelName[:end]]; known {
			entry, tool := ownerOf(modelName, modelName[end:], entries)
			return cmp.Or(n.servers[entry], entry), tool
		}
	}
	server, tool, _ = strings.Cut(modelName, "__")
	return server, tool
}

// ownerOf finds the server and the tool that Cline would name modelName. Rest is the part of that
// name after the servers' prefix.
func ownerOf(modelName, rest string, servers []string) (server, tool string) {
	withoutHash := rest[:max(strings.LastIndexByte(rest, '_'), 0)]
	for _, tool := range []string{withoutHash, rest} {
		for _, server := range servers {
			if name, _ := host.ToolName(server, tool); name == modelName {
				return server, tool
			}
		}
	}
	return servers[0], rest
}
