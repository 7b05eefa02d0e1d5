package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/usage"
)

func contextCommand(a *app) *cobra.Command {
	c := a.usesSettings(&cobra.Command{
		Use:   "context",
		Short: "Show what the model gets in this project, and what it costs",
		Long: `Show all that the Cline CLI sends with every request here: its own prompt and
tools, and the rules, servers, skills and subagents. Each has an estimate of its
tokens, and the commands that would save most follow.
It starts only the servers whose tools it has not seen.`,
		Example: "  clinectl context\n  clinectl context --json",
		Args:    wantArgs(0),
	})
	refresh := c.Flags().Bool("refresh", false, "start every server, in place of using the remembered tools")
	c.RunE = func(c *cobra.Command, _ []string) error {
		measured, err := usage.Measure(c.Context(), a.manager(), *refresh)
		if err != nil {
			return err
		}
		if a.json {
			return a.Out.JSON(measured)
		}
		a.Err.Findings(measured.Findings)
		a.printContext(measured)
		return nil
	}
	return c
}

// contextRow is one line of the ranking.
type contextRow struct {
	name     string
	tokens   int
	what     string
	lastUsed string
}

func (a *app) contextRows(measured usage.Context) []contextRow {
	rows := []contextRow{{name: "Cline itself", tokens: measured.Own, what: "built in"}}
	for _, server := range measured.Servers {
		row := contextRow{server.Name, server.Tokens, server.DescribeTools(), "no use on record"}
		if !server.Known {
			row.what = "did not start"
		}
		if !server.LastUsed.IsZero() {
			row.lastUsed = humanize.Time(server.LastUsed)
		}
		rows = append(rows, row)
	}
	for _, rule := range measured.Rules {
		rows = append(rows, contextRow{name: a.env.Short(rule.Path), tokens: rule.Tokens, what: "rule"})
	}
	if count := len(measured.Skills); count > 0 {
		rows = append(rows, contextRow{"skill names", usage.Total(measured.Skills), diag.Count(count, "skill"), ""})
	}
	if count := len(measured.Subagents); count > 0 {
		rows = append(rows, contextRow{"subagents", usage.Total(measured.Subagents), diag.Count(count, "tool"), ""})
	}
	for _, index := range measured.Indexes {
		rows = append(rows, contextRow{name: a.env.Short(index.Name), tokens: index.Tokens, what: "skill index"})
	}
	slices.SortStableFunc(rows, func(a, b contextRow) int { return b.tokens - a.tokens })
	return rows
}

func (a *app) printContext(measured usage.Context) {
	rows := a.contextRows(measured)
	barWidth := a.barWidth(rows)
	most := rows[0].tokens
	var table [][]diag.Styled
	for _, row := range rows {
		bar := strings.Repeat("█", (row.tokens*barWidth+most-1)/most)
		table = append(table, []diag.Styled{
			diag.Bold.Of(row.name),
			diag.Plain.Of(fmt.Sprintf("%6s", commas(row.tokens))),
			diag.Cyan.Of(bar),
			diag.Plain.Of(row.what),
			diag.Dim.Of(row.lastUsed),
		})
	}
	a.Out.Table([]string{"", "tokens", "", "", "last used"}, table)
	a.Out.Line("\nAn estimated %s tokens in every request, %s of them beyond Cline's own.",
		diag.Bold.Of(commas(measured.Request)), commas(measured.Tokens))
	for _, unknown := range measured.NotCounted {
		a.Out.Line("Not counted: %s.", unknown)
	}
	for _, advice := range measured.Advice {
		a.Out.Line("\nSave about %s: %s\n  %s", commas(advice.Saves), advice.Effect, diag.Cyan.Of(advice.Command))
	}
}

// barWidth gives the bars what the other columns leave of a line.
func (a *app) barWidth(rows []contextRow) int {
	const narrowest = 4
	const widest = 24
	const otherColumns = 42
	longest := 0
	for _, row := range rows {
		longest = max(longest, len(row.name))
	}
	left := cmp.Or(a.Out.Width, 80) - longest - otherColumns
	return min(max(left, narrowest), widest)
}

func commas(number int) string { return humanize.Comma(int64(number)) }
