package diag

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Findings prints each finding: the place, the cause, the source line and the next step.
func (p Printer) Findings(findings []Finding) {
	for _, f := range findings {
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
	const before, after = 50, 50
	line := []rune(f.Source)
	column := min(max(f.Column-1, 0), len(line))
	head, tail := string(line[max(column-before, 0):column]), string(line[column:min(column+after, len(line))])
	if column > before {
		head = "…" + head
	}
	if column+after < len(line) {
		tail += "…"
	}
	number := strconv.Itoa(f.Line)
	p.Line("  %s %s", Dim.Of(number+" |"), head+tail)
	p.Line("  %s %s%s", Dim.Of(strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", displaywidth.String(SafeLine(head))), f.Severity.Style().Of("^"))
}
