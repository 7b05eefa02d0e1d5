package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/redact"
)

// These bound the time and memory that a huge broken file takes.
const (
	maxFindings    = 5000 // of one rule, or in all once every host refuses the file
	maxEntryValues = 2000 // a larger entry gets its verdict, but no advice and no repair
	maxSource      = 2000 // a longer line is a whole minified file, repeated in each finding
)

// LintOptions say what a file or a server is held to.
type LintOptions struct {
	Hosts   host.Set // those whose findings count; nil means all
	Project bool     // judge it as it would be after mcp sync
	Proxied bool     // it runs through the proxy, which resolves ${secret:NAME} and ${env:NAME}
	Lookup  Lookup   // this machine's variables; nil gives the same answer on every machine
}

// Lint returns each host's verdict on a settings file, and the findings in file order. The edits of
// one finding go together, and those of two may overlap: apply what fits, then lint again.
func Lint(path string, data []byte, opts LintOptions) (diag.File, []diag.Finding) {
	l := newLinter(opts)
	l.path = path
	if doc := l.parse(data); doc != nil {
		l.checkRoot(doc)
		for _, entry := range doc.Entries {
			if len(l.found) >= maxFindings && len(l.refusing) == len(host.All) {
				break
			}
			l.checkEntry(entry)
		}
	}
	l.checkStrayCredentials()
	file := diag.File{Path: path, Kind: diag.KindSettings, Loads: diag.NewVerdicts(host.All.Names(), host.All.Without(l.refusing).Names())}
	if opts.Project {
		file.Kind = diag.KindProject
	}
	return file, l.locate()
}

// linter collects the findings of one file.
type linter struct {
	LintOptions
	path   string
	source string // the file as UTF-8
	text   string // source with what strict JSON refuses blanked out, at the same offsets
	layout style
	// awaitsFix is a rule whose fix has to come first: text differs from the file in more than blanks, so no other edit would fit.
	awaitsFix string
	slashed   bool     // text has slashes where the file has single backslashes
	refusing  host.Set // the hosts that load no server, whether they count or not
	found     []placed
	perRule   map[string]int
	// credentials are the ranges of the values that have been reported as such.
	credentials []diag.Edit
}

type placed struct {
	diag.Finding
	offset int
}

// problem is a finding before it has its hosts narrowed and its place worked out.
type problem struct {
	rule          diag.Rule
	hosts         host.Set
	offset        int
	server        string
	message, hint string
	fix           []diag.Edit
	entryFix      diag.EntryFix
	overLimit     bool
}

func newLinter(opts LintOptions) *linter {
	if opts.Hosts == nil {
		opts.Hosts = host.All
	}
	return &linter{LintOptions: opts, perRule: map[string]int{}}
}

func (l *linter) report(p problem) {
	hosts := p.hosts.Intersect(l.Hosts)
	if len(hosts) == 0 || l.perRule[p.rule.ID] == maxFindings {
		return
	}
	l.perRule[p.rule.ID]++
	finding := p.rule.Finding(hosts.Names(), p.message, p.hint).WithFix(p.fix...)
	finding.Path = l.path
	finding.Server = p.server
	finding.EntryFix = p.entryFix
	finding.OverLimit = p.overLimit
	if l.awaitsFix != "" && p.rule.ID != l.awaitsFix {
		finding.Fix = nil // the next round has it
	}
	l.found = append(l.found, placed{finding, p.offset})
}

// refuse reports a problem for which its hosts load nothing.
func (l *linter) refuse(p problem) {
	if len(l.refusing) < len(host.All) {
		l.refusing = l.refusing.Union(p.hosts)
	}
	if l.perRule[p.rule.ID] == maxFindings {
		return
	}
	switch hosts := p.hosts.Intersect(l.Hosts); {
	case l.Project:
		p.message += ", so mcp sync refuses the file"
	case len(hosts) == len(l.Hosts):
		p.message += ", so Cline loads no server from this file"
	default:
		p.message += fmt.Sprintf(", so no server from this file loads in %s", hosts)
	}
	l.report(p)
}

