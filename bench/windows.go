//go:build tools && linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"clinectl/config"
	"clinectl/internal/testutil"
)

// benchWindows starts the ten entries three times, as three windows of an editor do, and makes the
// requests that Cline's extension makes. No editor runs, so the memory is that of the servers alone.
func benchWindows(l *lab) error {
	const windows = 3
	popular, err := testutil.InstallPopular()
	if err != nil {
		return err
	}
	// The limit is short only to save time. It outlasts the calls, so that all thirty run at once.
	s, err := l.newSetup("", withServers(popular, "--on-demand --tools brief --idle 40s"))
	if err != nil {
		return err
	}
	defer s.agent.Close()
	data, err := os.ReadFile(s.settings)
	if err != nil {
		return err
	}
	settings, err := config.Parse(data)
	if err != nil {
		return err
	}
	firstTools := map[*mcp.ClientSession]string{}
	for range windows {
		for _, entry := range settings.Entries {
			session, tool, err := s.openAsEditor(entry.Server())
			if err != nil {
				return fmt.Errorf("%s: %w", entry.Name, err)
			}
			defer session.Close()
			firstTools[session] = tool
		}
	}
	unused := s.awaitFootprint(len(firstTools))
	for session, tool := range firstTools {
		// Most servers refuse the empty arguments, but they have started by then.
		_, _ = session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool})
	}
	used := s.footprint()
	printFootprints(unused, used, s.awaitFootprint(unused.processes))
	return nil
}

// openAsEditor starts an entry and asks for its lists. It returns the name of its first tool.
func (s *setup) openAsEditor(entry config.Server) (*mcp.ClientSession, string, error) {
	ctx := context.Background()
	command := exec.CommandContext(ctx, entry.Command, entry.Args...)
	command.Dir = s.home
	command.Env = slices.Clone(s.env)
	for name, value := range entry.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "Cline"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		return nil, "", err
	}
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return nil, "", err
	}
	_, _ = session.ListResources(ctx, nil) // most have none
	_, _ = session.ListPrompts(ctx, nil)
	return session, list.Tools[0].Name, nil
}
