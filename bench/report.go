//go:build tools && linux

package main

import (
	"fmt"
	"time"
)

func printJobs(jobs ...*job) {
	fmt.Print("\n| | Median | Middle half | Runs | Peak memory |\n|---|--:|--:|--:|--:|\n")
	for _, j := range jobs {
		peak := ""
		if j.peak > 0 {
			peak = j.peak.String()
		}
		middleHalf := short(j.percentile(25)) + " to " + short(j.percentile(75))
		fmt.Printf("| %s | %s | %s | %d | %s |\n", j.label, short(j.median()), middleHalf, len(j.times), peak)
	}
}

// short gives a duration to three digits.
func short(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

// figure is a value that follows from a table.
type figure struct{ label, measured string }

func times(label string, ratio float64) figure {
	if ratio >= 20 {
		return figure{label, fmt.Sprintf("%.0f×", ratio)}
	}
	return figure{label, fmt.Sprintf("%.2f×", ratio)}
}

func printFigures(figures ...figure) {
	fmt.Println()
	for _, f := range figures {
		fmt.Printf("- %s: %s\n", f.label, f.measured)
	}
}
