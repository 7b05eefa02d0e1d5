package addons

import (
	"bytes"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// File is a file to judge, and the findings on it so far.
type File struct {
	Place    Place
	Path     string // absolute
	Data     []byte
	IsLink   bool
	Findings []diag.Finding
}

// Report adds a finding about the whole file, unless it concerns no host.
func (f *File) Report(rule diag.Rule, hosts host.Set, message, hint string, fix ...diag.Edit) {
	if len(hosts) == 0 {
		return
	}
	finding := rule.Finding(hosts.Names(), message, hint).WithFix(fix...)
	finding.Path = f.Path
	f.Findings = append(f.Findings, finding)
}

// ReportAt is Report for the place at a byte offset.
func (f *File) ReportAt(
	offset int, rule diag.Rule, hosts host.Set, message, hint string, fix ...diag.Edit,
) {
	if len(hosts) == 0 {
		return
	}
	f.Report(rule, hosts, message, hint, fix...)
	finding := &f.Findings[len(f.Findings)-1]
	start := bytes.LastIndexByte(f.Data[:offset], '\n') + 1
	finding.Line, finding.Column = diag.NewLines(f.Data[:offset]).Position(offset)

	const longestSource = 8 << 10
	line, _, _ := bytes.Cut(f.Data[start:], []byte("\n"))
	if len(line) <= longestSource {
		finding.Source = redact.Text(strings.TrimSuffix(string(line), "\r"))
	}
}

// AsNote returns a rule for a case that is probably meant.
func AsNote(rule diag.Rule) diag.Rule {
	rule.Severity = diag.SeverityNote
	return rule
}

// AsWarning returns a rule for a case that may be meant.
func AsWarning(rule diag.Rule) diag.Rule {
	rule.Severity = diag.SeverityWarning
	return rule
}

// Who names hosts in a sentence, as in "the CLI and the legacy extension".
func Who(hosts host.Set) string {
	switch {
	case len(hosts) == len(host.All):
		return "Cline"
	case len(hosts.Intersect(host.Editors)) == len(host.Editors):
		return "the editor extensions"
	}
	words := map[host.Host]string{
		host.CLI:       "the CLI",
		host.Extension: "the extension",
		host.Legacy:    "the legacy extension",
	}
	var names []string
	for _, h := range hosts {
		names = append(names, words[h])
	}
	return strings.Join(names, " and ")
}

// Verdicts says yes for these hosts and no for the others.
func Verdicts(loading host.Set) diag.Verdicts {
	return diag.NewVerdicts(host.All.Names(), loading.Names())
}

// CheckAtRoot reports whether the file counts at the top of its project, and notes it if not.
func (p *Places) CheckAtRoot(f *File, hosts host.Set) bool {
	if p.IsAtRoot(f.Place.Folder) {
		return true
	}
	message := "this is not the root of a project, so the " + string(f.Place.Kind) +
		" is missing when a task starts at the root"
	hint := "move it to the root, unless people open this folder on its own"
	if f.Place.Root == p.Env.Home() {
		message = "this is a project's kind of folder, so from the home folder it reaches no project"
		hint = "see the folders that hold for every project with: clinectl rules " + ruleNotAtRoot.ID
	}
	f.Report(ruleNotAtRoot, hosts, message, hint)
	return false
}
