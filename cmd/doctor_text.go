package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/doctor"
	"clinectl/internal/mcp/probe"
)

// printText prints what is here, then what is wrong with it.
func (r *doctorRun) printText(out diag.Printer, result doctorJSON) {
	out.Width = 0 // a cut path is of no use
	if len(result.Repairs) > 0 && !result.DryRun {
		out.Line("%s Made %s.", diag.Green.Of("✓"), diag.Count(len(result.Repairs), "repair"))
		if len(result.Changes) > 0 {
			out.Line("  %s", diag.Dim.Of("take the changes back with: clinectl undo"))
		}
		out.Line("")
	}
	var rows [][]diag.Styled
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"Cline", r.describeInstalled(result.Installed)},
		{"Settings", r.describeSettings(result.Report)},
		{"Servers", r.describeVerified(result.Report)},
		{"Logged in", result.LoggedIn},
		{"Skills", describeFiles(result.Files, diag.KindSkill)},
		{"Rules", describeFiles(result.Files, diag.KindRule, diag.KindWorkflow, diag.KindSubagent)},
		{"Hooks", describeFiles(result.Files, diag.KindHook)},
		{"Plugins", describeFiles(result.Files, diag.KindPlugin)},
		{"Not checked", result.Skipped},
	} {
		for _, line := range section.lines {
			rows = append(rows, []diag.Styled{diag.Bold.Of(section.title), diag.Plain.Of(line)})
			section.title = ""
		}
	}
	out.Table(nil, rows)
	out.Line("")
	for _, finding := range result.Findings {
		out.Findings([]diag.Finding{finding})
		out.Line("")
	}
	r.printConclusion(out, result)
}

func (r *doctorRun) describeInstalled(installed []detect.Installation) []string {
	if len(installed) == 0 {
		return []string{"not found: no cline on PATH, and no extension in an editor"}
	}
	lines := make([]string, len(installed))
	for i, found := range installed {
		version := cmp.Or(found.Version, "of unknown version")
		if found.Hosts.Overlaps(host.RunsInShell) {
			lines[i] = fmt.Sprintf("cli %s at %s", version, r.env.Short(found.Path))
		} else {
			lines[i] = fmt.Sprintf("%s in %s, running as %s", version, found.Name, strings.Join(found.Hosts.Names(), " or "))
		}
	}
	return lines
}

func (r *doctorRun) describeSettings(report doctor.Report) []string {
	lines := make([]string, len(report.Settings))
	for i, file := range report.Settings {
		state := "unreadable"
		switch {
		case file.Servers == nil:
		case file.Exists:
			state = diag.Count(*file.Servers, "server")
		default:
			state = "not created yet"
		}
		lines[i] = fmt.Sprintf("%s: %s; read by %s", r.env.Short(file.Path), state, file.Hosts)
		if at := slices.IndexFunc(report.Files, func(f diag.File) bool { return f.Path == file.Path }); at >= 0 {
			refusing := file.Hosts.Intersect(host.Where(func(h host.Host) bool { return report.Files[at].Loads[string(h)] == diag.No }))
			if len(refusing) > 0 {
				lines[i] += "; refused by " + refusing.String()
			}
		}
		if file.Override != "" {
			lines[i] += "; moved by " + file.Override
		}
	}
	return lines
}

func (r *doctorRun) describeVerified(report doctor.Report) []string {
	if !slices.ContainsFunc(report.Settings, func(file doctor.Settings) bool { return file.Servers != nil && *file.Servers > 0 }) {
		return nil
	}
	if !r.verify {
		return []string{"not started; --verify starts them"}
	}
	count := func(match func(probe.Result) bool) int {
		return len(report.Servers) - len(slices.DeleteFunc(slices.Clone(report.Servers), match))
	}
	working := count(func(result probe.Result) bool { return result.OK && len(result.Where(diag.Yes)) > 0 })
	failing := count(func(result probe.Result) bool { return !result.OK })
	line := fmt.Sprintf("%d working, %d failing", working, failing)
	if rest := len(report.Servers) - working - failing; rest > 0 {
		line += fmt.Sprintf(", %d disabled or waiting for a login", rest)
	}
	return []string{line}
}

// describeFiles gives a line for each of these kinds of which there are files.
func describeFiles(files []diag.File, kinds ...diag.Kind) []string {
	var lines []string
	for _, kind := range kinds {
		ofKind := slices.DeleteFunc(slices.Clone(files), func(file diag.File) bool { return file.Kind != kind })
		noun := string(kind)
		if kind == diag.KindPlugin {
			noun = "Agent Plugin file"
		}
		if len(ofKind) > 0 {
			lines = append(lines, diag.Count(len(ofKind), noun)+"; "+describeLoads(ofKind, host.All))
		}
	}
	return lines
}

func (r *doctorRun) printConclusion(out diag.Printer, result doctorJSON) {
	summary := diag.Tally(result.Findings)
	if !diag.Fails(result.Findings, true) {
		summary = strings.TrimSuffix("No problems found; "+summary, "; ")
	}
	out.Line("%s %s.", r.mark(result.Findings), summary)
	fixable := len(slices.DeleteFunc(slices.Clone(result.Findings), func(f diag.Finding) bool { return !f.Fixable }))
	switch {
	case result.DryRun:
		out.Line("  %s", diag.Dim.Of("Dry run: nothing was changed."))
	case fixable > 0 && !r.fix:
		out.Line("  --fix offers to repair %s.", diag.Count(fixable, "finding"))
	}
}