// locate orders the findings and gives each its line, column and masked source line.
func (l *linter) locate() []diag.Finding {
	findings := make([]diag.Finding, len(l.found))
	if len(l.found) == 0 {
		return findings
	}
	slices.SortStableFunc(l.found, func(a, b placed) int { return cmp.Compare(a.offset, b.offset) })
	masked := strings.Split(redact.JSON(l.source[:l.shownEnd()]), "\n")
	// One pass, because counting each column from the start of an endless line would be quadratic.
	line := 1
	column := 1
	lineStart := 0
	done := 0
	for i, found := range l.found {
		passed := l.source[done:found.offset]
		if eol := strings.LastIndexByte(passed, '\n'); eol >= 0 {
			line += strings.Count(passed, "\n")
			column = 1
			lineStart = done + eol + 1
			passed = passed[eol+1:]
		}
		column += utf8.RuneCountInString(passed)
		done = found.offset
		found.Line = line
		found.Column = column
		// A mask before the column would move the mark.
		if line <= len(masked) && len(masked[line-1]) <= maxSource && strings.HasPrefix(masked[line-1], l.source[lineStart:done]) {
			found.Source = strings.TrimSuffix(masked[line-1], "\r")
		}
		findings[i] = found.Finding
	}
	return findings
}

// shownEnd returns the end of the last line that has a finding and is short enough to show. Masking the rest would be wasted.
func (l *linter) shownEnd() int {
	for _, found := range slices.Backward(l.found) {
		from := max(found.offset-maxSource, 0)
		to := min(found.offset+maxSource, len(l.source))
		eol := strings.IndexByte(l.source[found.offset:to], '\n')
		switch {
		case from > 0 && !strings.Contains(l.source[from:found.offset], "\n"):
		case eol >= 0:
			return found.offset + eol
		case to == len(l.source):
			return to
		}
	}
	return 0
}

// entryLinter checks one entry.
type entryLinter struct {
	*linter
	Entry
	fields []Member     // the entry's own
	holder gjson.Result // the object with the launch fields: the entry, or its "transport"
	launch []Member
	server Server
	args   []gjson.Result
	line   launcher.Line
}

func (l *linter) checkEntry(entry Entry) {
	if strings.Count(entry.Value.Raw, ",") > maxEntryValues {
		l.checkLargeEntry(entry)
		return
	}
	e := l.entry(entry)
	e.checkSchema(e.advise)
	e.checkMeaning()
	e.checkCredentials()
}

// checkLargeEntry makes only the checks whose time grows in step with the entry's size.
func (l *linter) checkLargeEntry(entry Entry) {
	e := entryLinter{linter: l, Entry: entry}
	e.checkSchema(func(Fault) (diag.Rule, string, []diag.Edit) {
		return ruleInvalidField, "correct the value by hand", nil
	})
	checked := "whether Cline loads it"
	if l.Project {
		l.entry(entry).checkCredentials()
		checked += " and whether it holds a credential"
	}
	message := fmt.Sprintf("it has more than %d values, so lint checked only %s", maxEntryValues, checked)
	e.warn(ruleCheckedInPart, host.All, entry.Key, message, "move the data into a file that the server reads")
}

func (l *linter) entry(entry Entry) entryLinter {
	e := entryLinter{linter: l, Entry: entry, fields: Members(entry.Value), holder: entry.Value, server: entry.Server()}
	e.launch = e.fields
	if isNested(e.fields) {
		e.holder = lastValue(e.fields, "transport")
		e.launch = Members(e.holder)
	}
	e.args, e.line = Items(lastValue(e.launch, "args")), e.server.Launch()
	return e
}

func (e entryLinter) nested() bool { return e.holder.Index != e.Value.Index }

func (e entryLinter) problem(rule diag.Rule, hosts host.Set, at gjson.Result, message, hint string, fix ...diag.Edit) problem {
	return problem{
		rule: rule, hosts: hosts, offset: at.Index, server: e.Name,
		message: fmt.Sprintf("server %.200q: %s", e.Name, message), hint: hint, fix: fix,
	}
}

func (e entryLinter) warn(rule diag.Rule, hosts host.Set, at gjson.Result, message, hint string, fix ...diag.Edit) {
	e.report(e.problem(rule, hosts, at, message, hint, fix...))
}

// command returns a clinectl mcp command line for this server.
func (e entryLinter) command(verb string) string {
	return diag.Shell("clinectl", "mcp", verb, e.Name)
}
