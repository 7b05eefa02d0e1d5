package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
)

func serverCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		addCommand(a), listCommand(a), showCommand(a), setCommand(a), removeCommand(a),
		switchCommand(a, false), switchCommand(a, true), approveCommand(a),
	}
}

// projectFlag gives a command --project.
func projectFlag(c *cobra.Command, inProject *bool) {
	c.Flags().BoolVar(inProject, "project", false, "edit the project's .cline/mcp.json, then sync that change")
}

// noVerifyFlag gives a command --no-verify.
func noVerifyFlag(c *cobra.Command, noVerify *bool) {
	c.Flags().BoolVar(noVerify, "no-verify", false, "start and dial nothing")
}

func missingSettings(path string) error {
	return diag.Fail("%s does not exist", path).WithHint("see the files that Cline reads with: clinectl paths")
}

// applyLive is apply for changes to the live files. Its findings say what keeps a host from seeing the result.
func (a *app) applyLive(ctx context.Context, files live.Files, changes ...store.Change) (outcome, live.Files, error) {
	done, err := a.apply(ctx, changes...)
	if err != nil {
		return done, nil, err
	}
	after := files.After(done.Changes)
	done.Findings = append(done.Findings, after.Blocked(a.env.Lookup)...)
	if len(done.Changes) > 0 && a.file == "" && a.target == "" {
		done.Findings = append(done.Findings, live.Unseen(a.env)...)
	}
	return done, after, nil
}
