package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// triesServer gives a command the flags and completion of one whose first argument is a server
// to try.
func (a *app) triesServer(c *cobra.Command) *cobra.Command {
	c.ValidArgsFunction = a.completeNames(1, a.serverNames)
	return a.reveals(a.usesSettings(c))
}

// withSession runs use on a connection to a saved server, with progress shown.
// The server is gone when it returns.
func (a *app) withSession(ctx context.Context, name string, use func(*probe.Session) error) error {
	selected, err := live.Select(a.env, a.file, a.target)
	if err = cmp.Or(err, a.manager().MayStart()); err != nil {
		return err
	}
	files, _, err := live.LoadReadable(a.env, selected)
	if err != nil {
		return err
	}
	target, err := servers.SavedTarget(a.env, files, name)
	if err != nil {
		return a.manager().ExplainUnknown(name, err)
	}
	if target.Disabled {
		return diag.Refuse("the server %q is disabled", name).WithHint("clinectl mcp enable %s", diag.Shell(name))
	}
	defer a.Progress("Waiting for " + name)()
	session, err := probe.Open(ctx, a.env, target, a.reveal)
	if err != nil {
		return err
	}
	defer session.Close()
	return use(session)
}

type toolJSON struct {
	probe.Tool
	Parameters []probe.Parameter `json:"parameters"`
	Unasked    host.Set          `json:"unasked"`
	Tokens     int               `json:"tokens"`
	Notes      []string          `json:"notes"`
}

type toolsJSON struct {
	Name     string         `json:"name"`
	Tools    []toolJSON     `json:"tools"`
	Tokens   int            `json:"tokens"` // of the tools that some host offers
	Findings []diag.Finding `json:"findings"`
}

func toolsCommand(a *app) *cobra.Command {
	return a.triesServer(&cobra.Command{
		Use:   "tools NAME",
		Short: "List a server's tools as the model sees them",
		Long: `List a server's tools: their descriptions and parameters, the names that the model
sees, which hosts run them without asking, and roughly what they add to every request.`,
		Example: `  clinectl mcp tools memory
  clinectl mcp tools memory --json`,
		Args: wantArgs(1, "NAME"),
		RunE: func(c *cobra.Command, args []string) error { return a.listTools(c.Context(), args[0]) },
	})
}

func (a *app) listTools(ctx context.Context, name string) error {
	listing := toolsJSON{Name: name, Tools: []toolJSON{}}
	var tools []probe.Tool
	err := a.withSession(ctx, name, func(session *probe.Session) (err error) {
		tools, listing.Findings, err = session.Tools(ctx)
		return err
	})
	if err != nil {
		return err
	}
	for _, tool := range tools {
		described := toolJSON{
			Tool:       tool,
			Parameters: tool.Parameters(),
			Unasked:    tool.Unasked(),
			Tokens:     tool.Tokens(),
			Notes:      tool.Notes(),
		}
		listing.Tools = append(listing.Tools, described)
		if len(tool.Hosts) > 0 {
			listing.Tokens += described.Tokens
		}
	}
	if a.json {
		return a.Out.JSON(listing)
	}
	for _, tool := range listing.Tools {
		a.printTool(tool)
	}
	a.Out.Line("%s, adding about %s tokens to every request.", diag.Count(len(tools), "tool"), commas(listing.Tokens))
	a.Err.Findings(listing.Findings)
	return nil
}

func (a *app) printTool(tool toolJSON) {
	facts := []string{"the model sees " + tool.ModelName}
	switch {
	case len(tool.Hosts) == 0:
		facts[0] = "no host offers it to the model"
	case len(tool.Hosts) < len(host.All):
		facts = append(facts, "only in "+tool.Hosts.String())
	}
	if tool.ReadOnly {
		facts = append(facts, "read-only")
	}
	facts = append(facts, fmt.Sprintf("about %d tokens", tool.Tokens))
	a.Out.Line("%s  %s", diag.Bold.Of(tool.Name), diag.Dim.Of(strings.Join(facts, " · ")))
	a.Out.Block("  ", diag.Dim.Of(describeApproval(tool)))
	a.Out.Prose("  ", diag.Plain.Of(strings.TrimSpace(tool.Description)))
	rows := make([][]diag.Styled, len(tool.Parameters))
	for i, parameter := range tool.Parameters {
		kind := parameter.Type()
		if len(parameter.Choices) > 0 {
			kind = strings.Join(parameter.Choices, "|")
		}
		if parameter.Required {
			kind += ", required"
		}
		rows[i] = []diag.Styled{diag.Cyan.Of("    " + parameter.Name), diag.Dim.Of(kind),
			diag.Plain.Of(strings.Join(strings.Fields(parameter.Description), " "))}
	}
	a.Out.Table(nil, rows)
	for _, note := range tool.Notes {
		a.Out.Line("  %s %s", diag.SeverityNote.Style().Of("note:"), note)
	}
	a.Out.Line("")
}

// describeApproval gives "runs unasked in cli and legacy; asks first in extension".
func describeApproval(tool toolJSON) string {
	var parts []string
	if tool.Approved {
		parts = append(parts, "approved")
	}
	if len(tool.Unasked) > 0 {
		parts = append(parts, "runs unasked in "+tool.Unasked.String())
	}
	if asking := tool.Hosts.Without(tool.Unasked); len(asking) > 0 {
		parts = append(parts, "asks first in "+asking.String())
	}
	return strings.Join(parts, "; ")
}
