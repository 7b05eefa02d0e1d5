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
		fmt.Printf("| %s | %s | %s to %s | %d | %s |\n", j.label, short(j.median()), short(j.percentile(25)), short(j.percentile(75)), len(j.times), peak)
	}
}

// short gives a duration to three digits.
func short(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

// figure is a measured value, with the target that it is held to if there is one.
type figure struct {
	label, measured, target string
	met                     bool
}

func times(ratio float64) string {
	if ratio >= 20 {
		return fmt.Sprintf("%.0f×", ratio)
	}
	return fmt.Sprintf("%.2f×", ratio)
}

func faster(label string, ratio float64) figure { return figure{label: label, measured: times(ratio)} }

func atLeast(label string, ratio, target float64) figure {
	return figure{label, times(ratio), fmt.Sprintf("at least %g×", target), ratio >= target}
}

func atMost(label string, ratio, target float64) figure {
	return figure{label, times(ratio), fmt.Sprintf("at most %g×", target), ratio <= target}
}

func underMemory(label string, peak, target megabytes) figure {
	return figure{label, peak.String(), fmt.Sprintf("under %g MB", float64(target)), peak < target}
}

func underTime(label string, took, target time.Duration) figure {
	return figure{label, short(took), "under " + short(target), took < target}
}

func printFigures(figures ...figure) {
	fmt.Print("\n| | Measured | Target | Met |\n|---|--:|--:|---|\n")
	for _, f := range figures {
		met := ""
		if f.target != "" {
			met = map[bool]string{true: "yes", false: "**no**"}[f.met]
		}
		fmt.Printf("| %s | %s | %s | %s |\n", f.label, f.measured, f.target, met)
	}
}
