package host

import (
	"strconv"
	"strings"
)

// MaxReadLine is the length at which Cline's read_files tool cuts a line, in UTF-16 code units.
const MaxReadLine = 2000

// maxRead is the length past which the extension cuts the middle out of one range that read_files
// returns, line numbers included. The CLI allows more.
const maxRead = 8000

// Reading says how the model gets all of a file from read_files, in the CLI and the extension alike.
type Reading struct {
	Step     int // how many lines to ask for at a time; 0 if one plain read gets them all
	Lines    int // the number of lines, rounded up to whole steps so that small edits do not change it
	LongLine int // the first line that is cut however it is read; 0 if there is none
}

// PlanReading returns the largest round step at which no range of text is cut.
func PlanReading(text string) Reading {
	var reading Reading
	var lengths []int
	for line := range strings.Lines(text) {
		length := Length(strings.TrimRight(line, "\r\n"))
		if length > MaxReadLine {
			length = MaxReadLine + len(" [line truncated]")
			if reading.LongLine == 0 {
				reading.LongLine = len(lengths) + 1
			}
		}
		lengths = append(lengths, length)
	}
	if rangesFit(lengths, max(len(lengths), 1)) {
		return reading
	}
	// Three lines always fit, since each is cut at MaxReadLine.
	for _, step := range []int{500, 200, 100, 75, 50, 25, 10, 5, 3} {
		reading.Step = step
		if rangesFit(lengths, step) {
			break
		}
	}
	steps := (len(lengths) + reading.Step - 1) / reading.Step
	reading.Lines = steps * reading.Step
	return reading
}

// rangesFit reports whether the text can be read step lines at a time with nothing cut.
func rangesFit(lengths []int, step int) bool {
	perLine := len(strconv.Itoa(len(lengths))) + len(" | \n")
	total := 0
	for i, length := range lengths {
		if i%step == 0 {
			total = 0
		}
		total += length + perLine
		if total > maxRead {
			return false
		}
	}
	return true
}

// Ranges tells the model which ranges to read. It is empty if the file needs none.
func (r Reading) Ranges() string {
	if r.Step == 0 {
		return ""
	}
	return "lines 1-" + strconv.Itoa(r.Lines) + ", " + strconv.Itoa(r.Step) + " at a time"
}
