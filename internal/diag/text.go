package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Findings prints each finding: the place, the cause, the source line and the next step.
func (p Printer) Findings(findings []Finding) {
	var elsewhere []Finding
	for _, f := range findings {
		if p.concernsOnlyAbsent(f) {
			elsewhere = append(elsewhere, f)
		} else {
			p.finding(f)
		}
	}
	if elsewhere != nil {
		p.summarizeAbsent(elsewhere)
	}
}

func (p Printer) concernsOnlyAbsent(f Finding) bool {
	isInstalled := func(host string) bool { return !slices.Contains(p.Absent, host) }
	return len(f.Hosts) > 0 && !slices.ContainsFunc(f.Hosts, isInstalled)
}

func (p Printer) finding(f Finding) {
	first, rest, _ := strings.Cut(f.Message, "\n")
	tag := "[" + f.Rule + "]"
	if len(f.Hosts) > 0 {
		tag += " (" + strings.Join(f.Hosts, ", ") + ")"
	}
	severity := f.Severity.Style().Of(string(f.Severity) + ":")
	p.Line("%s%s %s %s", Bold.Of(p.place(f)), severity, first, Dim.Of(tag))
	p.Block("  ", Plain.Of(rest))
	if f.Source != "" {
		p.source(f)
	}
	p.hint(f.Hint)
}

// summarizeAbsent prints one line for the findings about kinds of Cline that are not installed.
func (p Printer) summarizeAbsent(findings []Finding) {
	var hosts, rules []string
	for _, f := range findings {
		hosts = append(hosts, f.Hosts...)
		rules = append(rules, f.Rule)
	}
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	rules = slices.Compact(slices.Sorted(slices.Values(rules)))
	summary := fmt.Sprintf("Not installed here: %s (%s). See why with: clinectl mcp verify --host %s",
		strings.Join(hosts, " and "), strings.Join(rules, ", "), hosts[0])
	p.Line("  %s", Dim.Of(summary))
}

// Style returns the colour of a severity.
func (s Severity) Style() Style {
	return map[Severity]Style{SeverityError: Red, SeverityWarning: Yellow, SeverityNote: Cyan}[s]
}

func (p Printer) place(f Finding) string {
	switch {
	case f.Path == "":
		return ""
	case f.Line == 0:
		return p.Path(f.Path) + ": "
	}
	return fmt.Sprintf("%s:%d:%d: ", p.Path(f.Path), f.Line, f.Column)
}

// source shows the line at fault, with a mark below the column.
func (p Printer) source(f Finding) {
	number := strconv.Itoa(f.Line)
	room := p.Columns - len("  "+number+" | ")
	head, tail := around([]rune(f.Source), f.Column-1, room)
	p.Columns = 0 // a wrapped line would leave the mark pointing elsewhere
	p.Line("  %s %s", Dim.Of(number+" |"), head+tail)
	margin := Dim.Of(strings.Repeat(" ", len(number)) + " |")
	upToColumn := strings.Repeat(" ", displaywidth.String(SafeLine(head)))
	p.Line("  %s %s%s", margin, upToColumn, f.Severity.Style().Of("^"))
}

// around returns the text before and from an index of a line, cut so that both fit in room if that is positive.
func around(line []rune, index, room int) (head, tail string) {
	const mostOnEachSide = 50
	index = min(max(index, 0), len(line))
	rest := len(line) - index
	before := mostOnEachSide
	after := mostOnEachSide
	if room > 0 && len(line) > room {
		room = max(room-2, 2) // each cut takes one character to mark
		before = min(before, max(room/2, room-rest))
		after = min(after, room-min(before, index))
	}
	head = string(line[max(index-before, 0):index])
	if index > before {
		head = "…" + head
	}
	tail = string(line[index : index+min(after, rest)])
	if rest > after {
		tail += "…"
	}
	return head, tail
}
