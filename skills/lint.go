package skills

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// LintOptions says for whom a skill is judged, and what lies beside it.
type LintOptions struct {
	Hosts host.Set // the hosts whose findings count; nil for all
	// Exists reports whether a slash-separated path, relative to the skill's folder, leads to anything. Nil asks the disk.
	Exists func(relative string) bool
	// Installed has the versions that the verdict follows. Without any, it follows those that clinectl was checked against.
	Installed host.Versions
	// Shown is the path by which the person knows the file, for hints. It may be empty.
	Shown string
	// InSkill says that a folder above the skill holds another.
	InSkill bool
}

// linter collects the findings on one file.
type linter struct {
	*Skill
	LintOptions
	path     string
	data     []byte
	findings []diag.Finding
}

// Lint judges the skill at path, whose bytes are data. The path matters: it gives the folder's name, and shows
// whether hosts look there. The verdict always covers every host.
func Lint(path string, data []byte, options LintOptions) (diag.File, []diag.Finding) {
	l := &linter{Skill: Parse(filepath.Base(filepath.Dir(path)), data), LintOptions: options, path: path, data: data}
	if l.Hosts == nil {
		l.Hosts = host.All
	}
	l.Loads = l.loadsOn(l.Installed)
	place := l.checkPlace()
	loads := diag.NewVerdicts(host.All.Names(), l.Loads.Intersect(place.hosts).Names())
	switch {
	case place.supporting:
		l.checkSafety()
	case l.checkLimits(loads) && l.checkIsText():
		l.checkFrontmatter(place.named)
		l.checkBody()
		l.checkSafety()
	}
	return diag.File{Path: path, Kind: diag.KindSkill, Loads: loads}, l.sorted()
}

// IsSupportingText reports whether a file beside or below a SKILL.md is one for LintSupporting.
func IsSupportingText(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".md") && name != host.SkillFileName
}

// LintSupporting checks another of a skill's files for what is unsafe wherever the model reads it. Hosts is as in LintOptions.
func LintSupporting(path string, data []byte, hosts host.Set) []diag.Finding {
	l := &linter{Skill: &Skill{text: string(data)}, LintOptions: LintOptions{Hosts: hosts}, path: path, data: data}
	if l.Hosts == nil {
		l.Hosts = host.All
	}
	l.checkSafety()
	return l.sorted()
}

func (l *linter) sorted() []diag.Finding {
	slices.SortStableFunc(l.findings, func(a, b diag.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return l.findings
}

// noPlace is the offset of a finding about the whole file.
const noPlace = -1

// report adds a finding, unless none of its hosts count.
func (l *linter) report(rule diag.Rule, hosts host.Set, offset int, message, hint string, fix ...diag.Edit) {
	hosts = hosts.Intersect(l.Hosts)
	if len(hosts) == 0 {
		return
	}
	finding := rule.Finding(hosts.Names(), message, hint).WithFix(fix...)
	finding.Path = l.path
	finding.OverLimit = rule.ID == ruleLimit.ID
	if offset != noPlace {
		finding.Line, finding.Column = l.position(offset)
		finding.Source = l.sourceLine(offset)
	}
	l.findings = append(l.findings, finding)
}

// drop reports a cause for which hosts drop the skill.
func (l *linter) drop(rule diag.Rule, hosts host.Set, offset int, cause, hint string, fix ...diag.Edit) {
	l.report(rule, hosts, offset, cause+", so "+l.subject(hosts, "drop")+" the skill", hint, fix...)
}

// subject gives "legacy drops" or "cli and extension drop", for those of hosts that count.
func (l *linter) subject(hosts host.Set, verb string) string {
	hosts = hosts.Intersect(l.Hosts)
	switch len(hosts) {
	case 1:
		return hosts.String() + " " + verb + "s"
	case len(host.All):
		return "Cline " + verb + "s"
	}
	return hosts.String() + " " + verb
}

// position counts afresh each time: a file has few findings, and counting is far quicker than indexing its lines.
func (s *Skill) position(offset int) (line, column int) {
	start := min(max(lineStart(s.text, offset), bomLength(s.text)), offset)
	return strings.Count(s.text[:start], "\n") + 1, utf8.RuneCountInString(s.text[start:offset]) + 1
}

// sourceLine returns a copy, so that a finding does not keep the whole file in memory.
func (l *linter) sourceLine(offset int) string {
	const maxBefore, maxAfter = 8 << 10, 1 << 10
	start := max(lineStart(l.text, offset), bomLength(l.text))
	if offset-start > maxBefore {
		return ""
	}
	return strings.Clone(redact.Text(l.text[start:min(lineEnd(l.text, start), offset+maxAfter)]))
}

func (l *linter) exists(relative string) bool {
	if l.Exists != nil {
		return l.Exists(relative)
	}
	return platform.Exists(filepath.Join(filepath.Dir(l.path), filepath.FromSlash(relative)))
}

// checkLimits reports whether the frontmatter could be read. If not, a verdict stands only where a host is known to refuse it.
func (l *linter) checkLimits(loads diag.Verdicts) bool {
	i := slices.IndexFunc(l.faults, func(f fault) bool { return f.limit })
	if i < 0 {
		return true
	}
	for _, h := range l.faults[i].hosts {
		stopsHost := func(f fault) bool { return !f.limit && f.hosts.Has(h) }
		if l.block.seenBy(h) && !slices.ContainsFunc(l.faults, stopsHost) {
			loads[string(h)] = diag.Unknown
		}
	}
	l.report(ruleLimit, host.All, l.faults[i].offset, l.faults[i].cause+", so the skill was not checked", l.faults[i].hint)
	return false
}
