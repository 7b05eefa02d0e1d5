package cmd

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/usage"
)

func logsCommand(a *app) *cobra.Command {
	var opts usage.LogOptions
	c := a.reveals(&cobra.Command{
		Use:   "logs [NAME]",
		Short: "Show the calls that Cline made to servers, and why they failed",
		Long: `Show the newest tool calls in Cline's own records, of every project, and the
recent stderr of a wrapped server. It needs no set-up.`,
		Example: `  clinectl mcp logs --failed --since 2d
  clinectl mcp logs github --arguments`,
		Args:              wantArgs(1),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			opts.Name = strings.Join(args, "")
			opts.Reveal = a.reveal
			if opts.Limit < 1 {
				return diag.Usage("--limit is a number of calls, such as 50")
			}
			selected, _ := live.Select(a.env, "", "")         // only a target can be unknown
			files, _, _ := live.LoadReadable(a.env, selected) // the records are of most use when the settings are broken
			log, err := usage.ReadLog(c.Context(), a.env, files, opts)
			if err != nil {
				return err
			}
			if a.json {
				return a.Out.JSON(log)
			}
			a.printLog(log)
			return nil
		},
	})
	c.Flags().BoolVar(&opts.Failed, "failed", false, "show only the calls that failed")
	c.Flags().BoolVar(&opts.Arguments, "arguments", false, "show each call's arguments")
	c.Flags().IntVarP(&opts.Limit, "limit", "n", 100, "show the newest `N` calls")
	c.Flags().Func("since", "show only the last `DURATION`, such as 90m, 12h or 2d", func(text string) (err error) {
		days, rest, hasDays := strings.Cut(strings.ToLower(text), "d")
		if !hasDays {
			rest = days
			days = "0"
		}
		whole, errDays := time.ParseDuration(days + "h")
		opts.Since, err = time.ParseDuration(cmp.Or(rest, "0"))
		if err != nil || errDays != nil || opts.Since+24*whole <= 0 {
			return errors.New("it is a duration such as 90m, 12h or 2d")
		}
		opts.Since += 24 * whole
		return nil
	})
	return c
}

func (a *app) printLog(log usage.Log) {
	if log.More {
		a.Out.Line("%s", diag.Dim.Of("There are older calls; --limit shows more."))
	}
	for _, call := range log.Calls {
		mark := diag.Green.Of("✓")
		took := time.Duration(call.DurationMS) * time.Millisecond
		if call.Failed {
			mark = diag.Red.Of("✗")
		}
		a.Out.Line("%s %s %s %s  %v  %s", diag.Dim.Of(logStamp(call.Time)), mark, diag.Bold.Of(call.Server), call.Tool, took,
			diag.Dim.Of(call.Project))
		a.Out.Block("    ", diag.Dim.Of(string(call.Arguments)))
		a.Out.Prose("    ", diag.Plain.Of(call.Error))
	}
	if len(log.Calls) == 0 {
		a.Out.Line("Cline's records hold no such call.")
	}
	for _, stderr := range log.Stderr {
		a.Out.Line("\n%s", diag.Bold.Of("Recent stderr of "+stderr.Server))
		for _, line := range stderr.Lines {
			a.Out.Line("%s %s", diag.Dim.Of(logStamp(line.Time)), line.Text)
		}
	}
}

func logStamp(at time.Time) string {
	at = at.Local()
	if at.Year() != time.Now().Year() {
		return at.Format("Jan _2 2006 15:04:05")
	}
	return at.Format(time.Stamp)
}
