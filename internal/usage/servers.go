package usage

import (
	"context"
	"slices"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// Server is a server that is active here.
type Server struct {
	Name string `json:"name"`
	servers.Cost
	Known    bool      `json:"known"`             // false if it has never listed its tools
	LastUsed time.Time `json:"lastUsed,omitzero"` // in this project
	Plugin   string    `json:"plugin,omitempty"`  // the Agent Plugin that brings it

	entry    live.Entry
	tools    toolset.List
	isGlobal bool
	chosen   time.Time
}

func (m *measurement) addServers(ctx context.Context, manager servers.Manager, files live.Files, refresh bool) error {
	m.addConfiguredServers(files)
	m.addPluginServers(files)

	var unseen []*Server
	var entries []live.Entry
	for i := range m.Servers {
		server := &m.Servers[i]
		server.tools, server.Known = servers.Remembered(m.env, server.entry)
		if !server.Known || refresh {
			unseen = append(unseen, server)
			entries = append(entries, server.entry)
		}
	}
	results, err := manager.List(ctx, entries)
	for i, result := range results {
		manager.Remember(unseen[i].entry, result.ToolList)
		m.takeToolList(unseen[i], result)
	}
	for i, server := range m.Servers {
		m.Servers[i].Cost = m.costOf(server)
	}
	slices.SortStableFunc(m.Servers, func(a, b Server) int { return b.Tokens - a.Tokens })
	return err
}

func (m *measurement) addConfiguredServers(files live.Files) {
	for _, name := range files.Names() {
		entry, _ := files.Entry(name) // a damaged one fails to start, and says why
		onlySwitches := entry.Command == "" && entry.URL == ""
		if !files.IsOn(name) || files.IsStray(name) || onlySwitches {
			continue
		}
		m.Servers = append(m.Servers, Server{
			Name:     name,
			entry:    entry,
			isGlobal: !files.Holding(name)[0].IsScope(),
			chosen:   servers.AcceptedAt(m.env, files, name),
		})
	}
}

func (m *measurement) addPluginServers(files live.Files) {
	for _, plugin := range m.plugins {
		for _, server := range plugin.Servers {
			if !slices.Contains(files.Names(), server.Name) {
				entry := live.Entry{Server: server}
				m.Servers = append(m.Servers, Server{Name: server.Name, Plugin: plugin.Name, entry: entry})
			}
		}
	}
}

func (m *measurement) takeToolList(server *Server, result probe.Result) {
	server.tools = nil
	server.Known = result.ToolList != nil
	if server.Known {
		server.tools = result.ToolList.Tools
		return
	}
	m.NotCounted = append(m.NotCounted, "the tools of "+server.Name+", which did not start")
	for _, finding := range result.Findings {
		finding.Server = server.Name
		finding.Message = server.Name + ": " + finding.Message
		m.Findings = append(m.Findings, finding)
	}
}

// costOf leaves out the tools that the person has disabled in Cline.
func (m *measurement) costOf(server Server) servers.Cost {
	enabled := server.tools.Where(func(tool toolset.Tool) bool {
		name, _ := host.ToolName(server.Name, tool.Name())
		return !m.isOff(name)
	})
	return servers.CostOn(m.env, server.entry, enabled)
}
