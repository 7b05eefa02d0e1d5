package diag

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const (
	columnGap     = 2
	minLastColumn = 20
	// A cell wider than maxColumn pushes its own row out, and not every other.
	maxColumn = 80
)

// Table prints aligned rows under a header, which may be nil. On a terminal the last column is cut to fit.
func (p Printer) Table(header []string, rows [][]Styled) {
	if header != nil {
		titles := make([]Styled, len(header))
		for i, title := range header {
			titles[i] = Dim.Of(strings.ToUpper(title))
		}
		rows = append([][]Styled{titles}, rows...)
	}
	widths := columnWidths(rows)
	var table strings.Builder
	for _, row := range rows {
		table.WriteString(strings.TrimRight(p.tableRow(row, widths), " ") + "\n")
	}
	p.write(table.String())
}

func columnWidths(rows [][]Styled) map[int]int {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			width := min(displaywidth.String(SafeLine(cell.Text)), maxColumn)
			widths[i] = max(widths[i], width)
		}
	}
	return widths
}

func (p Printer) tableRow(row []Styled, widths map[int]int) string {
	if len(row) == 0 {
		return ""
	}
	var line strings.Builder
	used := 0
	for i, cell := range row[:len(row)-1] {
		text := SafeLine(cell.Text)
		padding := max(widths[i]-displaywidth.String(text), 0) + columnGap
		line.WriteString(p.paint(cell.Style, text) + strings.Repeat(" ", padding))
		used += widths[i] + columnGap
	}
	return p.withLastCell(line.String(), used, row[len(row)-1])
}

// withLastCell ends a line whose other cells take up used columns. It cuts the cell, or wraps it.
func (p Printer) withLastCell(line string, used int, cell Styled) string {
	const ownLineIndent = "    "
	text := SafeLine(cell.Text)
	room := p.Columns - used
	switch {
	case p.Width > 0:
		text = displaywidth.TruncateString(text, max(p.Width-used, minLastColumn), "…")
	case p.Columns == 0:
		// Piped output is neither cut nor wrapped.
	case room >= minLastColumn:
		text = strings.ReplaceAll(Wrap(text, room, ""), "\n", "\n"+strings.Repeat(" ", used))
	case used > 0 && displaywidth.String(text) > room:
		line = strings.TrimRight(line, " ") + "\n" + ownLineIndent
		text = Wrap(text, p.Columns-len(ownLineIndent), ownLineIndent)
	}
	return line + p.paint(cell.Style, text)
}
