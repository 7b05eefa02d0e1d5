package cmd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/usage"
)

func contextCommand(a *app) *cobra.Command {
	c := a.usesSettings(&cobra.Command{
		Use:   "context",
		Short: "Show what the model gets in this project, and what it costs",
		Long: `Show the servers and skills that Cline sends with every request here, with an
estimate of their tokens, and the commands that would save most.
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

func (a *app) printContext(measured usage.Context) {
	barWidth := a.barWidth(measured)
	var rows [][]diag.Styled
	most := 1
	row := func(name string, tokens int, count, used string) {
		most = max(most, tokens)
		bar := diag.Cyan.Of(strings.Repeat("█", (tokens*barWidth+most-1)/most))
		rows = append(rows, []diag.Styled{
			diag.Bold.Of(name), diag.Plain.Of(fmt.Sprintf("%6s", commas(tokens))), bar, diag.Plain.Of(count), diag.Dim.Of(used),
		})
	}
	names := 0
	for _, skill := range measured.Skills {
		names += skill.Tokens
	}
	for _, index := range measured.Indexes {
		most = max(most, index.Tokens)
	}
	most = max(most, names)
	for _, server := range measured.Servers {
		count, used := server.DescribeTools(), "no use on record"
		if !server.Known {
			count = "did not start"
		}
		if !server.LastUsed.IsZero() {
			used = humanize.Time(server.LastUsed)
		}
		row(server.Name, server.Tokens, count, used)
	}
	if len(measured.Skills) > 0 {
		row("skill names", names, diag.Count(len(measured.Skills), "skill"), "")
	}
	for _, index := range measured.Indexes {
		row("skill index", index.Tokens, "", a.env.Short(index.Name))
	}
	if rows == nil {
		a.Out.Line("The model gets no server and no skill here. Add one with: clinectl mcp add")
		return
	}
	a.Out.Table([]string{"", "tokens", "", "", "last used"}, rows)
	a.Out.Line("\nAn estimated %s tokens in every request, beside Cline's own %s.", diag.Bold.Of(commas(measured.Tokens)),
		commas(host.OwnTokens))
	for _, advice := range measured.Advice {
		a.Out.Line("\nSave about %s: %s\n  %s", commas(advice.Saves), advice.Effect, diag.Cyan.Of(advice.Command))
	}
}

// barWidth gives the bars what the names and the other columns leave of a line.
func (a *app) barWidth(measured usage.Context) int {
	const narrowest, widest, otherColumns = 4, 24, 42
	longest := len("skill names")
	for _, server := range measured.Servers {
		longest = max(longest, len(server.Name))
	}
	return min(max(cmp.Or(a.Out.Width, 80)-longest-otherColumns, narrowest), widest)
}

func commas(number int) string { return humanize.Comma(int64(number)) }
