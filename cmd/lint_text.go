package cmd

import (
	"cmp"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
)

// printText prints what was repaired, each file's findings with its verdicts, and the totals.
func (r *lintRun) printText(out diag.Printer, result lint.Outcome) {
	hosts := r.job.Config.CountedHosts()
	r.printChanges(out, result)
	loads := make(map[string]diag.Verdicts, len(result.Files))
	for _, file := range result.Files {
		loads[file.Path] = file.Loads
	}
	for start, end := 0, 0; start < len(result.Findings); start = end {
		path := result.Findings[start].Path
		for end < len(result.Findings) && result.Findings[end].Path == path {
			end++
		}
		out.Findings(result.Findings[start:end])
		if verdicts, ok := loads[path]; ok {
			out.Line("  %s %s", diag.Dim.Of("loads in:"), describeVerdicts(verdicts, hosts))
		}
		out.Line("")
	}
	if len(result.Files) == 0 && len(result.Findings) == 0 {
		out.Line("Nothing to check here. Name a folder to search, as in: clinectl lint .")
		return
	}
	r.printTotals(out, result, hosts)
	if result.Hidden > 0 {
		out.Line("  The baseline hides %s; --no-baseline shows all.", diag.Count(result.Hidden, "finding"))
	}
	r.printNextStep(out, result.Findings)
}

func (r *lintRun) printChanges(out diag.Printer, result lint.Outcome) {
	for _, change := range result.Changes {
		switch {
		case result.DryRun:
			out.Diff(change.Diff)
		case r.job.WriteBaseline:
			out.Line("%s Wrote %s; commit it.", diag.Green.Of("✓"), out.Path(change.Path))
		default:
			out.Line("%s Fixed %s", diag.Green.Of("✓"), out.Path(change.Path))
		}
	}
	switch {
	case len(result.Changes) == 0:
	case result.DryRun && r.job.WriteBaseline:
		out.Line("\n%s", diag.Dim.Of("Dry run: nothing was changed. With this baseline:"))
	case result.DryRun:
		out.Line("\n%s", diag.Dim.Of("Dry run: nothing was changed. After these fixes:"))
	default:
		out.Line("  %s\n", diag.Dim.Of("take it back with: clinectl undo"))
	}
}

func describeVerdicts(verdicts diag.Verdicts, hosts host.Set) string {
	words := make([]string, len(hosts))
	for i, h := range hosts {
		words[i] = string(h) + [...]string{diag.Unknown: " unknown", diag.No: " no", diag.Yes: " yes"}[verdicts[string(h)]]
	}
	return strings.Join(words, ", ")
}

func (r *lintRun) printTotals(out diag.Printer, result lint.Outcome, hosts host.Set) {
	none := "no findings"
	if result.Hidden > 0 {
		none = "no new findings"
	}
	out.Line("%s %s checked, %s; %s.", r.mark(result.Findings), diag.Count(len(result.Files), "file"),
		cmp.Or(diag.Tally(result.Findings), none), describeLoads(result.Files, hosts))
}

// printNextStep says how to get the fixes that were not applied.
func (r *lintRun) printNextStep(out diag.Printer, findings []diag.Finding) {
	counts := map[lint.Obstacle]int{}
	for _, finding := range findings {
		counts[r.job.Obstacle(finding)]++
	}
	plain := counts[lint.NoObstacle]
	widening := counts[lint.WidensApproval]
	pinned := counts[lint.InPinnedSkill]
	if plain > 0 && !r.job.Fix {
		out.Line("  --fix repairs %s.", diag.Count(plain, "finding"))
	}
	if widening > 0 {
		out.Line("  --fix --yes repairs %s, after which more tools run without asking.", diag.Count(widening, "finding"))
	}
	if pinned > 0 {
		out.Line("  --fix leaves %s in pinned skills alone, unless you run it on their folders.", diag.Count(pinned, "finding"))
	}
}
