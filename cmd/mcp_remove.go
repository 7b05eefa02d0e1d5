package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// removeJSON carries the fields of `cline mcp uninstall --json` too.
type removeJSON struct {
	Name   string   `json:"name"` // the first of Names
	Names  []string `json:"names"`
	Status string   `json:"status"`
	outcome
}

func removeCommand(a *app) *cobra.Command {
	var inProject bool
	c := a.usesSettings(a.writes(&cobra.Command{
		Use: "remove NAME...", Aliases: []string{"rm", "uninstall"},
		Short: "Remove servers, also ones that Cline cannot read",
		Example: `  clinectl mcp remove memory
  clinectl mcp remove docs --project`,
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			done, err := a.removeServers(c.Context(), names, inProject)
			if err != nil {
				return err
			}
			if a.json {
				return a.Out.JSON(removeJSON{Name: names[0], Names: names, Status: "uninstalled", outcome: done})
			}
			a.printOutcome(done, "Removed "+strings.Join(names, ", ")+".")
			return nil
		},
	}))
	projectFlag(c, &inProject)
	return c
}

func (a *app) removeServers(ctx context.Context, names []string, inProject bool) (outcome, error) {
	if inProject {
		done, err := a.editProject(ctx, syncOptions{only: names, mustExist: true}, func(_ *project.Project, data []byte) ([]byte, error) {
			return config.Remove(data, names...)
		})
		return done.outcome, err
	}
	files, err := a.filesHolding(names...)
	if err != nil {
		return outcome{}, err
	}
	records, err := project.ReadRecords(a.env)
	if err != nil {
		return outcome{}, err
	}
	done, _, err := a.applyLive(ctx, files, append(files.Remove(names...), records.Disown(files, names...)...)...)
	done.Findings = append(done.Findings, records.Returning(files, names...)...)
	return done, err
}

// filesHolding reads the live files, and refuses a name that none of them has.
func (a *app) filesHolding(names ...string) (live.Files, error) {
	files, err := a.liveFiles()
	if err != nil {
		return nil, err
	}
	return files, files.CheckKnown(names...)
}
