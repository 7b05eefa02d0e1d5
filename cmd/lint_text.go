package cmd

import (
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// printText prints what was repaired, each file's findings with its verdicts, and the totals.
func (r *lintRun) printText(out diag.Printer, result lintJSON, hosts host.Set) {
	if hosts == nil {
		hosts = host.All
	}
	r.printRepairs(out, result)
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
	r.printNextStep(out, result.Findings)
}

func (r *lintRun) printRepairs(out diag.Printer, result lintJSON) {
	for _, change := range result.Changes {
		if result.DryRun {
			out.Diff(change.Diff)
		} else {
			out.Line("%s Fixed %s", diag.Green.Of("✓"), out.Path(change.Path))
		}
	}
	switch {
	case len(result.Changes) == 0:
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

func (r *lintRun) printTotals(out diag.Printer, result lintJSON, hosts host.Set) {
	counts := map[diag.Severity]int{}
	for _, finding := range result.Findings {
		counts[finding.Severity]++
	}
	var found, loaded []string
	for _, severity := range []diag.Severity{diag.SeverityError, diag.SeverityWarning, diag.SeverityNote} {
		if counts[severity] > 0 {
			found = append(found, diag.Count(counts[severity], string(severity)))
		}
	}
	if found == nil {
		found = []string{"no findings"}
	}
	for _, h := range hosts {
		count := 0
		for _, file := range result.Files {
			if file.Loads[string(h)] == diag.Yes {
				count++
			}
		}
		loaded = append(loaded, fmt.Sprintf("%s loads %d", h, count))
	}
	mark := diag.Green.Of("✓")
	if diag.Fails(result.Findings, r.strict) {
		mark = diag.Red.Of("✗")
	} else if counts[diag.SeverityWarning] > 0 {
		mark = diag.Yellow.Of("!")
	}
	out.Line("%s %s checked, %s; %s.", mark, diag.Count(len(result.Files), "file"), strings.Join(found, ", "), strings.Join(loaded, ", "))
}

// printNextStep says how to get the fixes that were not applied.
func (r *lintRun) printNextStep(out diag.Printer, findings []diag.Finding) {
	var plain, widening, pinned int
	for _, finding := range findings {
		switch {
		case !finding.Fixable:
		case config.NeedsConsent(finding):
			widening++
		case r.leavesAlone(finding.Path):
			pinned++
		default:
			plain++
		}
	}
	if plain > 0 && !r.fix {
		out.Line("  --fix repairs %s.", diag.Count(plain, "finding"))
	}
	if widening > 0 {
		out.Line("  --fix --yes repairs %s, after which more tools run without asking.", diag.Count(widening, "finding"))
	}
	if pinned > 0 {
		out.Line("  --fix leaves %s in pinned skills alone, unless you run it on their folders.", diag.Count(pinned, "finding"))
	}
}
