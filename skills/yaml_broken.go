package skills

import (
	"slices"
	"strings"

	"clinectl/internal/cline/host"
)

// readBroken parses each field of invalid frontmatter on its own. One run then reports every faulty field,
// at its own place, and the fields can still be edited.
func readBroken(text string, start int, whole fault) (fields []Field, faults []fault) {
	starts := fieldStarts(text, start)
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = lineStart(text, starts[i+1])
		}
		doc, failure := load(text[:end], lineStart(text, at))
		if failure == nil {
			fields = append(fields, doc.fields()...)
			faults = append(faults, doc.check()...)
			continue
		}
		fields = append(fields, newField(text[:end], strings.TrimSpace(text[at:keyEnd(text, at)]), at, nil))
		// A field fails alone, but not in its place, if it uses an earlier anchor. All before the first error is sound.
		if whole.offset <= end {
			failure.offset = min(failure.offset, at+len(strings.TrimRight(text[at:end], " \t\r\n"))-1)
			faults = append(faults, *failure)
		}
	}
	if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.hosts) == len(host.All) }) {
		faults = append(faults, whole)
	}
	return fields, faults
}

// fieldStarts returns the offsets of the keys that begin a line at the depth of the first one.
func fieldStarts(text string, start int) []int {
	var starts []int
	depth := -1
	for at := start; at < len(text) && len(starts) < maxFields; at = nextLine(text, at) {
		line := text[at:lineEnd(text, at)]
		indent := indentOf(line)
		if colon := keyEnd(line, indent); colon < len(line) && isPlainKey(strings.TrimSpace(line[indent:colon])) &&
			line[indent] != '\t' && (depth < 0 || indent <= depth) {
			starts = append(starts, at+indent)
			depth = indent
		}
	}
	return starts
}
