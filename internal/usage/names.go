package usage

import (
	"strings"

	"clinectl/internal/cline/host"
)

// serverNames finds the server of a tool by the start of the name that the model uses. Servers can
// share one, as g.x and g_x do.
type serverNames map[string][]string

func namesOf(names []string) serverNames {
	byPrefix := serverNames{}
	for _, name := range names {
		prefix := host.ToolPrefix(name)
		byPrefix[prefix] = append(byPrefix[prefix], name)
	}
	return byPrefix
}

// split takes the longest known prefix. A server that is gone has the shortest.
func (n serverNames) split(modelName string) (server, tool string) {
	for end := min(len(modelName), host.MaxToolName); end > 0; end-- {
		if servers, known := n[modelName[:end]]; known {
			return ownerOf(modelName, modelName[end:], servers)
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
