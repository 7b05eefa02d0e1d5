package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// switchCommand returns mcp disable, or mcp enable.
func switchCommand(a *app, disable bool) *cobra.Command {
	name, short, summary := "enable", "Let Cline start servers again", "Enabled "
	if disable {
		name, short, summary = "disable", "Stop Cline from starting servers, and keep their settings", "Disabled "
	}
	var inProject bool
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:               name + " NAME...",
		Short:             short,
		Example:           "  clinectl mcp " + name + " memory\n  clinectl mcp " + name + " docs --project",
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			done, err := a.switchServers(c.Context(), names, disable, inProject)
			if err != nil {
				return err
			}
			return a.report(done, summary+strings.Join(names, ", ")+".")
		},
	}))
	projectFlag(c, &inProject)
	return c
}

func (a *app) switchServers(ctx context.Context, names []string, disable, inProject bool) (outcome, error) {
	edit := func(data []byte) (_ []byte, err error) {
		for _, name := range names {
			if data, err = config.Switch(data, name, disable); err != nil {
				return nil, err
			}
		}
		return data, nil
	}
	if inProject {
		opts := syncOptions{only: names, mustExist: true, noVerify: true, disabling: disable}
		done, err := a.editProject(ctx, opts, func(_ *project.Project, data []byte) ([]byte, error) { return edit(data) })
		return done.outcome, err
	}
	files, err := a.filesHolding(names...)
	if err != nil {
		return outcome{}, err
	}
	done, _, err := a.applyLive(ctx, files, files.Edit(func(_ live.File, data []byte) ([]byte, error) { return edit(data) })...)
	return done, err
}
