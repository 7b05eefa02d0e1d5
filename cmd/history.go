package cmd

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/store"
)

func historyCommands(a *app) []*cobra.Command {
	history := &cobra.Command{
		Use:   "history",
		Short: "List the changes that undo can take back",
		Example: `  clinectl history
  clinectl history clear`,
		Args: wantArgs(0),
		RunE: func(*cobra.Command, []string) error { return a.listHistory() },
	}
	history.AddCommand(a.writes(&cobra.Command{
		Use:     "clear",
		Short:   "Delete the history, with the old copies of your files in it",
		Example: "  clinectl history clear",
		Args:    wantArgs(0),
		RunE:    a.clearHistory,
	}))
	var noVerify bool
	undo := a.writes(&cobra.Command{
		Use:   "undo [ID]",
		Short: "Take the last change back",
		Long: `Take a whole command back: the last one, or the one with this ID in the history.

If nothing else has changed, the files get their exact bytes back. Otherwise
later edits are kept, and undo refuses only when one of them touched the same field or line.
A server that changes is started, and undo warns if it does not work.`,
		Example: `  clinectl undo
  clinectl undo --dry-run
  clinectl undo 12`,
		Args: wantArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.undo(c.Context(), args, noVerify) },
	})
	noVerifyFlag(undo, &noVerify)
	return []*cobra.Command{history, undo}
}

func (a *app) listHistory() error {
	records, err := a.store().History()
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(map[string][]store.Record{"history": records})
	case len(records) == 0:
		a.Out.Line("No changes are recorded.")
		return nil
	}
	rows := make([][]diag.Styled, len(records))
	for i, record := range records {
		rows[i] = []diag.Styled{
			diag.Bold.Of(strconv.Itoa(record.ID)), diag.Plain.Of(record.Time.Local().Format(time.DateTime)),
			diag.Plain.Of(diag.Count(len(record.Changes), "path")), diag.Plain.Of(record.Command),
		}
	}
	a.Out.Table([]string{"id", "time", "changed", "command"}, rows)
	return nil
}

func (a *app) clearHistory(c *cobra.Command, _ []string) error {
	count, done, err := a.command().ClearHistory(c.Context())
	if err == nil { // the values that were kept for undo go with it
		err = a.secrets().DeleteSpare(c.Context())
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(struct {
			outcome
			Cleared int `json:"cleared"`
		}{newOutcome(done, nil), count})
	case done.DryRun:
		a.Out.Line("Would delete %s.", diag.Count(count, "record"))
	default:
		a.Out.Line("Deleted %s.", diag.Count(count, "record"))
	}
	return nil
}

func (a *app) undo(ctx context.Context, args []string, noVerify bool) error {
	id := 0
	if len(args) > 0 {
		id, _ = strconv.Atoi(args[0])
		if id < 1 {
			return diag.Usage("%q is not the ID of a change", args[0]).WithHint("see them all with: clinectl history")
		}
	}
	undone, err := a.manager().Undo(ctx, id, noVerify)
	if err != nil {
		return err
	}
	done := outcomeOf(undone.Result)
	if a.json {
		return a.Out.JSON(struct {
			outcome
			Undone store.Record `json:"undone"`
		}{done, undone.Record})
	}
	a.printOutcome(done, "Undid: "+undone.Record.Command)
	return nil
}
