package cmd

import (
	"fmt"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
)

func (a *app) printVerdicts(results []probe.Result) {
	if len(results) == 0 {
		next := "Add one with: clinectl mcp add"
		if len(a.manager().Unsynced()) > 0 {
			next = "Give Cline the project's servers with: clinectl sync"
		}
		a.Out.Line("No servers are saved. %s", next)
		return
	}
	failed := 0
	for i, result := range results {
		if i > 0 && len(results[i-1].Findings) > 0 {
			a.Out.Line("")
		}
		mark := diag.Green.Of("✓")
		switch {
		case !result.OK:
			mark = diag.Red.Of("✗")
			failed++
		case len(result.Where(diag.Yes)) == 0:
			mark = diag.Dim.Of("?")
		}
		a.Out.Line("%s %s: %s", mark, diag.Bold.Of(result.Name), whereItWorks(result))
		if len(result.Names) > 0 {
			const shown = 3
			names := strings.Join(result.Names[:min(len(result.Names), shown)], ", ")
			if len(result.Names) > shown {
				names += ", …"
			}
			a.Out.Line("  %s %s", diag.Count(len(result.Names), "tool")+":", diag.Dim.Of(names))
		}
		a.Out.Findings(result.Findings)
	}
	if len(results) > 1 {
		a.Out.Line("\n%s checked, %d with errors.", diag.Count(len(results), "server"), failed)
	}
}

// whereItWorks gives "works in cli; fails in extension and legacy".
func whereItWorks(result probe.Result) string {
	var parts []string
	if hosts := result.Where(diag.Yes); len(hosts) > 0 {
		parts = append(parts, fmt.Sprintf("works in %s (ready in %d ms)", hosts, result.StartMS))
	}
	if hosts := result.Where(diag.No); len(hosts) > 0 {
		parts = append(parts, "fails in "+hosts.String())
	}
	if hosts := result.Where(diag.Unknown); len(hosts) > 0 {
		parts = append(parts, "no verdict for "+hosts.String())
	}
	return strings.Join(parts, "; ")
}
