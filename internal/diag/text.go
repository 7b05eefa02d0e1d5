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
	var hosts, rules []string
	for _, f := range findings {
		if len(f.Hosts) > 0 && !slices.ContainsFunc(f.Hosts, func(h string) bool { return !slices.Contains(p.Absent, h) }) {
			hosts = append(hosts, f.Hosts...)
			rules = append(rules, f.Rule)
			continue
		}
		first, rest, _ := strings.Cut(f.Message, "\n")
		tag := "[" + f.Rule + "]"
		if len(f.Hosts) > 0 {
			tag += " (" + strings.Join(f.Hosts, ", ") + ")"
		}
		p.Line("%s%s %s %s", Bold.Of(p.place(f)), f.Severity.Style().Of(string(f.Severity)+":"), first, Dim.Of(tag))
		p.Block("  ", Plain.Of(rest))
		if f.Source != "" {
			p.source(f)
		}
		p.hint(f.Hint)
	}
	if rules != nil {
		slices.Sort(hosts)
		slices.Sort(rules)
		p.Line("  %s", Dim.Of(fmt.Sprintf("Not installed here: %s (%s). See why with: clinectl mcp verify --host %s",
			strings.Join(slices.Compact(hosts), " and "), strings.Join(slices.Compact(rules), ", "), hosts[0])))
	}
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

// source shows the line at fault, cut to a window around the column.
func (p Printer) source(f Finding) {
	number := strconv.Itoa(f.Line)
	line := []rune(f.Source)
	column := min(max(f.Column-1, 0), len(line))
	before := 50
	after := 50
	if room := p.Columns - len("  "+number+" | "); room > 0 && len(line) > room {
		room = max(room-2, 2) // for the marks of a cut
		before = min(before, max(room/2, room-(len(line)-column)))
		after = min(after, room-min(before, column))
	}
	head := string(line[max(column-before, 0):column])
	tail := string(line[column:min(column+after, len(line))])
	if column > before {
		head = "…" + head
	}
	if column+after < len(line) {
		tail += "…"
	}
	p.Columns = 0 // or the mark would point elsewhere
	p.Line("  %s %s", Dim.Of(number+" |"), head+tail)
	p.Line("  %s %s%s", Dim.Of(strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", displaywidth.String(SafeLine(head))),
		f.Severity.Style().Of("^"))
}
