package diag

import (
	"bytes"
	"sort"
	"unicode/utf8"
)

// Lines turns byte offsets in one file into lines and columns.
type Lines struct {
	data   []byte
	starts []int
}

// NewLines indexes data. Build it once per file, and only when there is a finding.
func NewLines(data []byte) Lines {
	starts := make([]int, 1, bytes.Count(data, []byte{'\n'})+1)
	for line := range bytes.Lines(data) {
		if line[len(line)-1] == '\n' {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	return Lines{data: data, starts: starts}
}

// Position returns the line and the column, in characters, of offset. Both count from 1.
func (l Lines) Position(offset int) (line, column int) {
	offset = min(max(offset, 0), len(l.data))
	line = sort.SearchInts(l.starts, offset+1)
	return line, utf8.RuneCount(l.data[l.starts[line-1]:offset]) + 1
}
